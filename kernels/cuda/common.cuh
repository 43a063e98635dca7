#pragma once

#include "kernels/cuda/tiles.h"
#include "kernels/scalar_math.h"

/// Gives a device function a name that the driver can find. Grids have one dimension, since the others stop
/// at 65,535, and long work comes in several launches, so each is told which block it starts at.
#define CONVSCOPE_KERNEL(name, bounds, Problem, ...)                                \
    extern "C" __global__ void __launch_bounds__ bounds name(                       \
        const Operands operands, const int64_t firstBlock, const Problem problem) { \
        __VA_ARGS__(problem, operands, firstBlock + blockIdx.x);                    \
    }

#define CONVSCOPE_KERNELS(name, bounds, Problem, function)         \
    CONVSCOPE_KERNEL(name##_f32, bounds, Problem, function<float>) \
    CONVSCOPE_KERNEL(name##_f64, bounds, Problem, function<double>)

namespace convscope::cuda {

/// Neighbours that move together. Aligned, so that they take 16-byte instructions.
template <class T, int Count = packBytes / sizeof(T)>
struct alignas(packBytes) Pack {
    static constexpr int count = Count;
    T at[Count];
};

__device__ __forceinline__ int lane() {
    return threadIdx.x % warpLanes;
}

__device__ __forceinline__ int warp() {
    return threadIdx.x / warpLanes;
}

/// The shuffle shows the compiler that all lanes agree, so it keeps what follows from it once for the warp.
__device__ __forceinline__ int uniformWarp() {
    return __shfl_sync(~0U, warp(), 0);
}

__device__ __forceinline__ int quotient(int number, const Divisor& divisor) {
    return static_cast<int>(__umulhi(2U * number, divisor.reciprocal) >> divisor.shift);
}

/// Takes the next coordinate off a number that counts through several axes.
__device__ __forceinline__ int take(int& number, const Divisor& size) {
    const int rest = quotient(number, size);
    const int coordinate = number - rest * size.value;
    number = rest;
    return coordinate;
}

__device__ __forceinline__ int take(int& number, unsigned size) {
    const unsigned coordinate = number % size;
    number /= size;
    return static_cast<int>(coordinate);
}

__device__ __forceinline__ bool isWithin(int index, int size) {
    return static_cast<unsigned>(index) < static_cast<unsigned>(size);
}

/// Adds each of `rows` times each of `columns` to its sum: the heart of a matrix product.
template <class T, int RowQuads, int ColumnQuads>
__device__ __forceinline__ void addOuterProduct(Pack<T, quad> (&sums)[RowQuads * quad][ColumnQuads],
                                                const Pack<T, quad> (&rows)[RowQuads],
                                                const Pack<T, quad> (&columns)[ColumnQuads]) {
#pragma unroll
    for (int i = 0; i < RowQuads * quad; ++i) {
#pragma unroll
        for (int step = 0; step < ColumnQuads * quad; ++step) {
            // To and fro, so that each multiplication shares a register with the one before.
            const int j = i % 2 == 0 ? step : ColumnQuads * quad - 1 - step;
            sums[i][j / quad].at[j % quad] += rows[i / quad].at[i % quad] * columns[j / quad].at[j % quad];
        }
    }
}

static __device__ __noinline__ int indexBeyond(int position, int size, Border border) {
    return borderIndex(position, size, border);
}

/// borderIndex, with its long and rare part out of line.
__device__ __forceinline__ int sourceIndex(int position, int size, Border border) {
    if (isWithin(position, size)) return position;
    return border == Border::Zero ? -1 : indexBeyond(position, size, border);
}

/// The address `times` × `values` further on, in one instruction. Left to itself, the compiler
/// takes the address apart and spends four.
template <class T>
__device__ __forceinline__ T* stepped(T* global, int values, int times = 1) {
    asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(global) : "r"(values), "r"(times * int{sizeof(T)}));
    return global;
}

/// Starts copying a value or a pack to shared memory, or zero if it is not `present`, in which case `global`
/// is not read. From Ampere on, the thread does not wait for it.
template <class T>
__device__ __forceinline__ void startCopy(T* shared, const T* global, bool present = true) {
#if __CUDA_ARCH__ >= 800
#define CONVSCOPE_COPY(caching)                                                      \
    asm volatile("{ .reg .pred absent; setp.eq.s32 absent, %3, 0; cp.async." caching \
                 ".shared.global.L2::128B [%0], [%1], %2, absent; }" ::"r"(          \
                     unsigned(__cvta_generic_to_shared(shared))),                    \
                 "l"(global), "n"(sizeof(T)), "r"(int{present}))
    // Only packs may pass by the L1 cache.
    if constexpr (sizeof(T) == packBytes) {
        CONVSCOPE_COPY("cg");
    } else {
        CONVSCOPE_COPY("ca");
    }
#undef CONVSCOPE_COPY
#else
    *shared = present ? *global : T{};
#endif
}

/// Makes a batch of the copies that were started since the last one.
__device__ __forceinline__ void closeBatch() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until this thread's batches have arrived, but for the `Latest`.
template <int Latest>
__device__ __forceinline__ void awaitOwnBatches() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(Latest) : "memory");
#endif
}

/// The same for every thread of the block.
template <int Latest = 0>
__device__ __forceinline__ void awaitBatches() {
    awaitOwnBatches<Latest>();
    __syncthreads();
}

} // namespace convscope::cuda
