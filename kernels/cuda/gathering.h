#pragma once

#include "kernels/cuda/tiles.h"

// The geometry of the gathering convolution.

namespace convscope::cuda {

constexpr int gatheringThreads = 128;
/// Along each axis. One word then has a bit for every row and every column of the filter.
constexpr int mostGatheredTaps = 16;
constexpr int mostGatheredTerms = 256;

/// The kernels that are compiled: the type and its name, and a thread's filters and outputs.
#define CONVSCOPE_GATHERING_KERNELS(X) \
    X(float, f32, 1, 4)                \
    X(float, f32, 4, 2)                \
    X(float, f32, 8, 1)                \
    X(float, f32, 8, 2)                \
    X(float, f32, 12, 2)               \
    X(float, f32, 16, 2)               \
    X(double, f64, 1, 4)               \
    X(double, f64, 8, 2)

struct GatheringPlan {
    ConvProblem conv;
    int groupChannels, groupFilters, terms;
    int64_t inputArea, outputArea;
    /// Of all the images, in one line.
    int positions;
    Divisor filterTiles, groups, columns, rows, tapsAcross, tapsDown;
};

} // namespace convscope::cuda
