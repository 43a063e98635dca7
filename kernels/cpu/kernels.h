#pragma once

#include "kernels/launch.h"

/// The tuned CPU kernels: SIMD, on all cores.
namespace convscope::cpu {

int threadCount();

/// Reads the input in place of an im2col matrix. For maps that are at least a few vectors wide.
Launch directConv(const ConvProblem& conv, DType type);
/// Builds im2col a block at a time, inside the matmul kernel. For small maps and many channels.
Launch packedConv(const ConvProblem& conv, DType type);
bool suitsDirectConv(const ConvProblem& conv);

/// F(2×2, 3×3): 16 multiplications in place of 36. For plain 3×3 filters over many channels.
Launch winogradConv(const ConvProblem& conv, DType type);
bool coversWinogradConv(const ConvProblem& conv);
bool suitsWinogradConv(const ConvProblem& conv);

Launch matmul(const MatmulProblem& matmul, DType type);
Launch unary(const UnaryProblem& unary, DType type);
Launch binary(const BinaryProblem& binary, DType type);
Launch copy(const CopyProblem& copy, DType type);
Launch join(const JoinProblem& join, DType type);
Launch resample(const ResampleProblem& resample, DType type);
Launch pool(const PoolProblem& pool, DType type);
Launch reduce(const ReduceProblem& reduce, DType type);
Launch summary(const SummaryProblem& summary, DType type);

} // namespace convscope::cpu
