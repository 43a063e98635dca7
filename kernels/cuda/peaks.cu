// The two ceilings of a roofline: arithmetic with no memory traffic, and memory traffic with no arithmetic.

#include "kernels/cuda/common.cuh"
#include "kernels/cuda/peaks.h"

namespace convscope::cuda {

template <class T>
__device__ __forceinline__ void multiplyAdds(const PeakProblem& peak, const Operands& operands,
                                             int64_t block) {
    // The compiler cannot know the factor, so it cannot fold the loop.
    const auto factor = T(peak.factor);
    T chains[peakChains];
#pragma unroll
    for (int i = 0; i < peakChains; ++i) chains[i] = T(threadIdx.x + i);
#pragma unroll 32
    for (int round = 0; round < peakRounds; ++round) {
#pragma unroll
        for (T& chain : chains) chain = fma(chain, factor, factor);
    }
    T sum = 0;
#pragma unroll
    for (const T chain : chains) sum += chain;
    operands.out<T>()[block * plainThreads + threadIdx.x] = sum;
}

template <class T>
__device__ __forceinline__ void copy(const PeakProblem& peak, const Operands& operands, int64_t block) {
    const int64_t index = block * plainThreads + threadIdx.x;
    if (index < peak.threads) operands.out<Pack<T>>()[index] = operands.in<Pack<T>>(0)[index];
}

CONVSCOPE_KERNELS(multiplyAdds, (plainThreads), PeakProblem, multiplyAdds)
CONVSCOPE_KERNEL(copy_f32, (plainThreads), PeakProblem, copy<float>)

} // namespace convscope::cuda
