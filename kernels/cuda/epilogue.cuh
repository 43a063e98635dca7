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

/// Applies what follows the bias.
template <class T>
class Finisher {
public:
    __device__ explicit Finisher(const Epilogue& epilogue)
        : epilogue_(epilogue),
          general_(T(epilogue.scale) != 1 || epilogue.activation.function > Function::Relu) {}

    template <int Size, int Count>
    __device__ __forceinline__ void operator()(Pack<T, Size> (&packs)[Count]) const {
        const Activation& activation = epilogue_.activation;
        if (general_) {
#pragma unroll
            for (auto& pack : packs)
                pack = inGeneral(pack, T(epilogue_.scale), activation.function, T(activation.first),
                                 T(activation.second));
        } else if (activation.function == Function::Relu) {
#pragma unroll
            for (int i = 0; i < Count * Size; ++i)
                packs[i / Size].at[i % Size] = relu(packs[i / Size].at[i % Size]);
        }
    }

private:
    static __device__ __forceinline__ T relu(T x) {
#if __CUDA_ARCH__ >= 800
        // One instruction for the formula's two, since this maximum keeps NaN.
        if constexpr (sizeof(T) == sizeof(float)) {
            asm("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(x));
            return x;
        } else
#endif
            return scalar::formula<Function::Relu, Math<T>>(x, x, x);
    }

    template <int Size>
    static __device__ __noinline__ Pack<T, Size> inGeneral(Pack<T, Size> sums, T scale, Function function,
                                                           T first, T second) {
#pragma unroll
        for (T& sum : sums.at) sum *= scale;
        return activated<lastFusable>(sums, function, first, second);
    }

    const Epilogue& epilogue_;
    bool general_;
};

} // namespace convscope::cuda
