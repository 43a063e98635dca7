// Chooses how the direct kernel cuts a convolution into tiles, by estimating the time of each way.

#include <cmath>
#include <limits>
#include <vector>

#include "kernels/cuda/launching.h"

namespace convscope::cuda {
namespace {

/// One compiled kernel.
struct ThreadTile {
    DType type;
    int filters, rows, columns;
    /// How many of its warps a multiprocessor has registers for.
    int residentWarps;

    int sums() const { return filters * rows * columns; }
};

#define CONVSCOPE_LIST(T, name, filters, rows, columns, blocks) \
    {typeOf<T>, filters, rows, columns, (blocks)*mostConvWarps},
constexpr ThreadTile threadTiles[] = {CONVSCOPE_DIRECT_KERNELS(CONVSCOPE_LIST)};

struct Tiling {
    ThreadTile thread;
    int warpsAcross, warpsDown, filterWarps;
    /// How many times over the blocks should fill the GPU. With fewer, each walks further.
    int waves = 1;

    int warps() const { return warpsAcross * warpsDown * filterWarps; }
    int width() const { return warpsAcross * warpLanes * thread.columns; }
    int height() const { return warpsDown * thread.rows; }
    int filters() const { return filterWarps * thread.filters; }
};

// With these reaches, a plane of the smallest tile fits the 48 KB of shared memory that every GPU gives a
// block.
constexpr int reachDown = 23;
constexpr int reachAcross = 48;

TapRuns runsDown(const Axis& axis) {
    // A tile takes every nth row, so dilation costs it no room, as long as there are rows enough to fill it.
    const int spacing = axis.dilation / std::gcd(axis.stride, axis.dilation);
    const int widest = std::clamp(axis.output / 4, 1, 64);
    return TapRuns::of(axis, reachDown * std::min(spacing, widest), widest);
}

TapRuns runsAcross(const Axis& axis) {
    return TapRuns::of(axis, reachAcross, reachAcross);
}

RunTable tableOf(const TapRuns& runs) {
    RunTable table{Divisor::of(runs.count), Divisor::of(runs.longest), Divisor::of(runs.spacing),
                   runs.tapStep};
    for (int index = 0; index < runs.count; ++index) table.runs[index] = runs[index];
    return table;
}

/// What the driver takes for each block.
constexpr int reservedSharedBytes = 1024;

int sharedBytes(const DirectConvPlan& plan, const Tiling& tiling) {
    return plan.stagePlanes * plan.planePitch * static_cast<int>(sizeOf(tiling.thread.type));
}

int residentBlocks(const DirectConvPlan& plan, const Tiling& tiling, const Limits& limits) {
    return std::clamp(limits.sharedBytes / (sharedBytes(plan, tiling) + reservedSharedBytes), 1,
                      tiling.thread.residentWarps / tiling.warps());
}

int64_t walks(const DirectConvPlan& plan) {
    return int64_t{plan.groups.value} * plan.filterTiles.value;
}

int64_t tileWork(const ConvProblem& conv, const Tiling& tiling) {
    return conv.terms() * tiling.filters() * tiling.height() * tiling.width();
}

/// No plane is staged if none fits.
DirectConvPlan planOf(const ConvProblem& conv, const Tiling& tiling, const Limits& limits) {
    const TapRuns down = runsDown(conv.y);
    const TapRuns across = runsAcross(conv.x);
    const auto valueBytes = static_cast<int>(sizeOf(tiling.thread.type));
    const int pack = packBytes / valueBytes;
    const int rows = roundUp(tiling.height() + down.longest - 1, stripRows);

    DirectConvPlan plan{.conv = conv,
                        .groupChannels = conv.groupChannels(),
                        .groupFilters = conv.groupFilters(),
                        .inputArea = conv.inputArea(),
                        .outputArea = conv.outputArea(),
                        .outputPitch = int64_t{down.spacing} * conv.x.output,
                        .warpsAcross = Divisor::of(tiling.warpsAcross),
                        .warpsDown = Divisor::of(tiling.warpsDown),
                        .filterWarps = tiling.filterWarps,
                        .filterTiles = Divisor::of(ceilDiv(conv.groupFilters(), tiling.filters())),
                        .tilesAcross = Divisor::of(ceilDiv(conv.x.output, tiling.width())),
                        .tilesDown = Divisor::of(ceilDiv(conv.y.output, tiling.height() * down.spacing)),
                        .groups = Divisor::of(conv.groups),
                        .runs = Divisor::of(down.count * across.count),
                        .planes = conv.groupChannels() * down.count * across.count,
                        .rows = rows,
                        .columns = roundUp(tiling.width() + across.halo(), stripColumns),
                        // An odd number of packs puts neighbouring columns in different banks.
                        .columnPitch = (ceilDiv(rows, pack) | 1) * pack,
                        .weightColumnPitch = roundUp(down.longest * tiling.thread.filters, pack),
                        .down = tableOf(down),
                        .across = tableOf(across)};
    plan.weightWarpPitch = across.longest * plan.weightColumnPitch;
    plan.weightsOffset = plan.columns * plan.columnPitch;
    plan.tapPitch = across.spacing * plan.columnPitch;
    plan.planePitch = plan.weightsOffset + tiling.filterWarps * plan.weightWarpPitch;
    plan.channelPitch = plan.runs.value * plan.planePitch;

    const int planeBytes = plan.planePitch * valueBytes;
    if (planeBytes > limits.blockSharedBytes) return plan;
    const int share =
        std::min(limits.blockSharedBytes,
                 limits.sharedBytes / (tiling.thread.residentWarps / tiling.warps()) - reservedSharedBytes);
    plan.stagePlanes = ceilDiv(plan.planes, ceilDiv(plan.planes, std::max(share / planeBytes, 1)));

    plan.teams = std::min({plan.runs.value, plan.stagePlanes, tiling.warps()});
    while (tiling.warps() % plan.teams != 0) --plan.teams;
    plan.teamWarps = Divisor::of(tiling.warps() / plan.teams);

    plan.walkLength = conv.batch * plan.tilesDown.value * down.spacing * plan.tilesAcross.value;
    const int64_t places =
        int64_t{tiling.waves} * limits.multiprocessors * residentBlocks(plan, tiling, limits);
    // Work is sliced between blocks, so a block may take only a small part of a slice.
    const auto longestWalk = static_cast<int64_t>(std::max(workPerSlice / 64 / tileWork(conv, tiling), 1.0));
    plan.walkers = static_cast<int>(
        std::clamp<int64_t>(places / walks(plan), ceilDiv(plan.walkLength, longestWalk), plan.walkLength));
    return plan;
}

Grid gridOf(const DirectConvPlan& plan, const Tiling& tiling) {
    return {walks(plan) * plan.walkers, tiling.warps() * warpLanes,
            ceilDiv(plan.walkLength, plan.walkers) * tileWork(plan.conv, tiling), sharedBytes(plan, tiling)};
}

std::vector<Tiling> tilingsFor(const ConvProblem& conv, DType type) {
    std::vector<Tiling> tilings;
    for (const ThreadTile& thread : threadTiles) {
        if (thread.type != type) continue;
        const int mostFilterWarps = std::min(ceilDiv(conv.groupFilters(), thread.filters), mostConvWarps);
        for (int filterWarps = 1; filterWarps <= mostFilterWarps; ++filterWarps) {
            for (int across = 1; across * filterWarps <= mostConvWarps; across *= 2) {
                for (int down = 1; down * across * filterWarps <= mostConvWarps; down *= 2)
                    for (const int waves : {1, 3, 1000})
                        tilings.push_back({thread, across, down, filterWarps, waves});
            }
        }
    }
    return tilings;
}

/// Instructions of a whole block. The figures here and in `estimate` were fitted to timings on an H200.
double instructions(const DirectConvPlan& plan, const Tiling& tiling, double tiles) {
    const ThreadTile& thread = tiling.thread;
    const double words = wordsOf(thread.type);
    const double tapsDown = plan.down.longest.value;
    const double tapColumns = 1.0 * plan.planes * plan.across.longest.value;
    const int stages = ceilDiv(plan.planes, plan.stagePlanes);

    // With one filter, fewer multiplications in a row share a register, and more of them wait for theirs.
    const double arithmetic = (thread.filters == 1 ? 1.12 : 1) * words * plan.conv.terms() * thread.sums();
    const double loading =
        0.094 * words * tapColumns * (thread.columns * (thread.rows + tapsDown) + thread.filters * tapsDown);
    const double bookkeeping = 230.0 * stages * std::min(plan.runs.value, plan.stagePlanes);
    const double activating =
        (plan.conv.epilogue.activation.function > Function::Relu ? 4.5 : 3.4) * thread.sums();
    const double storing = 8.1 * thread.filters * thread.rows;
    const double copyingInputs =
        1.0 * plan.planes * plan.rows / stripRows * (2.9 * plan.columns / stripColumns + 40);
    const double copyingWeights =
        tapColumns * tapsDown * thread.filters / warpLanes * (240 + 10 * tiling.filterWarps);
    const double starting = 400;
    return tiles * (tiling.warps() * (arithmetic + loading + bookkeeping + activating + storing) +
                    copyingInputs) +
           (stages > 1 ? tiles : 1) * copyingWeights + tiling.warps() * starting;
}

/// In cycles.
double estimate(const DirectConvPlan& plan, const Tiling& tiling, const Limits& limits) {
    const double tiles = ceilDiv(plan.walkLength, plan.walkers);
    const double block = instructions(plan, tiling, tiles);
    const double blocks = ceilDiv(walks(plan) * plan.walkers, limits.multiprocessors);
    const double together = std::min<double>(blocks, residentBlocks(plan, tiling, limits));

    // One round of the blocks that share a multiprocessor. Computing overlaps with memory, but neither with
    // waiting.
    const double computing = cyclesPerInstruction * block * (together + 0.43);
    const double values = 1.0 * tiling.filters() * tiling.height() * tiling.width() +
                          1.2 * plan.planes * plan.rows * plan.columns;
    const double moving = 0.071 * wordsOf(tiling.thread.type) * together * tiles * values;
    const double rowsOfSlowestWarp =
        1.0 * ceilDiv(plan.rows / stripRows, plan.teamWarps.value) * ceilDiv(plan.planes, plan.teams);
    // Runs that are staged apart each fetch the same memory for a part of its values.
    const double cyclesPerColumn = plan.runs.value > 1 && plan.stagePlanes < plan.planes ? 7.3 : 3.1;
    const double waiting =
        0.031 * block / tiling.warps() + tiles * (170.0 * ceilDiv(plan.planes, plan.stagePlanes) +
                                                  cyclesPerColumn * rowsOfSlowestWarp * (plan.columns + 40));

    // Some blocks have a tile fewer, and the last round is not full.
    const double tilesOfBusiest = std::ceil(1.0 * walks(plan) * plan.walkLength / limits.multiprocessors);
    const double rounds = (tilesOfBusiest / tiles + (blocks > together ? 0.23 : 0)) / together;
    // The blocks of a round do not end together, and the last has too few warps to keep busy.
    const double tail =
        0.49 * plan.conv.terms() * tiling.thread.sums() * tiles * (together - 1) / std::sqrt(together);
    return rounds * (std::hypot(computing, moving) + waiting) + tail;
}

/// The tiling and its cycles.
std::pair<Tiling, double> fastest(const ConvProblem& conv, DType type, const Limits& limits) {
    std::pair best{Tiling{}, std::numeric_limits<double>::infinity()};
    for (const Tiling& tiling : tilingsFor(conv, type)) {
        const DirectConvPlan plan = planOf(conv, tiling, limits);
        if (plan.stagePlanes == 0) continue;
        if (const double cycles = estimate(plan, tiling, limits); cycles < best.second)
            best = {tiling, cycles};
    }
    return best;
}

Launch launchTiling(Queue& queue, const ConvProblem& conv, const Tiling& tiling) {
    const DirectConvPlan plan = planOf(conv, tiling, queue.limits());
    const ThreadTile& thread = tiling.thread;
    return launchOf(queue, "direct_conv",
                    "direct" + joined({thread.filters, thread.rows, thread.columns}, "x"), thread.type,
                    gridOf(plan, tiling), plan,
                    "direct, " + joined({tiling.filters(), tiling.height(), tiling.width()}, "×") + " tiles");
}

} // namespace

bool coversDirectConv(const ConvProblem& conv) {
    // Under dilation, a tile can be left with a single row.
    const int64_t mostTiles = int64_t{conv.batch} * conv.y.output * ceilDiv(conv.x.output, warpLanes);
    return std::max(runsDown(conv.y).count, runsAcross(conv.x).count) <= RunTable::capacity &&
           2 * mostTiles < mostCounted;
}

double directConvCycles(const ConvProblem& conv, DType type, const Limits& limits) {
    return fastest(conv, type, limits).second;
}

Launch directConv(Queue& queue, const ConvProblem& conv, DType type) {
    return launchTiling(queue, conv, fastest(conv, type, queue.limits()).first);
}

} // namespace convscope::cuda
