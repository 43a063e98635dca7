#pragma once

#include <string>

#include "kernels/cuda/split.h"
#include "kernels/launch.h"

/// Chooses and launches our GPU kernels. Plain C++: the driver is behind Queue.
namespace convscope::cuda {

struct Limits {
    int multiprocessors;
    /// The shared memory of one multiprocessor, and the most of it that one block may have.
    int sharedBytes, blockSharedBytes;
};

/// Starts kernels on one GPU, in order.
class Queue {
public:
    virtual ~Queue() = default;

    virtual Limits limits() const = 0;
    /// A kernel of the embedded file `module`.cu.
    virtual void* find(const std::string& module, const std::string& name) = 0;
    virtual void start(void* kernel, int64_t blocks, int threads, int64_t sharedBytes, void** arguments) = 0;
    virtual void finish() = 0;
};

Launch naive(Queue& queue, const ConvProblem& conv, DType type);
Launch naive(Queue& queue, const MatmulProblem& matmul, DType type);
Launch naive(Queue& queue, const UnaryProblem& unary, DType type);
Launch naive(Queue& queue, const BinaryProblem& binary, DType type);
Launch naive(Queue& queue, const PoolProblem& pool, DType type);
Launch naive(Queue& queue, const ReduceProblem& reduce, DType type);
Launch naive(Queue& queue, const CopyProblem& copy, DType type);
Launch naive(Queue& queue, const JoinProblem& join, DType type);
Launch naive(Queue& queue, const ResampleProblem& resample, DType type);

/// Weights in registers. For one small filter on each channel.
Launch slidingConv(Queue& queue, const ConvProblem& conv, DType type);
bool coversSlidingConv(const ConvProblem& conv);
bool suitsSlidingConv(const ConvProblem& conv);
/// Fewer multiplications. For 3×3 filters over many channels.
Launch winogradConv(Queue& queue, const ConvProblem& conv, DType type);
bool coversWinogradConv(const ConvProblem& conv);
bool suitsWinogradConv(const ConvProblem& conv);
/// No tiles: inputs come through the cache. For strides, and for small maps with short sums.
Launch gatheringConv(Queue& queue, const ConvProblem& conv, DType type);
bool coversGatheringConv(const ConvProblem& conv);
bool suitsGatheringConv(const ConvProblem& conv);
/// Shared-memory tiles of the image. For any filter, on maps that are large enough to fill tiles.
Launch directConv(Queue& queue, const ConvProblem& conv, DType type);
bool coversDirectConv(const ConvProblem& conv);
bool suitsDirectConv(const ConvProblem& conv);
/// The matmul kernel over an im2col matrix that is never built. For small maps and many filters.
Launch implicitConv(Queue& queue, const ConvProblem& conv, DType type);

Launch matmul(Queue& queue, const MatmulProblem& matmul, DType type);
Launch unary(Queue& queue, const UnaryProblem& unary, DType type);
Launch binary(Queue& queue, const BinaryProblem& binary, DType type);
Launch copy(Queue& queue, const CopyProblem& copy, DType type);
Launch join(Queue& queue, const JoinProblem& join, DType type);
Launch blockReduce(Queue& queue, const ReduceProblem& reduce, DType type);
bool suitsBlockReduce(const ReduceProblem& reduce);
Launch summary(Queue& queue, const SummaryProblem& summary, DType type);

// For the vendor libraries, which take neither borders nor images as matrices.

/// Writes N×C×span×span: the input as the convolution sees it.
Launch pad(Queue& queue, const ConvProblem& conv, DType type);
/// A matmul of single matrices in split precision, around `multiply`, which takes the product of the f16
/// parts.
Launch splitMatmul(Queue& queue, const SplitPlan& plan, const Launch& multiply);
/// Writes `columns` columns of the im2col matrix of the image that the operands start at.
Launch im2col(Queue& queue, const ConvProblem& conv, int64_t firstColumn, int64_t columns, DType type);

} // namespace convscope::cuda
