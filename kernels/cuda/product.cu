// C = A × B in tiles. While the threads multiply one slab of A and B out of shared memory, the next ones are
// on their way in. A convolution is the same product, with B read from the images as if im2col had been
// built.

#include "kernels/cuda/epilogue.cuh"
#include "kernels/cuda/product_sources.cuh"

namespace convscope::cuda {

/// A block has WarpsDown×WarpsAcross warps, each of which holds PatchesDown×PatchesAcross patches of sums.
template <class T, template <class, int> class Source, int WarpsDown, int WarpsAcross, int PatchesDown,
          int PatchesAcross, int SlabDepth>
class Product {
    static constexpr int warps = WarpsDown * WarpsAcross;
    static constexpr int tileRows = WarpsDown * PatchesDown * patchRows;
    static constexpr int tileColumns = WarpsAcross * PatchesAcross * patchColumns;
    using Matrices = Source<T, tileColumns>;
    using Quad = Pack<T, quad>;

    /// A is stored transposed, so that a thread's four rows are one load. The extra quad spreads it over the
    /// banks.
    struct Slab {
        Quad left[SlabDepth][tileRows / quad + 1];
        Quad right[SlabDepth][tileColumns / quad];
    };
    static constexpr int slabCount = std::min<int>(4, (40 << 10) / sizeof(Slab));
    union Shared {
        Slab slabs[slabCount];
        Quad patches[warps][patchRows][patchColumns / quad];
    };

public:
    template <class Plan>
    static __device__ __forceinline__ void run(const Plan& plan, const Operands& operands, int64_t number) {
        __shared__ Shared shared;
        auto block = static_cast<int>(number);
        const int top = take(block, plan.tilesDown) * tileRows;
        const int64_t left = int64_t{take(block, plan.tilesAcross)} * tileColumns;
        const int split = take(block, plan.splits);
        const Matrices matrices(plan, operands, block, left);
        const int begin = split * plan.splitDepth;
        const int end = begin + min(plan.splitDepth, matrices.depth - begin);

        const bool wholeTile = top + tileRows <= matrices.rows && matrices.hasWholeRows();
        const auto startSlab = [&](int slab, int k) {
            if (wholeTile && SlabDepth <= end - k) {
                copySlab<true>(shared.slabs[slab], matrices, top, k, end);
            } else if (k < end) {
                copySlab<false>(shared.slabs[slab], matrices, top, k, end);
            }
            closeBatch();
        };
        Product product;
#pragma unroll 1
        for (int slab = 0; slab < slabCount - 1; ++slab) startSlab(slab, begin + slab * SlabDepth);
        int slab = 0;
        int spare = slabCount - 1;
#pragma unroll 1
        for (int k = begin; k < end; k += SlabDepth) {
            awaitBatches<slabCount - 2>();
            startSlab(spare, k + (slabCount - 1) * SlabDepth);
            product.add(shared.slabs[slab]);
            spare = slab;
            slab = slab == slabCount - 1 ? 0 : slab + 1;
        }
        __syncthreads();
        product.write(shared.patches[warp()], matrices, plan.problem.epilogue, operands.in<T>(2),
                      operands.out<T>() + split * plan.problem.outputs(), top, left);
    }

private:
    // Each four lanes form a square. Shared memory serves them twice as fast as four in a line.
    static __device__ int laneDown() {
        return lane() / 16 * 2 + lane() / 2 % 2;
    }
    static __device__ int laneAcross() {
        return lane() / 4 % 4 * 2 + lane() % 2;
    }
    static __device__ int warpTop() {
        return warp() / WarpsAcross * PatchesDown * patchRows;
    }
    static __device__ int warpLeft() {
        return warp() % WarpsAcross * PatchesAcross * patchColumns;
    }

    /// Most slabs are `Whole`, and so are spared a test for each value.
    template <bool Whole>
    static __device__ __forceinline__ void copySlab(Slab& slab, const Matrices& matrices, int top, int k,
                                                    int end) {
        constexpr int lanesAlong = 8;
        constexpr int rowsAtOnce = warps * warpLanes / lanesAlong;
        const int along = threadIdx.x % lanesAlong;
        const int row = threadIdx.x / lanesAlong;
        const T* source = matrices.left + int64_t{top + row} * matrices.depth + along + k;
#pragma unroll
        for (int i = 0; i < tileRows; i += rowsAtOnce) {
#pragma unroll
            for (int j = 0; j < SlabDepth; j += lanesAlong) {
                startCopy(reinterpret_cast<T*>(slab.left[along + j]) + row + i,
                          stepped(source, matrices.depth, i) + j,
                          Whole || (i < matrices.rows - top - row && j < end - k - along));
            }
        }
        matrices.template copyRows<SlabDepth, warps, Whole>(reinterpret_cast<T*>(slab.right), k, end - k);
    }

