#pragma once

#include <cstddef>

#include "kernels/dtype.h"

// The loops that find the two ceilings of a CPU's roofline, on all cores and with its widest vectors.

namespace convscope::cpu {

/// Multiplies and adds in registers for a few milliseconds. Returns how many operations that was.
double multiplyAdds(DType type);

// These take whole pages, aligned as a device's memory is.

/// Writes past the caches, so that the target is not read first.
void streamCopy(const std::byte* source, std::byte* target, int64_t bytes);
/// Returns the sum of the values, taken as f32.
double readAll(const std::byte* source, int64_t bytes);

} // namespace convscope::cpu
