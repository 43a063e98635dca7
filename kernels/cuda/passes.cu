// Kernels that pass over their input once, and are bound by memory rather than arithmetic.

#include "kernels/cuda/activation.cuh"
#include "kernels/reference/reference.h"

namespace convscope::cuda {

/// Loads all of a thread's values before it computes any, which hides the latency of memory.
template <class T, class Load, class Compute>
__device__ __forceinline__ void mapValues(int64_t count, T* output, int64_t block, Load load,
                                          Compute compute) {
    const int64_t first = block * plainThreads * valuesPerThread + threadIdx.x;
    decltype(load(first)) loaded[valuesPerThread];
#pragma unroll
    for (int i = 0; i < valuesPerThread; ++i) loaded[i] = load(min(first + i * plainThreads, count - 1));
#pragma unroll
    for (int i = 0; i < valuesPerThread; ++i) {
        if (first + i * plainThreads < count) output[first + i * plainThreads] = compute(loaded[i]);
    }
}

template <class T>
__device__ __forceinline__ void unary(const UnaryProblem& problem, const Operands& operands, int64_t block) {
    using Values = Pack<T>;
    constexpr int blockValues = plainThreads * packsPerThread * Values::count;
    const T* input = operands.in<T>(0) + block * blockValues;
    T* output = operands.out<T>() + block * blockValues;
    const int64_t left = problem.count - block * blockValues;
    const auto first = T(problem.activation.first);
    const auto second = T(problem.activation.second);

    if (left < blockValues || (uintptr_t(input) | uintptr_t(output)) % packBytes != 0) {
        for (int i = threadIdx.x; i < min(left, int64_t{blockValues}); i += plainThreads)
            output[i] =
                activated<lastFunction>(Pack<T, 1>{input[i]}, problem.activation.function, first, second)
                    .at[0];
        return;
    }
    Values loaded[packsPerThread];
#pragma unroll
    for (int i = 0; i < packsPerThread; ++i)
        loaded[i] = reinterpret_cast<const Values*>(input)[threadIdx.x + i * plainThreads];
#pragma unroll
    for (int i = 0; i < packsPerThread; ++i) {
        reinterpret_cast<Values*>(output)[threadIdx.x + i * plainThreads] =
            activated<lastFunction>(loaded[i], problem.activation.function, first, second);
    }
}

template <class T>
__device__ __forceinline__ void binary(const BinaryProblem& problem, const Operands& operands,
                                       int64_t block) {
    struct Pair {
        T left, right;
    };
    const auto load = [&](int64_t index) {
        const Broadcast::Offsets at = problem.shape.offsets(index);
        return Pair{operands.in<T>(0)[at.left], operands.in<T>(1)[at.right]};
    };
    const Activation& activation = problem.activation;
    mapValues(problem.outputs(), operands.out<T>(), block, load, [&](Pair pair) {
        const Pack<T, 1> value{scalar::combine<scalar::Math<T>>(problem.op, pair.left, pair.right)};
        return activated<lastFusable>(value, activation.function, T(activation.first), T(activation.second))
            .at[0];
    });
}

template <class T, class Problem>
__device__ __forceinline__ void move(const Problem& problem, const Operands& operands, int64_t block) {
    const auto load = [&](int64_t index) {
        return reference::outputAt<T, T>(problem, operands, index).value;
    };
    mapValues(problem.outputs(), operands.out<T>(), block, load, [](T value) { return value; });
}

/// A block for each output, for reductions that are too few or too long for a thread each.
template <class T>
__device__ __forceinline__ void reduce(const ReduceProblem& problem, const Operands& operands,
                                       int64_t index) {
    __shared__ double partial[reduceThreads];
    const T* first =
        operands.in<T>(0) + index / problem.inner * problem.length * problem.inner + index % problem.inner;
    reference::Reducer<double> reducer{problem.reduction};
#pragma unroll 8
    for (int64_t along = threadIdx.x; along < problem.length; along += reduceThreads)
        reducer.add(first[along * problem.inner]);
    for (int half = reduceThreads / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half) partial[threadIdx.x] = reducer.total.value;
        __syncthreads();
        if (threadIdx.x < half) reducer.add(partial[threadIdx.x + half]);
    }
    if (threadIdx.x == 0) operands.out<T>()[index] = T(reducer.result(problem.length).value);
}

template <class T>
__device__ __forceinline__ void summary(const SummaryProblem& problem, const Operands& operands,
                                        int64_t block) {
    const int64_t index = block * plainThreads + threadIdx.x;
    if (index < problem.outputs())
        operands.out<Cell<T>>()[index] = reference::cellAt(problem, operands.in<T>(0), index);
}

template <class T>
__device__ __forceinline__ void pad(const PadProblem& problem, const Operands& operands, int64_t block) {
    const int64_t index = block * plainThreads + threadIdx.x;
    if (index >= problem.outputs()) return;
    ConvProblem conv = problem.conv;
    const int width = conv.x.span();
    const int height = conv.y.span();
    conv.x.stride = conv.y.stride = 1;
    operands.out<T>()[index] =
        reference::tapInput(conv, operands.in<T>(0) + index / width / height * conv.inputArea(),
                            index / width % height, index % width, 0, 0);
}

template <class T>
__device__ __forceinline__ void im2col(const Im2colProblem& problem, const Operands& operands,
                                       int64_t block) {
    const int64_t index = block * plainThreads + threadIdx.x;
    if (index >= problem.outputs()) return;
    const ConvProblem& conv = problem.conv;
    const int64_t position = problem.firstColumn + index % problem.columns;
    auto channel = static_cast<int>(index / problem.columns);
    const int tapX = take(channel, conv.x.taps);
    const int tapY = take(channel, conv.y.taps);
    operands.out<T>()[index] =
        reference::tapInput(conv, operands.in<T>(0) + channel * conv.inputArea(), position / conv.x.output,
                            position % conv.x.output, tapY, tapX);
}

CONVSCOPE_KERNELS(unary, (plainThreads), UnaryProblem, unary)
CONVSCOPE_KERNELS(binary, (plainThreads), BinaryProblem, binary)
CONVSCOPE_KERNELS(copy, (plainThreads), CopyProblem, move)
CONVSCOPE_KERNELS(join, (plainThreads), JoinProblem, move)
CONVSCOPE_KERNELS(reduce, (reduceThreads), ReduceProblem, reduce)
CONVSCOPE_KERNELS(summary, (plainThreads), SummaryProblem, summary)
CONVSCOPE_KERNELS(pad, (plainThreads), PadProblem, pad)
CONVSCOPE_KERNELS(im2col, (plainThreads), Im2colProblem, im2col)

} // namespace convscope::cuda
