#pragma once

#include "kernels/problem.h"
#include "kernels/tap_runs.h"

// The geometry that the GPU kernels and the code that launches them must agree on.

namespace convscope::cuda {

/// A thread computes quads: four neighbours in a row. Sixteen threads side by side make 64 columns.
constexpr int quad = 4;
constexpr int quadsAcross = 16;
constexpr int tileWidth = quad * quadsAcross;

constexpr int convThreads = 128;
/// Taps of a filter row that one pass of the direct kernel takes.
constexpr int passTaps = 8;
/// A thread of the direct kernel works at this many heights in its tile: two in f32, one in f64.
constexpr int bandsFor(int64_t valueBytes) {
    return valueBytes == 4 ? 2 : 1;
}

struct DirectConvPlan {
    ConvProblem conv;
    TapRuns down;
    TapRuns across;
    int filterTiles, tilesAcross, tilesDown;
    /// Channels that are in shared memory at once, and the sizes there, in values.
    int stageChannels, pitch, planeSize, weightsSize;
};

constexpr int productThreads = 256;
constexpr int productDepth = 16;

constexpr int plainThreads = 256;
/// Independent loads that each thread of an elementwise kernel has in flight.
constexpr int valuesPerThread = 4;
constexpr int reduceThreads = 512;

/// Some columns of one image's im2col matrix, with every channel's taps as its rows.
struct Im2colProblem {
    ConvProblem conv;
    int64_t firstColumn;
    int64_t columns;

    CONVSCOPE_SHARED int64_t outputs() const { return columns * conv.filterSize() * conv.groups; }
};

/// The input of a convolution with its border written out.
struct PadProblem {
    ConvProblem conv;

    CONVSCOPE_SHARED int64_t outputs() const {
        return int64_t{conv.batch} * conv.channels * conv.y.span() * conv.x.span();
    }
};

} // namespace convscope::cuda
