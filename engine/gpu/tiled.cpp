#include "kernels/cuda/tiled.h"

#include "engine/core/shape.h"
#include "engine/gpu/gpu.h"
#include "kernels/cuda/launching.h"

namespace convscope {
namespace {

/// A tiled kernel's multiply-add, with its two loads from shared memory, beside a tuned one's.
constexpr int64_t workPerTerm = 16;

int64_t sharedValues(const ConvProblem& conv, int tile) {
    return elementCount({cuda::patchSize(conv.y, tile), cuda::patchSize(conv.x, tile)}) +
           int64_t{conv.y.taps} * conv.x.taps;
}

int64_t blockCount(const ConvProblem& conv, int tile) {
    return elementCount(
        {conv.batch, conv.filters, ceilDiv(conv.y.output, tile), ceilDiv(conv.x.output, tile)});
}

int64_t blockCount(const MatmulProblem& matmul, int tile) {
    return elementCount({matmul.batch.count(), ceilDiv(matmul.rows, tile), ceilDiv(matmul.columns, tile)});
}

/// Within the 48 KB that every GPU gives a block, in f64 too.
bool fits(const ConvProblem& conv, int tile) {
    return sharedValues(conv, tile) <= (48 << 10) / sizeOf(DType::F64);
}

template <class Kind>
Kernel tiledRow(const std::string& name, int tile) {
    constexpr bool isConv = std::is_same_v<Kind, ConvProblem>;
    const auto prepare = [name, tile](const Kind& problem, const Job& job) {
        cuda::Grid grid{blockCount(problem, tile), tile * tile,
                        std::max(tile * tile, 8 * cuda::warpLanes) * problem.terms() * workPerTerm};
        if constexpr (isConv) grid.sharedBytes = sharedValues(problem, tile) * sizeOf(job.type);
        return cuda::launchOf(Gpu::of(job), "tiled", name + std::to_string(tile), job.type, grid, problem,
                              cuda::joined({tile, tile}, "×") + " tiles in shared memory");
    };
    Kernel row =
        kernelFor<Kind>("cuda-tiled", QString::fromStdString(name + "-" + std::to_string(tile)), prepare);
    row.covers = [tile](const Problem& problem) {
        const Kind* kind = std::get_if<Kind>(&problem);
        if (kind == nullptr || blockCount(*kind, tile) > cuda::mostCounted) return false;
        if constexpr (isConv) return fits(*kind, tile);
        return true;
    };
    return row;
}

} // namespace

std::vector<Kernel> tiledKernels() {
    // The usual size first, and then from the largest down, for a halo that leaves no room for it.
    std::vector<int> tiles(std::rbegin(cuda::tileSizes), std::rend(cuda::tileSizes));
    std::stable_partition(tiles.begin(), tiles.end(), [](int tile) { return tile == cuda::usualTile; });
    std::vector<Kernel> rows;
    for (const int tile : tiles)
        rows.insert(rows.end(),
                    {tiledRow<ConvProblem>("conv", tile), tiledRow<MatmulProblem>("matmul", tile)});
    return rows;
}

} // namespace convscope
