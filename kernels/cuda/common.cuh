#pragma once

#include "kernels/cuda/tiles.h"
#include "kernels/scalar_math.h"

/// Gives a device function a name that the driver can find. Grids have one dimension, since the others stop
/// at 65,535, and long work comes in several launches, so each is told which block it starts at.
#define CONVSCOPE_KERNEL(name, bounds, Problem, ...)                                                         \
    extern "C" __global__ void __launch_bounds__ bounds name(const Problem problem, const Operands operands, \
                                                             const int64_t firstBlock) {                     \
        __VA_ARGS__(problem, operands, firstBlock + blockIdx.x);                                             \
    }

#define CONVSCOPE_KERNELS(name, bounds, Problem, function)         \
    CONVSCOPE_KERNEL(name##_f32, bounds, Problem, function<float>) \
    CONVSCOPE_KERNEL(name##_f64, bounds, Problem, function<double>)

namespace convscope::cuda {

/// Aligned, so that it moves in 16-byte instructions.
template <class T>
struct alignas(16) Quad {
    T at[quad];
};

/// Takes the next coordinate off a block's number.
__device__ __forceinline__ int take(unsigned& block, unsigned count) {
    const unsigned coordinate = block % count;
    block /= count;
    return static_cast<int>(coordinate);
}

/// Starts copying one value, or a zero, to shared memory. From Ampere on, the thread does not wait for it.
template <class T>
__device__ __forceinline__ void startCopy(T* shared, const T* global, bool present) {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(unsigned(__cvta_generic_to_shared(shared))),
        "l"(global), "n"(sizeof(T)), "r"(present ? int{sizeof(T)} : 0));
#else
    *shared = present ? __ldg(global) : T(0);
#endif
}

/// Waits until every thread's copies have arrived.
__device__ __forceinline__ void finishCopies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

/// Out of line, or every formula would be compiled again for each of a thread's 64 sums.
template <class T>
__device__ __noinline__ Quad<T> activateQuad(Quad<T> values, Function function, T first, T second) {
    return withFunction<lastFusable>(function, [&](auto constant) {
#pragma unroll
        for (T& value : values.at)
            value = scalar::formula<decltype(constant)::value, scalar::Math<T>>(value, first, second);
        return values;
    });
}

/// Applies an epilogue and writes the result. The 16 threads of a tile row must call it together.
template <class T, int Threads>
class QuadWriter {
public:
    /// `width` columns of the tile, from `firstColumn` on, lie inside the output. Every row of the tile
    /// starts a multiple of `rowAlignment` values from the start of the output.
    __device__ QuadWriter(const Epilogue& epilogue, const Operands& operands, int width, int64_t rowAlignment)
        : bias_(operands.in<T>(2)),
          biasRowStride_(epilogue.biasRowStride),
          biasVaries_(bias_ != nullptr && epilogue.biasColumnStride != 0),
          function_(epilogue.activation.function),
          scale_(T(epilogue.scale)),
          first_(T(epilogue.activation.first)),
          second_(T(epilogue.activation.second)),
          width_(width),
          whole_(!biasVaries_ && rowAlignment % quad == 0 &&
                 reinterpret_cast<uintptr_t>(operands.output) % 16 == 0) {}

    __device__ T biasOf(int64_t row) const {
        return bias_ == nullptr || biasVaries_ ? T(0) : __ldg(bias_ + row * biasRowStride_);
    }

    /// `target` is the start of the tile's row, which the epilogue knows as `row` and `column`.
    __device__ __forceinline__ void write(Quad<T> sums, T rowBias, T* target, int64_t row,
                                          int64_t column) const {
        const int x = threadIdx.x % quadsAcross * quad;
        if (!whole_) {
            writeScattered(sums, rowBias, biasVaries_ ? bias_ + row * biasRowStride_ + column : nullptr,
                           target, width_, function_, scale_, first_, second_);
        } else if (x < width_) {
#pragma unroll
            for (T& sum : sums.at) sum += rowBias;
            *reinterpret_cast<Quad<T>*>(target + x) = finished(sums, function_, scale_, first_, second_);
        }
    }

private:
    static __device__ __forceinline__ Quad<T> finished(Quad<T> sums, Function function, T scale, T first,
                                                       T second) {
#pragma unroll
        for (T& sum : sums.at) sum *= scale;
        if (function > Function::Relu) return activateQuad(sums, function, first, second);
#pragma unroll
        for (T& sum : sums.at) {
            if (function == Function::Relu)
                sum = scalar::formula<Function::Relu, scalar::Math<T>>(sum, first, second);
        }
        return sums;
    }

    /// Rows of an odd width cannot take 16-byte stores. The threads trade values, so that each single store
    /// of the 16 still covers neighbouring addresses.
    static __device__ __noinline__ void writeScattered(Quad<T> sums, T rowBias, const T* bias, T* target,
                                                       int width, Function function, T scale, T first,
                                                       T second) {
        __shared__ Quad<T> traded[Threads];
        const int lane = threadIdx.x % quadsAcross;
        const unsigned rowThreads = 0xFFFFU << (threadIdx.x & 16);
        traded[threadIdx.x] = sums;
        __syncwarp(rowThreads);
#pragma unroll
        for (int i = 0; i < quad; ++i) {
            const int x = lane + i * quadsAcross;
            sums.at[i] = traded[threadIdx.x - lane + x / quad].at[x % quad] +
                         (bias != nullptr && x < width ? bias[x] : rowBias);
        }
        __syncwarp(rowThreads);
        sums = finished(sums, function, scale, first, second);
#pragma unroll
        for (int i = 0; i < quad; ++i) {
            if (lane + i * quadsAcross < width) target[lane + i * quadsAcross] = sums.at[i];
        }
    }

    const T* bias_;
    int64_t biasRowStride_;
    bool biasVaries_;
    Function function_;
    T scale_, first_, second_;
    int width_;
    bool whole_;
};

} // namespace convscope::cuda
