#pragma once

#include "kernels/cuda/common.cuh"

namespace convscope::cuda {

template <class T>
struct Math : scalar::Math<T> {};

template <>
struct Math<float> : scalar::Math<float> {
    static __device__ __forceinline__ float erfc(float x) { return scalar::fittedErfc<Math>(x); }
    static __device__ __forceinline__ float mulAdd(float a, float b, float c) { return fmaf(a, b, c); }

    // The hardware's own, without the library's care for tiny numbers.
    static __device__ __forceinline__ float reciprocal(float x) {
        asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    }
    static __device__ __forceinline__ float powerOfTwo(float x) {
        asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    }
};

/// Chooses the formula once for all the values.
template <Function Last, class T, int Count>
__device__ __forceinline__ Pack<T, Count> activated(Pack<T, Count> values, Function function, T first,
                                                    T second) {
    return withFunction<Last>(function, [&](auto constant) {
#pragma unroll
        for (T& value : values.at)
            value = scalar::formula<decltype(constant)::value, Math<T>>(value, first, second);
        return values;
    });
}

} // namespace convscope::cuda
