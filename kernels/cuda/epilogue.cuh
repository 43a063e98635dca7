#pragma once

#include "kernels/cuda/activation.cuh"

// The end of every product. A thread finishes pieces of columns of the output, while the other lanes of its
// warp do the columns beside them. So stores are coalesced whatever the width of a row.
//
// What is rare or long is out of line, or it would be compiled again for each of a thread's 64 sums.

namespace convscope::cuda {

constexpr int pieceRows = 8;
template <class T>
using Piece = Pack<T, pieceRows>;

/// Adds biases that lie `stride` apart to the first `rows` sums.
template <class T>
__device__ __noinline__ Piece<T> withBiases(Piece<T> sums, const T* bias, int64_t stride, int rows) {
#pragma unroll
    for (int i = 0; i < pieceRows; ++i, bias += stride) {
        if (i < rows) sums.at[i] += __ldg(bias);
    }
    return sums;
}

template <Function F, class T, int Size>
__device__ __noinline__ Pack<T, Size> activatedApart(Pack<T, Size> values, T first, T second) {
    return activated<F>(values, F, first, second);
}

template <class T>
__device__ __forceinline__ T relu(T x) {
    return scalar::formula<Function::Relu, Math<T>>(x, x, x);
}

#if __CUDA_ARCH__ >= 800
/// One instruction for the formula's two, since this maximum keeps NaN.
__device__ __forceinline__ float relu(float x) {
    asm("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(x));
    return x;
}
#endif

/// Applies what follows the bias.
template <class T>
class Finisher {
public:
    __device__ explicit Finisher(const Epilogue& epilogue) : epilogue_(epilogue) {}

    __device__ bool isIdle() const {
        return T(epilogue_.scale) == 1 && epilogue_.activation.function == Function::Identity;
    }

    template <int Size, int Count>
    __device__ __forceinline__ void operator()(Pack<T, Size> (&packs)[Count]) const {
        if (isIdle()) return;
        const auto applyToEach = [&](auto change) {
#pragma unroll
            for (int i = 0; i < Count * Size; ++i)
                packs[i / Size].at[i % Size] = change(packs[i / Size].at[i % Size]);
        };
        if (const auto scale = T(epilogue_.scale); scale != 1)
            applyToEach([&](T sum) { return sum * scale; });
        const Activation& activation = epilogue_.activation;
        if (activation.function == Function::Relu) return applyToEach([](T sum) { return relu(sum); });
        withFunction<lastFusable>(activation.function, [&](auto constant) {
            constexpr Function function = decltype(constant)::value;
            if constexpr (function > Function::Relu) {
#pragma unroll
                for (auto& pack : packs)
                    pack = activatedApart<function>(pack, T(activation.first), T(activation.second));
            }
        });
    }

private:
    const Epilogue& epilogue_;
};

} // namespace convscope::cuda
