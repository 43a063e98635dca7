#pragma once

#include "kernels/launch.h"

/// The tuned CPU kernels: SIMD, on all cores.
namespace convscope::cpu {

int threadCount();

/// Reads the input in place of an im2col matrix. For maps that are at least a few vectors wide.
Launch directConv(const ConvProblem& conv, DType type);
/// Builds im2col a block at a time, inside the matmul kernel. For what suits no other kernel.
Launch packedConv(const ConvProblem& conv, DType type);
bool suitsDirectConv(const ConvProblem& conv);

/// For a kernel that wants its weights in a form of its own. `pack` makes those `bytes` once, and `launch`
/// takes them as its fourth input.
struct PackedLaunch {
    Launch pack;
    int64_t bytes;
    Launch launch;
};

/// Winograd's F(2, r) along the rows. For large filters on large maps.
PackedLaunch pairedConv(const ConvProblem& conv, DType type);
bool coversPairedConv(const ConvProblem& conv);
bool suitsPairedConv(const ConvProblem& conv);
/// Whether a filter has no negative weight, and one that rounding could outweigh. A blur with such a filter
/// must not turn out slightly negative where it should be zero, which Winograd's subtractions would allow.
bool fadesToZero(const ConvProblem& conv, DType type, const void* weights);

/// With a filter in each lane, so that the size of a map does not matter. For many channels.
PackedLaunch channelsLastConv(const ConvProblem& conv, DType type);
bool coversChannelsLastConv(const ConvProblem& conv);
bool suitsChannelsLastConv(const ConvProblem& conv);

/// With a channel in each lane. For one filter on each of many small maps.
Launch depthwiseConv(const ConvProblem& conv, DType type);
bool coversDepthwiseConv(const ConvProblem& conv);
bool suitsDepthwiseConv(const ConvProblem& conv);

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
