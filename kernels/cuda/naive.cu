// One thread for each output, running the reference as it stands.

#include "kernels/cuda/common.cuh"
#include "kernels/reference/reference.h"

namespace convscope::cuda {

template <class T, class Problem>
__device__ __forceinline__ void naive(const Problem& problem, const Operands& operands, int64_t block) {
    const int64_t index = block * plainThreads + threadIdx.x;
    if (index < problem.outputs())
        operands.out<T>()[index] = reference::outputAt<T, T>(problem, operands, index).value;
}

CONVSCOPE_KERNELS(conv, (plainThreads), ConvProblem, naive)
CONVSCOPE_KERNELS(matmul, (plainThreads), MatmulProblem, naive)
CONVSCOPE_KERNELS(unary, (plainThreads), UnaryProblem, naive)
CONVSCOPE_KERNELS(binary, (plainThreads), BinaryProblem, naive)
CONVSCOPE_KERNELS(pool, (plainThreads), PoolProblem, naive)
CONVSCOPE_KERNELS(reduce, (plainThreads), ReduceProblem, naive)
CONVSCOPE_KERNELS(copy, (plainThreads), CopyProblem, naive)
CONVSCOPE_KERNELS(join, (plainThreads), JoinProblem, naive)
CONVSCOPE_KERNELS(resample, (plainThreads), ResampleProblem, naive)

} // namespace convscope::cuda
