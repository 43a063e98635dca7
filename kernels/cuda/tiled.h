#pragma once

#include "kernels/problem.h"

namespace convscope::cuda {

/// The sides that tiled.cu is compiled for. 32×32 is the most threads that a block can have.
constexpr int tileSizes[] = {2, 4, 8, 16, 32};
constexpr int usualTile = 16;

/// The inputs along one axis that a tile of outputs reads.
CONVSCOPE_SHARED int64_t patchSize(const Axis& axis, int tile) {
    return int64_t{tile - 1} * axis.stride + int64_t{axis.taps - 1} * axis.dilation + 1;
}

} // namespace convscope::cuda
