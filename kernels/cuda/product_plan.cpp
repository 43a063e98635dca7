// Chooses the product kernel's tile, and how many blocks share the depth, by estimating the time of each way.

#include <cmath>
#include <limits>
#include <vector>

#include "kernels/cuda/launching.h"

namespace convscope::cuda {
namespace {

/// One compiled kernel.
struct ProductTile {
    DType type;
    const char* name;
    int rows, columns, warps, residentBlocks;
};

#define CONVSCOPE_LIST_TILE(T, type, name, warpsDown, warpsAcross, patchesDown, patchesAcross, slabDepth, \
                            blocks)                                                                       \
    {typeOf<T>,                                                                                           \
     #name,                                                                                               \
     (warpsDown) * (patchesDown)*patchRows,                                                               \
     (warpsAcross) * (patchesAcross)*patchColumns,                                                        \
     (warpsDown) * (warpsAcross),                                                                         \
     blocks},
constexpr ProductTile productTiles[] = {CONVSCOPE_PRODUCT_KERNELS(CONVSCOPE_LIST_TILE)};

/// `count` products of rows×depth by depth×columns.
struct Sizes {
    int64_t count, rows, columns, depth;
    /// Whether B is gathered from images.
    bool gathers = false;
};

Sizes sizesOf(const MatmulProblem& matmul) {
    return {matmul.batch.count(), matmul.rows, matmul.columns, matmul.depth};
}

Sizes sizesOf(const ConvProblem& conv) {
    return {conv.groups, conv.groupFilters(), conv.batch * conv.outputArea(), conv.filterSize(), true};
}

struct Cut {
    ProductTile tile;
    int splitDepth;

    int64_t splits(const Sizes& sizes) const { return ceilDiv(sizes.depth, splitDepth); }
    int64_t blocks(const Sizes& sizes) const {
        return sizes.count * splits(sizes) * ceilDiv(sizes.rows, tile.rows) *
               ceilDiv(sizes.columns, tile.columns);
    }
};

std::vector<Cut> cutsFor(const Sizes& sizes, DType type, const Limits& limits) {
    std::vector<Cut> cuts;
    for (const ProductTile& tile : productTiles) {
        if (tile.type != type) continue;
        cuts.push_back({tile, static_cast<int>(sizes.depth)});
        // Splitting only helps to fill the GPU. The limit on blocks also keeps the workspace small.
        for (int64_t splits = 2; splits * 2 * deepestSlab <= sizes.depth; splits += 1 + splits / 8) {
            const Cut cut{tile, static_cast<int>(roundUp(ceilDiv(sizes.depth, splits), deepestSlab))};
            if (cut.blocks(sizes) > 3 * limits.multiprocessors * tile.residentBlocks) break;
            if (cut.splitDepth != cuts.back().splitDepth) cuts.push_back(cut);
        }
    }
    return cuts;
}

/// In cycles. The figures were fitted to timings on an H200.
double estimate(const Sizes& sizes, const Cut& cut, const Limits& limits) {
    const ProductTile& tile = cut.tile;
    // Instructions of a whole block.
    const double sums = 1.0 * tile.rows * tile.columns / warpLanes;
    const double copying = 0.44 * tile.rows + (sizes.gathers ? 0.85 : 0.27) * tile.columns;
    const double startAndEnd = 24 * sums + (sizes.gathers ? 1400 : 90) * tile.warps;
    const double block =
        roundUp(int64_t{cut.splitDepth}, deepestSlab) * (sums * wordsOf(tile.type) + copying) + startAndEnd;

    // Blocks that share a multiprocessor hide some of each other's waiting.
    const auto sharing = [&](int64_t together) {
        return together == 0
                   ? 0
                   : std::hypot(cyclesPerInstruction * block * together, 1.1 * block / tile.warps + 2300);
    };
    const int64_t blocks = ceilDiv(cut.blocks(sizes), limits.multiprocessors);
    const int64_t fullRounds = blocks / tile.residentBlocks;
    const int64_t splits = cut.splits(sizes);
    const double outputs = 1.0 * sizes.count * sizes.rows * sizes.columns;
    const double merging = splits == 1 ? 0 : 5500 + 0.014 * outputs * (splits + 25) / limits.multiprocessors;
    return fullRounds * sharing(tile.residentBlocks) + sharing(blocks % tile.residentBlocks) + merging;
}

/// Lets `product` write its splits to the workspace, and adds them up.
Launch merged(Queue& queue, Launch product, const MergeProblem& problem, DType type) {
    const Launch merge =
        launchOf(queue, "product", "merge", type, threadEach(problem.count, problem.splits), problem, "");
    return {product.method + ", depth split in " + std::to_string(problem.splits),
            [multiply = std::move(product.run), merge](const Operands& operands, Progress& progress) {
                multiply({{operands.inputs[0], operands.inputs[1]}, operands.workspace}, progress);
                merge.run({{operands.workspace, nullptr, operands.inputs[2]}, operands.output}, progress);
            },
            problem.splits * problem.count * sizeOf(type)};
}

template <class Problem>
Launch launchCut(Queue& queue, const Problem& problem, const Cut& cut) {
    constexpr bool isConv = std::is_same_v<Problem, ConvProblem>;
    const Sizes sizes = sizesOf(problem);
    const ProductTile& tile = cut.tile;
    const auto splits = static_cast<int>(cut.splits(sizes));
    ProductPlan<Problem> plan{problem, Divisor::of(ceilDiv(sizes.rows, tile.rows)),
                              Divisor::of(ceilDiv(sizes.columns, tile.columns)), Divisor::of(splits),
                              cut.splitDepth};
    int64_t outputRows = sizes.rows;
    int64_t outputColumns = sizes.columns;
    if constexpr (isConv) {
        plan.tapsDown = Divisor::of(problem.y.taps);
        plan.tapsAcross = Divisor::of(problem.x.taps);
        outputRows = problem.filters;
        outputColumns = problem.outputArea();
    }
    if (splits > 1) plan.problem.epilogue = {};

    Launch product = launchOf(
        queue, "product", (isConv ? "implicit" : "matmul") + std::string(tile.name), tile.type,
        {cut.blocks(sizes), tile.warps * warpLanes, int64_t{cut.splitDepth} * tile.rows * tile.columns}, plan,
        (isConv ? "implicit im2col, " : "") + joined({tile.rows, tile.columns}, "×") + " tiles");
    if (splits == 1) return product;
    return merged(
        queue, std::move(product),
        {problem.outputs(), splits, Divisor::of(outputRows), Divisor::of(outputColumns), problem.epilogue},
        tile.type);
}

Cut fastest(const Sizes& sizes, DType type, const Limits& limits) {
    return std::ranges::min(cutsFor(sizes, type, limits), {},
                            [&](const Cut& cut) { return estimate(sizes, cut, limits); });
}

} // namespace

double implicitConvCycles(const ConvProblem& conv, DType type, const Limits& limits) {
    return estimate(sizesOf(conv), fastest(sizesOf(conv), type, limits), limits);
}

Launch implicitConv(Queue& queue, const ConvProblem& conv, DType type) {
    return launchCut(queue, conv, fastest(sizesOf(conv), type, queue.limits()));
}

Launch matmul(Queue& queue, const MatmulProblem& matmul, DType type) {
    return launchCut(queue, matmul, fastest(sizesOf(matmul), type, queue.limits()));
}

} // namespace convscope::cuda
