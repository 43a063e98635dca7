#pragma once

#include "engine/lab/records.h"

namespace convscope::lab {

/// Times multiply-adds that touch no memory, and a copy far larger than the caches. Throws Cancelled if it is
/// stopped.
Ceiling measureCeiling(Device& device, DType type, Progress& progress, double seconds = 0.2);

/// Times copying the inputs to a GPU and a result of `resultBytes` back, with one plain copy for each tensor.
/// By HostMemory. A kind of which there is too little stays untimed.
std::array<Transfers, 2> measureTransfers(Device& gpu, const std::vector<Tensor>& inputs, int64_t resultBytes,
                                          Progress& progress, double seconds);

} // namespace convscope::lab
