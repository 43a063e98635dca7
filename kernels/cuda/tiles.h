#pragma once

#include "kernels/problem.h"
#include "kernels/tap_runs.h"

// The geometry that the GPU kernels and the code that launches them must agree on.

namespace convscope::cuda {

constexpr int warpLanes = 32;
/// The most that a thread can load with one instruction.
constexpr int packBytes = 16;

/// Four neighbours in a row.
constexpr int quad = 4;

/// A GPU has no instruction for division. This divides any number below 2³¹ by multiplying.
struct Divisor {
    int value = 1;
    int shift = 0;
    uint32_t reciprocal = 1U << 31;

    static Divisor of(int value) {
        int shift = 0;
        while ((int64_t{1} << shift) < value) ++shift;
        return {value, shift, static_cast<uint32_t>(ceilDiv(int64_t{1} << (31 + shift), value))};
    }
};

// The sliding convolution.

constexpr int slidingWarps = 4;
constexpr int slidingWidth = warpLanes * quad;
/// The blocks that a multiprocessor has registers for.
constexpr int slidingBlocks(int size, int64_t valueBytes) {
    const int64_t registers = (size * size + (size + 3) * quad) * valueBytes / 4 + 36;
    return registers <= 128 ? 4 : registers <= 168 ? 3 : 2;
}

struct SlidingConvPlan {
    ConvProblem conv;
    Divisor groupFilters, bandsAcross, bandsDown, groups;
    int bandRows;
    int64_t bands;
};

// The direct convolution.

/// A warp copies 8 columns by 4 rows at once, which reach all the banks of shared memory.
constexpr int stripRows = 4;
constexpr int stripColumns = warpLanes / stripRows;
constexpr int mostConvWarps = 8;

/// The kernels that are compiled: the type and its name, a thread's filters, rows and columns, and how many
/// of the largest blocks must fit a multiprocessor, which limits their registers.
#define CONVSCOPE_DIRECT_KERNELS(X) \
    X(float, f32, 1, 16, 1, 4)      \
    X(float, f32, 1, 16, 2, 3)      \
    X(float, f32, 3, 8, 2, 2)       \
    X(float, f32, 4, 8, 1, 3)       \
    X(float, f32, 4, 8, 2, 2)       \
    X(float, f32, 8, 8, 1, 2)       \
    X(double, f64, 1, 16, 1, 2)     \
    X(double, f64, 4, 8, 1, 2)

/// The runs of one axis, worked out in advance.
struct RunTable {
    static constexpr int capacity = 64;

    Divisor count, longest, spacing;
    int tapStep;
    TapRuns::Run runs[capacity];
};

/// A plane is the part of one channel that a tile needs for one run down and one run across. In shared memory
/// it is stored column by column, and its weights follow it as [warp][tap across][tap down][filter].
struct DirectConvPlan {
    ConvProblem conv;
    int groupChannels, groupFilters;
    int64_t inputArea, outputArea;
    /// From one row of a tile to the next, in the output.
    int64_t outputPitch;

    /// How a block's warps share a tile.
    Divisor warpsAcross, warpsDown;
    int filterWarps;
    Divisor filterTiles, tilesAcross, tilesDown, groups;
    /// The tiles of all the images that have the same filters, and the blocks that take turns at them.
    int walkLength, walkers;

    /// For each channel, in all, and in one stage.
    Divisor runs;
    int planes, stagePlanes;
    /// Teams of warps take turns at copying the runs.
    int teams;
    Divisor teamWarps;
    /// The size of a plane, and distances in shared memory, in values.
    int rows, columns;
    int columnPitch, tapPitch, planePitch, channelPitch;
    int weightsOffset, weightColumnPitch, weightWarpPitch;
    RunTable down, across;
};

// The Winograd convolution.

constexpr int winogradWarps = 8;
constexpr int winogradTerms = 16;
/// The squares of a block, and its filters.
constexpr int winogradSide = warpLanes;

struct WinogradPlan {
    ConvProblem conv;
    int groupChannels, groupFilters;
    int64_t inputArea, outputArea;
    Divisor paddedChannels, filterTiles, groups, squaresAcross, squaresDown;
};

// The matrix product.

/// A warp's lanes stand 4 down by 8 across, each on 4×4 sums: a patch.
constexpr int patchRows = 4 * quad;
constexpr int patchColumns = 8 * quad;
/// Every slab's depth divides this.
constexpr int deepestSlab = 16;

/// The kernels that are compiled: the type and its name, the tile's name, its warps down and across, a warp's
/// patches down and across, the depth of a slab, and how many blocks must fit a multiprocessor.
#define CONVSCOPE_PRODUCT_KERNELS(X)         \
    X(float, f32, 128x256, 2, 4, 4, 2, 8, 1) \
    X(float, f32, 64x128, 2, 2, 2, 2, 16, 3) \
    X(float, f32, 128x64, 4, 1, 2, 2, 16, 3) \
    X(float, f32, 64x64, 2, 2, 2, 1, 16, 4)  \
    X(float, f32, 32x64, 2, 2, 1, 1, 16, 6)  \
    X(double, f64, 64x64, 2, 2, 2, 1, 16, 3)

template <class Problem>
struct ProductPlan {
    Problem problem;
    Divisor tilesDown, tilesAcross;
    /// The depth can be split among blocks. Each split then writes a whole output of its own.
    Divisor splits;
    int splitDepth;
    /// Of a convolution's filters.
    Divisor tapsDown, tapsAcross;
};

/// Adds up the outputs of a split product, and applies the epilogue.
struct MergeProblem {
    int64_t count;
    int splits;
    Divisor rows, columns;
    Epilogue epilogue;
};

// Single passes.

constexpr int plainThreads = 256;
/// Independent loads that each thread of an elementwise kernel has in flight.
constexpr int valuesPerThread = 4;
constexpr int packsPerThread = 2;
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
