// C = A × B in square tiles. While the threads multiply one slab of A and B out of shared memory, the next is
// on its way in. A convolution is the same product, with B read from the image as if im2col had been built.

#include "kernels/cuda/common.cuh"

namespace convscope::cuda {

/// One matrix product of a batch.
template <class T>
struct Matrices {
    const T* left;
    const T* right;
    T* output;
    /// The epilogue's number for row 0.
    int firstRow;
};

template <class T>
struct PlainSource {
    const MatmulProblem& problem;
    int rows = problem.rows;
    int64_t columns = problem.columns;
    int depth = problem.depth;

    __device__ Matrices<T> locate(const Operands& operands, int64_t index) const {
        const Broadcast::Offsets at = problem.batch.offsets(index);
        return {operands.in<T>(0) + at.left * rows * depth, operands.in<T>(1) + at.right * depth * columns,
                operands.out<T>() + index * rows * columns, 0};
    }

    /// Copies `Count` values of a column of B, from row `k` on.
    template <int Count, int Pitch>
    __device__ __forceinline__ void copyColumn(T* target, const T* right, int k, int64_t column) const {
        const T* source = right + k * columns + column;
#pragma unroll
        for (int i = 0; i < Count; ++i, source += columns)
            startCopy(target + i * Pitch, k + i < depth ? source : right, k + i < depth);
    }
};

template <class T>
struct Im2colSource {
    const ConvProblem& problem;
    int rows = problem.groupFilters();
    int64_t columns = problem.outputArea();
    int depth = problem.filterSize();

    __device__ Matrices<T> locate(const Operands& operands, int64_t index) const {
        const int firstFilter = static_cast<int>(index % problem.groups) * rows;
        return {operands.in<T>(1) + int64_t{firstFilter} * depth,
                operands.in<T>(0) + index * problem.groupChannels() * problem.inputArea(),
                operands.out<T>() + index * rows * columns, firstFilter};
    }

