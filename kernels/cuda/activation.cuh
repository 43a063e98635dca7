#pragma once

#include "kernels/cuda/common.cuh"

namespace convscope::cuda {

template <class T>
struct Math : scalar::Math<T> {};

template <>
struct Math<float> : scalar::Math<float> {
    /// The library's erfc takes as long as a 5×5 filter over two channels. This is the fit from Numerical
    /// Recipes, whose relative error is 1.2e-7 before rounding.
    static __device__ __forceinline__ float erfc(float x) {
        constexpr float coefficients[] = {0.17087277F, -0.82215223F, 1.48851587F, -1.13520398F,
                                          0.27886807F, -0.18628806F, 0.09678418F, 0.37409196F,
                                          1.00002368F, -1.26551223F};
        constexpr float log2e = 1.44269504F;
        // The hardware's own reciprocal and power of two, without the library's care for tiny numbers.
        float t = 1 + 0.5F * fabsf(x);
        asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(t));
        float power = log2e * coefficients[0];
#pragma unroll
        for (int i = 1; i < 10; ++i) power = power * t + log2e * coefficients[i];
        power -= log2e * x * x;
        asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
        const float tail = t * power;
        return x < 0 ? 2 - tail : tail;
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