    __device__ __forceinline__ void add(const Slab& slab) {
#pragma unroll
        for (int k = 0; k < SlabDepth; ++k) {
            Quad a[PatchesDown];
            Quad b[PatchesAcross];
#pragma unroll
            for (int i = 0; i < PatchesDown; ++i)
                a[i] = slab.left[k][(warpTop() + i * patchRows) / quad + laneDown()];
#pragma unroll
            for (int j = 0; j < PatchesAcross; ++j)
                b[j] = slab.right[k][(warpLeft() + j * patchColumns) / quad + laneAcross()];
            addOuterProduct(sums_, a, b);
        }
    }

    /// Each patch passes through shared memory, where its lanes trade their squares for columns.
    __device__ __forceinline__ void write(Quad (&patch)[patchRows][patchColumns / quad],
                                          const Matrices& matrices, const Epilogue& epilogue, const T* bias,
                                          T* output, int top, int64_t left) const {
#pragma unroll
        for (int across = 0; across < PatchesAcross; ++across) {
            const int64_t column = left + warpLeft() + across * patchColumns + lane();
            const OutputColumn target = matrices.outputColumn(column);

#pragma unroll
            for (int down = 0; down < PatchesDown; ++down) {
                __syncwarp();
#pragma unroll
                for (int i = 0; i < quad; ++i)
                    patch[laneDown() * quad + i][laneAcross()] = sums_[down * quad + i][across];
                __syncwarp();
                if (column < matrices.columns)
                    writeColumn(reinterpret_cast<const T*>(patch) + lane(), target,
                                top + warpTop() + down * patchRows, matrices.rows, epilogue, bias, output);
            }
        }
    }

    static __device__ __forceinline__ void writeColumn(const T* sums, const OutputColumn& target, int top,
                                                       int rows, const Epilogue& epilogue, const T* bias,
                                                       T* output) {
#pragma unroll 1
        for (int row = top; row < min(top + patchRows, rows);
             row += pieceRows, sums += pieceRows * patchColumns) {
            Piece<T> piece[1];
#pragma unroll
            for (int i = 0; i < pieceRows; ++i) piece->at[i] = sums[i * patchColumns];
            if (bias != nullptr) {
                const int64_t first = (target.biasRow + row) * epilogue.biasRowStride +
                                      target.biasColumn * epilogue.biasColumnStride;
                *piece = withBiases(*piece, bias + first, epilogue.biasRowStride, rows - row);
            }
            Finisher<T>{epilogue}(piece);
            T* address = output + target.offset + row * target.stride;
#pragma unroll
            for (int i = 0; i < pieceRows; ++i, address += target.stride) {
                if (i < rows - row) *address = piece->at[i];
            }
        }
    }

    Quad sums_[PatchesDown * quad][PatchesAcross] = {};
};

template <class T>
__device__ __forceinline__ void merge(const MergeProblem& problem, const Operands& operands, int64_t block) {
    const auto index = static_cast<int>(block * plainThreads + threadIdx.x);
    if (index >= problem.count) return;
    const Epilogue& epilogue = problem.epilogue;
    int rest = index;
    const int column = take(rest, problem.columns);
    const int row = take(rest, problem.rows);
    const T* bias = operands.in<T>(2);
    T sum = bias == nullptr ? 0 : bias[row * epilogue.biasRowStride + column * epilogue.biasColumnStride];
#pragma unroll 8
    for (int split = 0; split < problem.splits; ++split)
        sum += operands.in<T>(0)[split * problem.count + index];
    const Activation& activation = epilogue.activation;
    operands.out<T>()[index] =
        activated<lastFusable>(Pack<T, 1>{sum * T(epilogue.scale)}, activation.function, T(activation.first),
                               T(activation.second))
            .at[0];
}

#define CONVSCOPE_DEFINE(T, type, name, warpsDown, warpsAcross, patchesDown, patchesAcross, slabDepth,    \
                         blocks)                                                                          \
    CONVSCOPE_KERNEL(                                                                                     \
        matmul##name##_##type, (warpsDown * warpsAcross * warpLanes, blocks), ProductPlan<MatmulProblem>, \
        Product<T, PlainSource, warpsDown, warpsAcross, patchesDown, patchesAcross, slabDepth>::run)      \
    CONVSCOPE_KERNEL(                                                                                     \
        implicit##name##_##type, (warpsDown * warpsAcross * warpLanes, blocks), ProductPlan<ConvProblem>, \
        Product<T, Im2colSource, warpsDown, warpsAcross, patchesDown, patchesAcross, slabDepth>::run)
CONVSCOPE_PRODUCT_KERNELS(CONVSCOPE_DEFINE)
CONVSCOPE_KERNELS(merge, (plainThreads), MergeProblem, merge)

} // namespace convscope::cuda
