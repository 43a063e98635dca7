// Shared-memory tiles, as GPU courses teach them. A block of Tile×Tile threads computes Tile×Tile outputs. It
// loads each value that it needs from global memory once, and its threads then share it.

#include "kernels/cuda/common.cuh"
#include "kernels/cuda/tiled.h"
#include "kernels/reference/reference.h"

namespace convscope::cuda {

template <class T, int Tile>
__device__ void tiledConv(const ConvProblem& conv, const Operands& operands, int64_t number) {
    auto block = static_cast<int>(number);
    const int left = take(block, ceilDiv(conv.x.output, Tile)) * Tile;
    const int top = take(block, ceilDiv(conv.y.output, Tile)) * Tile;
    const int filter = take(block, conv.filters);
    const int64_t image = block;
    const int tx = threadIdx.x % Tile;
    const int ty = threadIdx.x / Tile;

    // The tile's inputs with their halo, and then one channel of the filter.
    extern __shared__ Pack<unsigned char> shared[];
    const auto height = static_cast<int>(patchSize(conv.y, Tile));
    const auto width = static_cast<int>(patchSize(conv.x, Tile));
    const int taps = conv.y.taps * conv.x.taps;
    T* const patch = reinterpret_cast<T*>(shared);
    T* const weights = patch + height * width;

    const int64_t firstChannel = image * conv.channels + filter / conv.groupFilters() * conv.groupChannels();
    T sum = 0;
    for (int channel = 0; channel < conv.groupChannels(); ++channel) {
        const T* map = operands.in<T>(0) + (firstChannel + channel) * conv.inputArea();
        for (int y = ty; y < height; y += Tile) {
            const int64_t row = sourceIndex(conv.y.position(top, 0) + y, conv.y.input, conv.border);
            for (int x = tx; x < width; x += Tile) {
                const int column = sourceIndex(conv.x.position(left, 0) + x, conv.x.input, conv.border);
                patch[y * width + x] = row < 0 || column < 0 ? T(0) : map[row * conv.x.input + column];
            }
        }
        for (int tap = threadIdx.x; tap < taps; tap += Tile * Tile)
            weights[tap] = operands.in<T>(1)[(int64_t{filter} * conv.groupChannels() + channel) * taps + tap];
        __syncthreads(); // all of it has arrived

        for (int r = 0; r < conv.y.taps; ++r) {
            const T* row = patch + (ty * conv.y.stride + r * conv.y.dilation) * width + tx * conv.x.stride;
            for (int s = 0; s < conv.x.taps; ++s)
                sum += row[s * conv.x.dilation] * weights[r * conv.x.taps + s];
        }
        __syncthreads(); // nobody still reads it
    }
    if (top + ty >= conv.y.output || left + tx >= conv.x.output) return;
    const int64_t position = int64_t{top + ty} * conv.x.output + left + tx;
    operands.out<T>()[(image * conv.filters + filter) * conv.outputArea() + position] =
        reference::finished<T>({sum, 0}, conv.epilogue, operands.in<T>(2), filter, position).value;
}

template <class T, int Tile>
__device__ void tiledMatmul(const MatmulProblem& matmul, const Operands& operands, int64_t number) {
    auto block = static_cast<int>(number);
    const int tx = threadIdx.x % Tile;
    const int ty = threadIdx.x / Tile;
    const int64_t column = take(block, ceilDiv(matmul.columns, Tile)) * Tile + tx;
    const int64_t row = take(block, ceilDiv(matmul.rows, Tile)) * Tile + ty;
    const Broadcast::Offsets matrix = matmul.batch.offsets(block);
    const T* a = operands.in<T>(0) + matrix.left * matmul.rows * matmul.depth;
    const T* b = operands.in<T>(1) + matrix.right * matmul.depth * matmul.columns;

    __shared__ T tileOfA[Tile][Tile];
    __shared__ T tileOfB[Tile][Tile];
    T sum = 0;
    for (int64_t first = 0; first < matmul.depth; first += Tile) {
        // Each thread loads one value of each tile, or a zero beyond the edge.
        tileOfA[ty][tx] =
            row < matmul.rows && first + tx < matmul.depth ? a[row * matmul.depth + first + tx] : 0;
        tileOfB[ty][tx] = first + ty < matmul.depth && column < matmul.columns
                              ? b[(first + ty) * matmul.columns + column]
                              : 0;
        __syncthreads(); // both tiles have arrived

#pragma unroll
        for (int k = 0; k < Tile; ++k) sum += tileOfA[ty][k] * tileOfB[k][tx];
        __syncthreads(); // nobody still reads them
    }
    if (row >= matmul.rows || column >= matmul.columns) return;
    operands.out<T>()[(int64_t{block} * matmul.rows + row) * matmul.columns + column] =
        reference::finished<T>({sum, 0}, matmul.epilogue, operands.in<T>(2), row, column).value;
}

#define CONVSCOPE_TILED(tile)                                                                    \
    CONVSCOPE_KERNEL(conv##tile##_f32, (tile * tile), ConvProblem, tiledConv<float, tile>)       \
    CONVSCOPE_KERNEL(conv##tile##_f64, (tile * tile), ConvProblem, tiledConv<double, tile>)      \
    CONVSCOPE_KERNEL(matmul##tile##_f32, (tile * tile), MatmulProblem, tiledMatmul<float, tile>) \
    CONVSCOPE_KERNEL(matmul##tile##_f64, (tile * tile), MatmulProblem, tiledMatmul<double, tile>)

CONVSCOPE_TILED(2)
CONVSCOPE_TILED(4)
CONVSCOPE_TILED(8)
CONVSCOPE_TILED(16)
CONVSCOPE_TILED(32)

} // namespace convscope::cuda
