// Chooses how many filters and outputs a thread of the gathering kernel takes, by estimating the time of each
// way.

#include <cmath>
#include <vector>

#include "kernels/cuda/gathering.h"
#include "kernels/cuda/launching.h"

namespace convscope::cuda {
namespace {

/// One compiled kernel.
struct Share {
    DType type;
    int filters, outputs;

    int64_t blocks(const ConvProblem& conv) const {
        return ceilDiv(conv.batch * conv.outputArea(), gatheringThreads * outputs) * conv.groups *
               ceilDiv(conv.groupFilters(), filters);
    }
};

#define CONVSCOPE_LIST_SHARE(T, name, filters, outputs) {typeOf<T>, filters, outputs},
constexpr Share shares[] = {CONVSCOPE_GATHERING_KERNELS(CONVSCOPE_LIST_SHARE)};

/// In cycles. The figures were fitted to timings on an H200.
double estimate(const ConvProblem& conv, const Share& share, const Limits& limits) {
    constexpr int warps = gatheringThreads / warpLanes;
    const double terms = conv.filterSize();
    const double sums = share.filters * share.outputs;
    const double perTerm = wordsOf(share.type) * sums + 2.7 * share.outputs + 0.35 * share.filters + 6;
    const double instructions = warps * (terms * perTerm + 12 * sums + 120 * share.outputs + 130);
    const double blocks = ceilDiv(share.blocks(conv), limits.multiprocessors);

    const double computing = cyclesPerInstruction * instructions * blocks;
    // With a stride, a warp's load spans that many cache lines.
    const double loading = 1.1 * warps * terms * share.outputs * std::min(conv.x.stride, 8) * blocks;
    const double inputs = 1.0 * conv.batch * conv.channels * conv.inputArea() *
                          std::min(1.0 * conv.y.taps / conv.y.stride, 1.0);
    const double moving = (0.31 * conv.outputs() + 0.33 * inputs) / limits.multiprocessors;
    // Each new channel misses the cache.
    const double waiting = 0.45 * instructions + 45 * terms + 170 * conv.groupChannels();
    return std::cbrt(std::pow(computing, 3) + std::pow(loading, 3) + std::pow(moving, 3)) + waiting;
}

Share fastestShare(const ConvProblem& conv, DType type, const Limits& limits) {
    std::vector<Share> ofType;
    std::ranges::copy_if(shares, std::back_inserter(ofType),
                         [type](const Share& share) { return share.type == type; });
    return std::ranges::min(ofType, {}, [&](const Share& share) { return estimate(conv, share, limits); });
}

} // namespace

bool coversGatheringConv(const ConvProblem& conv) {
    return conv.border == Border::Zero && conv.epilogue.biasColumnStride == 0 &&
           std::max(conv.y.taps, conv.x.taps) <= mostGatheredTaps && conv.terms() <= mostGatheredTerms &&
           std::max({conv.outputs(), conv.groupChannels() * conv.inputArea(),
                     int64_t{conv.y.span()} * conv.x.input}) < mostCounted;
}

bool suitsGatheringConv(const ConvProblem& conv) {
    const double others =
        std::min(coversDirectConv(conv) ? directConvCycles(conv, DType::F32, largeGpu) : INFINITY,
                 implicitConvCycles(conv, DType::F32, largeGpu));
    // A close call goes to the tiles, which need less of a small GPU's cache.
    return 1.1 * estimate(conv, fastestShare(conv, DType::F32, largeGpu), largeGpu) < others;
}

Launch gatheringConv(Queue& queue, const ConvProblem& conv, DType type) {
    const Share share = fastestShare(conv, type, queue.limits());
    const GatheringPlan plan{conv,
                             conv.groupChannels(),
                             conv.groupFilters(),
                             conv.filterSize(),
                             conv.inputArea(),
                             conv.outputArea(),
                             static_cast<int>(conv.batch * conv.outputArea()),
                             Divisor::of(ceilDiv(conv.groupFilters(), share.filters)),
                             Divisor::of(conv.groups),
                             Divisor::of(conv.x.output),
                             Divisor::of(conv.y.output),
                             Divisor::of(conv.x.taps),
                             Divisor::of(conv.y.taps)};
    constexpr int termBytes = 8;
    const Grid grid{share.blocks(conv), gatheringThreads,
                    conv.terms() * gatheringThreads * share.outputs * (share.filters + workPerLoad),
                    roundUp(conv.terms(), 2) * (termBytes + share.filters * sizeOf(type))};
    return launchOf(queue, "gathering_conv", "gathering" + joined({share.filters, share.outputs}, "x"), type,
                    grid, plan,
                    "gathering, " + joined({share.filters, share.outputs}, "×") + " sums a thread");
}

} // namespace convscope::cuda
