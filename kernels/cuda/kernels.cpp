#include "kernels/cuda/kernels.h"

#include <algorithm>

#include "kernels/cuda/tiles.h"

namespace convscope::cuda {
namespace {

struct Grid {
    int64_t blocks;
    int threads;
    /// Roughly, in the time of a tuned kernel's multiply-add.
    int64_t workPerBlock;
    int64_t sharedBytes = 0;
};

/// Windows resets a GPU that one launch keeps busy for 2 s, so long work is cut into slices. This much work
/// takes a multiprocessor some tens of milliseconds. Between slices, a run can also be stopped.
constexpr double workPerSlice = 4e9;

template <class Problem>
Launch launchOf(Queue& queue, const std::string& module, const std::string& name, DType type, Grid grid,
                Problem problem, std::string method) {
    void* const kernel = queue.find(module, name + "_" + nameOf(type));
    const double work = static_cast<double>(grid.workPerBlock) * (type == DType::F64 ? 8 : 1);
    const auto slice =
        static_cast<int64_t>(std::clamp(workPerSlice / work, 4.0, 1e6)) * queue.multiprocessors();
    return {std::move(method), [=, &queue](Operands operands, Progress& progress) mutable {
                for (int64_t first = 0; first < grid.blocks && progress.report(first, grid.blocks);
                     first += slice) {
                    if (first > 0) queue.finish();
                    void* arguments[] = {&problem, &operands, &first};
                    queue.start(kernel, std::min(slice, grid.blocks - first), grid.threads, grid.sharedBytes,
                                arguments);
                }
            }};
}

/// A thread for each output, which reads `terms` values.
Grid threadEach(int64_t outputs, int64_t terms) {
    constexpr int64_t workPerLoad = 32;
    return {ceilDiv(outputs, plainThreads), plainThreads, plainThreads * terms * workPerLoad};
}

template <class Problem>
Launch naiveLaunch(Queue& queue, const char* name, const Problem& problem, DType type) {
    return launchOf(queue, "naive", name, type, threadEach(problem.outputs(), problem.terms()), problem,
                    "a thread for each output");
}

template <class Problem>
Launch elementwise(Queue& queue, const char* name, const Problem& problem, DType type) {
    return launchOf(queue, "passes", name, type,
                    threadEach(ceilDiv(problem.outputs(), valuesPerThread), valuesPerThread), problem,
                    "one pass");
}

template <class Problem>
Launch product(Queue& queue, const std::string& name, const Problem& problem, int64_t rows, int64_t columns,
               DType type, const std::string& method) {
    const int64_t matrices = problem.outputs() / rows / columns;
    const auto tiles = [&](int side) { return matrices * ceilDiv(rows, side) * ceilDiv(columns, side); };
    // A large tile does the work of four small ones in the time of about three.
    const auto waves = [&](int side) { return ceilDiv(tiles(side), queue.multiprocessors()); };
    const int side =
        type == DType::F32 && 3 * waves(2 * tileWidth) <= waves(tileWidth) ? 2 * tileWidth : tileWidth;
    const std::string size = std::to_string(side);
    return launchOf(queue, "product", name + size, type,
                    {tiles(side), productThreads, problem.terms() * side * side}, problem,
                    method + size + "×" + size + " tiles");
}

/// Filters and rows that one thread of the direct kernel computes.
struct ThreadTile {
    int filters, rows;
};

ThreadTile threadTileFor(const ConvProblem& conv) {
    const int filters = conv.groupFilters();
    if (filters <= 2) return {1, 4};
    return roundUp(filters, 4) * 6 < roundUp(filters, 8) * 5 ? ThreadTile{4, 1} : ThreadTile{8, 1};
}

int tileHeightFor(ThreadTile tile, DType type) {
    return convThreads / quadsAcross * tile.rows * bandsFor(sizeOf(type));
}

} // namespace

Launch naive(Queue& queue, const ConvProblem& conv, DType type) {
    return naiveLaunch(queue, "conv", conv, type);
}
Launch naive(Queue& queue, const MatmulProblem& matmul, DType type) {
    return naiveLaunch(queue, "matmul", matmul, type);
}
Launch naive(Queue& queue, const UnaryProblem& unary, DType type) {
    return naiveLaunch(queue, "unary", unary, type);
}
Launch naive(Queue& queue, const BinaryProblem& binary, DType type) {
    return naiveLaunch(queue, "binary", binary, type);
}
Launch naive(Queue& queue, const PoolProblem& pool, DType type) {
    return naiveLaunch(queue, "pool", pool, type);
}
Launch naive(Queue& queue, const ReduceProblem& reduce, DType type) {
    return naiveLaunch(queue, "reduce", reduce, type);
}

bool suitsDirectConv(const ConvProblem& conv) {
    const ThreadTile tile = threadTileFor(conv);
    const double direct = 1.0 * roundUp(conv.groupFilters(), tile.filters) *
                          roundUp(conv.x.output, tileWidth) *
                          roundUp(conv.y.output, tileHeightFor(tile, DType::F32));
    const double implicit =
        1.0 * roundUp(conv.groupFilters(), tileWidth) * roundUp(conv.outputArea(), tileWidth);
    // With a single tap in each run, the direct kernel copies a value for every few multiplications.
    const bool reusesInputs = TapRuns::of(conv.x, 1024, 1).longest * TapRuns::of(conv.y, 1024, 1).longest > 1;
    return direct * (reusesInputs ? 1 : 3) < implicit * 1.6;
}

Launch directConv(Queue& queue, const ConvProblem& conv, DType type) {
    // The longest run whose plane and weights fit the 48 KB of shared memory that every GPU gives a block.
    const int reach = type == DType::F32 ? 23 : 15;
    constexpr int64_t stageBytes = 40 << 10;
    const ThreadTile tile = threadTileFor(conv);
    const int height = tileHeightFor(tile, type);

    DirectConvPlan plan{conv,
                        TapRuns::of(conv.y, reach, 1),
                        TapRuns::of(conv.x, reach, 1),
                        ceilDiv(conv.groupFilters(), tile.filters),
                        ceilDiv(conv.x.output, tileWidth),
                        ceilDiv(conv.y.output, height)};
    plan.pitch = tileWidth + roundUp(plan.across.halo(), quad);
    plan.planeSize = (height + plan.down.halo()) * plan.pitch;
    plan.weightsSize = roundUp(plan.across.longest, passTaps) * plan.down.longest * tile.filters;
    const int64_t channelBytes = (plan.planeSize + plan.weightsSize) * sizeOf(type);
    plan.stageChannels = ceilDiv(
        conv.groupChannels(), ceilDiv(conv.groupChannels(), std::max<int64_t>(stageBytes / channelBytes, 1)));

    const Grid grid{int64_t{conv.batch} * conv.groups * plan.tilesDown * plan.tilesAcross * plan.filterTiles,
                    convThreads, conv.terms() * tile.filters * height * tileWidth,
                    plan.stageChannels * channelBytes};
    return launchOf(queue, "direct_conv",
                    "direct" + std::to_string(tile.filters) + "x" + std::to_string(tile.rows), type, grid,
                    plan, tile.rows > 1 ? "direct, rows share inputs" : "direct, filters share inputs");
}

Launch implicitConv(Queue& queue, const ConvProblem& conv, DType type) {
    return product(queue, "implicit", conv, conv.groupFilters(), conv.outputArea(), type,
                   "implicit im2col, ");
}

Launch matmul(Queue& queue, const MatmulProblem& matmul, DType type) {
    return product(queue, "matmul", matmul, matmul.rows, matmul.columns, type, "");
}

Launch unary(Queue& queue, const UnaryProblem& unary, DType type) {
    return elementwise(queue, "unary", unary, type);
}

Launch binary(Queue& queue, const BinaryProblem& binary, DType type) {
    return elementwise(queue, "binary", binary, type);
}

bool suitsBlockReduce(const ReduceProblem& reduce) {
    return reduce.length >= 256 && (reduce.inner < 8 || reduce.outputs() < 1024);
}

Launch blockReduce(Queue& queue, const ReduceProblem& reduce, DType type) {
    return launchOf(queue, "passes", "reduce", type,
                    {reduce.outputs(), reduceThreads, 32 * (reduce.length + reduceThreads)}, reduce,
                    "a block for each output");
}

Launch summary(Queue& queue, const SummaryProblem& summary, DType type) {
    return launchOf(queue, "passes", "summary", type,
                    threadEach(summary.outputs(), int64_t{summary.factor} * summary.factor), summary,
                    "a thread for each cell");
}

Launch pad(Queue& queue, const ConvProblem& conv, DType type) {
    const PadProblem problem{conv};
    return launchOf(queue, "passes", "pad", type, threadEach(problem.outputs(), 1), problem, "pad");
}

Launch spread(Queue& queue, const Broadcast& shape, DType type) {
    return elementwise(queue, "spread", BinaryProblem{.shape = shape}, type);
}

Launch im2col(Queue& queue, const ConvProblem& conv, int64_t firstColumn, int64_t columns, DType type) {
    const Im2colProblem problem{conv, firstColumn, columns};
    return launchOf(queue, "passes", "im2col", type, threadEach(problem.outputs(), 1), problem, "im2col");
}

} // namespace convscope::cuda
