// Shared-memory tiles, as GPU courses teach them. A block of Tile×Tile threads computes Tile×Tile outputs. It
// loads each value that it needs from global memory once, and its threads then share it.

#include "kernels/cuda/common.cuh"
#include "kernels/cuda/tiled.h"
#include "kernels/reference/reference.h"

namespace convscope::cuda {

/// `down` and `across` are the two directions of the window.
template <class T, int Tile>
__device__ __forceinline__ void convTile(const ConvProblem& conv, Axis down, Axis across,
                                         const Operands& operands, int block) {
    const int left = take(block, ceilDiv(across.output, Tile)) * Tile;
    const int top = take(block, ceilDiv(down.output, Tile)) * Tile;
    const int filter = take(block, conv.filters);
    const int64_t image = block;
    const int tx = threadIdx.x % Tile;
    const int ty = threadIdx.x / Tile;

    // Shared memory holds the tile's inputs with their halo, and then one channel of the filter.
    extern __shared__ Pack<unsigned char> shared[];
    const auto width = static_cast<int>(patchSize(across, Tile));
    const auto area = static_cast<int>(patchSize(down, Tile)) * width;
    const int taps = down.taps * across.taps;
    T* const patch = reinterpret_cast<T*>(shared);
    T* const weights = patch + area;

    const int channels = conv.groupChannels();
    const T* map = operands.in<T>(0) +
                   (image * conv.channels + filter / conv.groupFilters() * channels) * conv.inputArea();
    const T* nextWeights = operands.in<T>(1) + int64_t{filter} * channels * taps;
    T sum = 0;
    for (int channel = 0; channel < channels; ++channel, map += conv.inputArea(), nextWeights += taps) {
        for (int at = threadIdx.x; at < area; at += Tile * Tile) {
            const int64_t y = sourceIndex(down.position(top, 0) + at / width, down.input, conv.border);
            const int x = sourceIndex(across.position(left, 0) + at % width, across.input, conv.border);
            patch[at] = y < 0 || x < 0 ? T(0) : map[y * across.input + x];
        }
        for (int at = threadIdx.x; at < taps; at += Tile * Tile) weights[at] = nextWeights[at];
        __syncthreads(); // all of it has arrived

        for (int r = 0; r < down.taps; ++r) {
            const T* row = patch + (ty * down.stride + r * down.dilation) * width + tx * across.stride;
            for (int s = 0; s < across.taps; ++s)
                sum += row[s * across.dilation] * weights[r * across.taps + s];
        }
        __syncthreads(); // nobody still reads it
    }
    if (top + ty >= down.output || left + tx >= across.output) return;
    const int64_t position = int64_t{top + ty} * across.output + left + tx;
    operands.out<T>()[(image * conv.filters + filter) * conv.outputArea() + position] =
        reference::finished<T>({sum, 0}, conv.epilogue, operands.in<T>(2), filter, position).value;
}

/// A course makes the filter's size a constant, so that its loops unroll. So does this, for the usual sizes.
template <class T, int Tile, int Size = 7>
__device__ __forceinline__ void tiledConv(const ConvProblem& conv, const Operands& operands, int64_t block) {
    [[maybe_unused]] const auto matches = [](const Axis& axis) {
        return axis.taps == Size && axis.stride == 1 && axis.dilation == 1;
    };
    [[maybe_unused]] const auto fixed = [](const Axis& axis) {
        return Axis{axis.input, axis.output, Size, 1, 1, axis.padBefore};
    };
    if constexpr (Size < 3) {
        convTile<T, Tile>(conv, conv.y, conv.x, operands, static_cast<int>(block));
    } else if (matches(conv.y) && matches(conv.x)) {
        convTile<T, Tile>(conv, fixed(conv.y), fixed(conv.x), operands, static_cast<int>(block));
    } else {
        tiledConv<T, Tile, Size - 2>(conv, operands, block);
    }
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
