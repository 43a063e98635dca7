#pragma once

#include <cstdlib>

#include "engine/core/error.h"
#include "engine/io/files.h"
#include "engine/io/read_options.h"

namespace convscope::testing {

/// Gives the input to `read`, which may refuse it with an Error. What it accepts must become a tensor of the
/// shape that was announced.
template <class Read>
int fuzzReader(const uint8_t* data, size_t size, Read read) {
    constexpr int64_t quickCount = 1 << 16;
    Asset asset;
    try {
        asset = read(*io::openBytes({reinterpret_cast<const char*>(data), static_cast<qsizetype>(size)}));
    } catch (const Error&) {
        return 0;
    }
    const Shape shape = shapeAsRead(asset, {});
    if (elementCount(shape) == 0) std::abort();
    if (elementCount(shape) < quickCount && toTensor(asset, {}, DType::F64).shape() != shape) std::abort();
    return 0;
}

} // namespace convscope::testing