    template <int Count, int Pitch>
    __device__ __forceinline__ void copyColumn(T* target, const T* maps, int k, int64_t column) const {
        const ConvProblem& conv = problem;
        const auto y = static_cast<int>(column / conv.x.output);
        const auto x = static_cast<int>(column % conv.x.output);
        unsigned channel = k;
        int tapX = take(channel, conv.x.taps);
        int tapY = take(channel, conv.y.taps);
#pragma unroll 1
        for (int i = 0; i < Count; ++i) {
            const int row = borderIndex(conv.y.position(y, tapY), conv.y.input, conv.border);
            const int across = borderIndex(conv.x.position(x, tapX), conv.x.input, conv.border);
            const bool present = k + i < depth && (row | across) >= 0;
            startCopy(target + i * Pitch,
                      maps + (present ? (int64_t{channel} * conv.y.input + row) * conv.x.input + across : 0),
                      present);
            if (++tapX == conv.x.taps) tapX = 0, ++tapY;
            if (tapY == conv.y.taps) tapY = 0, ++channel;
        }
    }
};

/// A thread holds Quads×Quads blocks of 4×4 sums, a tile width apart.
template <class T, int Quads, class Source>
__device__ __forceinline__ void product(const Source source, const Operands& operands, unsigned block) {
    constexpr int side = Quads * tileWidth;
    constexpr int copies = side * productDepth / productThreads;
    // A is stored transposed, so that a thread's four rows are one load. The extra quad spreads it over the
    // banks.
    __shared__ Quad<T> leftSlabs[2][productDepth][side / quad + 1];
    __shared__ Quad<T> rightSlabs[2][productDepth][side / quad];

    const int top = take(block, ceilDiv(source.rows, side)) * side;
    const int64_t left = int64_t{take(block, ceilDiv(source.columns, side))} * side;
    const Matrices<T> at = source.locate(operands, block);

    // Rows and columns beyond the matrix repeat its last ones. Their sums are never written.
    const auto copySlabs = [&](int k, int slab) {
        const int along = threadIdx.x % productDepth;
        const T* leftColumn = at.left + min(k + along, source.depth - 1);
#pragma unroll
        for (int i = 0; i < copies; ++i) {
            const int row = threadIdx.x / productDepth + i * (productThreads / productDepth);
            startCopy(reinterpret_cast<T*>(leftSlabs[slab][along]) + row,
                      leftColumn + int64_t{min(top + row, source.rows - 1)} * source.depth,
                      k + along < source.depth);
        }
        const int column = threadIdx.x % side;
        const int first = threadIdx.x / side * copies;
        source.template copyColumn<copies, side>(reinterpret_cast<T*>(rightSlabs[slab][first]) + column,
                                                 at.right, k + first, min(left + column, source.columns - 1));
    };

    const int down = threadIdx.x / quadsAcross;
    const int across = threadIdx.x % quadsAcross;
    Quad<T> sums[Quads * quad][Quads] = {};
    copySlabs(0, 0);
    for (int k = 0, slab = 0; k < source.depth; k += productDepth, slab ^= 1) {
        finishCopies();
        if (k + productDepth < source.depth) copySlabs(k + productDepth, slab ^ 1);
#pragma unroll
        for (int along = 0; along < productDepth; ++along) {
            Quad<T> a[Quads];
            Quad<T> b[Quads];
#pragma unroll
            for (int q = 0; q < Quads; ++q) {
                a[q] = leftSlabs[slab][along][down + q * quadsAcross];
                b[q] = rightSlabs[slab][along][across + q * quadsAcross];
            }
#pragma unroll
            for (int i = 0; i < Quads * quad; ++i) {
#pragma unroll
                for (int j = 0; j < Quads * quad; ++j) {
                    sums[i][j / quad].at[j % quad] += a[i / quad].at[i % quad] * b[j / quad].at[j % quad];
                }
            }
        }
    }

#pragma unroll
    for (int q = 0; q < Quads; ++q) {
        const int64_t column = left + q * tileWidth;
        const QuadWriter<T, productThreads> writer(
            source.problem.epilogue, operands,
            static_cast<int>(min(source.columns - column, int64_t{tileWidth})), source.columns);
#pragma unroll
        for (int i = 0; i < Quads * quad; ++i) {
            const int row = top + i / quad * tileWidth + down * quad + i % quad;
            if (row < source.rows) {
                writer.write(sums[i][q], writer.biasOf(at.firstRow + row),
                             at.output + row * source.columns + column, at.firstRow + row, column);
            }
        }
    }
}

template <class T, int Quads>
__device__ __forceinline__ void matmul(const MatmulProblem& problem, const Operands& operands,
                                       int64_t block) {
    product<T, Quads>(PlainSource<T>{problem}, operands, static_cast<unsigned>(block));
}

template <class T, int Quads>
__device__ __forceinline__ void implicitConv(const ConvProblem& problem, const Operands& operands,
                                             int64_t block) {
    product<T, Quads>(Im2colSource<T>{problem}, operands, static_cast<unsigned>(block));
}

CONVSCOPE_KERNEL(matmul128_f32, (productThreads, 2), MatmulProblem, matmul<float, 2>)
CONVSCOPE_KERNEL(matmul64_f32, (productThreads, 3), MatmulProblem, matmul<float, 1>)
CONVSCOPE_KERNEL(matmul64_f64, (productThreads, 2), MatmulProblem, matmul<double, 1>)
CONVSCOPE_KERNEL(implicit128_f32, (productThreads, 2), ConvProblem, implicitConv<float, 2>)
CONVSCOPE_KERNEL(implicit64_f32, (productThreads, 3), ConvProblem, implicitConv<float, 1>)
CONVSCOPE_KERNEL(implicit64_f64, (productThreads, 2), ConvProblem, implicitConv<double, 1>)

} // namespace convscope::cuda
