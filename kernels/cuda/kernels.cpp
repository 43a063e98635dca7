#include "kernels/cuda/kernels.h"

#include "kernels/cuda/launching.h"

namespace convscope::cuda {
namespace {

template <class Problem>
Launch naiveLaunch(Queue& queue, const char* name, const Problem& problem, DType type) {
    return launchOf(queue, "naive", name, type, threadEach(problem.outputs(), problem.terms()), problem,
                    "a thread for each output");
}

template <class Problem>
Launch elementwise(Queue& queue, const char* name, const Problem& problem, DType type) {
    return launchOf(queue, "passes", name, type,
                    threadEach(ceilDiv(problem.outputs(), valuesPerThread), valuesPerThread), problem,
                    "one pass");
}

} // namespace

Launch naive(Queue& queue, const ConvProblem& conv, DType type) {
    return naiveLaunch(queue, "conv", conv, type);
}
Launch naive(Queue& queue, const MatmulProblem& matmul, DType type) {
    return naiveLaunch(queue, "matmul", matmul, type);
}
Launch naive(Queue& queue, const UnaryProblem& unary, DType type) {
    return naiveLaunch(queue, "unary", unary, type);
}
Launch naive(Queue& queue, const BinaryProblem& binary, DType type) {
    return naiveLaunch(queue, "binary", binary, type);
}
Launch naive(Queue& queue, const PoolProblem& pool, DType type) {
    return naiveLaunch(queue, "pool", pool, type);
}
Launch naive(Queue& queue, const ReduceProblem& reduce, DType type) {
    return naiveLaunch(queue, "reduce", reduce, type);
}
Launch naive(Queue& queue, const CopyProblem& copy, DType type) {
    return naiveLaunch(queue, "copy", copy, type);
}
Launch naive(Queue& queue, const JoinProblem& join, DType type) {
    return naiveLaunch(queue, "join", join, type);
}
Launch naive(Queue& queue, const ResampleProblem& resample, DType type) {
    return naiveLaunch(queue, "resample", resample, type);
}

bool suitsDirectConv(const ConvProblem& conv) {
    return directConvCycles(conv, DType::F32, largeGpu) < implicitConvCycles(conv, DType::F32, largeGpu);
}

Launch unary(Queue& queue, const UnaryProblem& unary, DType type) {
    const int64_t values = packsPerThread * packBytes / sizeOf(type);
    return launchOf(queue, "passes", "unary", type, threadEach(ceilDiv(unary.count, values), values), unary,
                    "one pass");
}

Launch binary(Queue& queue, const BinaryProblem& binary, DType type) {
    return elementwise(queue, "binary", binary, type);
}

Launch copy(Queue& queue, const CopyProblem& copy, DType type) {
    return elementwise(queue, "copy", copy, type);
}

Launch join(Queue& queue, const JoinProblem& join, DType type) {
    return elementwise(queue, "join", join, type);
}

bool suitsBlockReduce(const ReduceProblem& reduce) {
    return reduce.length >= 256 && (reduce.inner < 8 || reduce.outputs() < 1024);
}

Launch blockReduce(Queue& queue, const ReduceProblem& reduce, DType type) {
    return launchOf(queue, "passes", "reduce", type,
                    {reduce.outputs(), reduceThreads, 32 * (reduce.length + reduceThreads)}, reduce,
                    "a block for each output");
}

Launch summary(Queue& queue, const SummaryProblem& summary, DType type) {
    return launchOf(queue, "passes", "summary", type,
                    threadEach(summary.outputs(), int64_t{summary.factor} * summary.factor), summary,
                    "a thread for each cell");
}

Launch pad(Queue& queue, const ConvProblem& conv, DType type) {
    const PadProblem problem{conv};
    return launchOf(queue, "passes", "pad", type, threadEach(problem.outputs(), 1), problem, "pad");
}

Launch im2col(Queue& queue, const ConvProblem& conv, int64_t firstColumn, int64_t columns, DType type) {
    const Im2colProblem problem{conv, firstColumn, columns};
    return launchOf(queue, "passes", "im2col", type, threadEach(problem.outputs(), 1), problem, "im2col");
}

} // namespace convscope::cuda
