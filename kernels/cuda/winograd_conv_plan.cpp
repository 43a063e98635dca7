// Launches the Winograd kernel, after the one that transforms its filters.

#include <cmath>

#include "kernels/cuda/launching.h"

namespace convscope::cuda {
namespace {

WinogradPlan winogradPlanOf(const ConvProblem& conv) {
    return {conv,
            conv.groupChannels(),
            conv.groupFilters(),
            conv.inputArea(),
            conv.outputArea(),
            Divisor::of(roundUp(conv.groupChannels(), winogradWarps)),
            Divisor::of(ceilDiv(conv.groupFilters(), winogradSide)),
            Divisor::of(conv.groups),
            Divisor::of(ceilDiv(conv.x.output, 2)),
            Divisor::of(ceilDiv(conv.y.output, 2))};
}

int64_t squares(const WinogradPlan& plan) {
    return int64_t{plan.conv.batch} * plan.squaresDown.value * plan.squaresAcross.value;
}

int64_t blocksOf(const WinogradPlan& plan) {
    return ceilDiv(squares(plan), winogradSide) * plan.groups.value * plan.filterTiles.value;
}

/// One for each channel of each tile of filters.
int64_t filterLines(const WinogradPlan& plan) {
    return int64_t{plan.groups.value} * plan.filterTiles.value * plan.paddedChannels.value;
}

} // namespace

bool coversWinogradConv(const ConvProblem& conv) {
    const auto isPlain = [](const Axis& axis) {
        return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1;
    };
    const WinogradPlan plan = winogradPlanOf(conv);
    return isPlain(conv.y) && isPlain(conv.x) && conv.border == Border::Zero &&
           conv.epilogue.biasColumnStride == 0 &&
           std::max({squares(plan), blocksOf(plan), filterLines(plan)}) < mostCounted;
}

bool suitsWinogradConv(const ConvProblem& conv) {
    // A few channels would gain little, and keep the rounding of the definition.
    if (conv.groupChannels() < winogradWarps) return false;
    // In cycles. The figures were fitted to timings on an H200.
    const WinogradPlan plan = winogradPlanOf(conv);
    const double blocks = ceilDiv(blocksOf(plan), largeGpu.multiprocessors);
    const double multiplying = (blocks + 0.5) * (240.0 * plan.paddedChannels.value + 4000);
    const double transforming = 6000 + 200.0 * filterLines(plan) / largeGpu.multiprocessors;
    const double others =
        std::min(coversDirectConv(conv) ? directConvCycles(conv, DType::F32, largeGpu) : INFINITY,
                 implicitConvCycles(conv, DType::F32, largeGpu));
    return multiplying + transforming < others;
}

Launch winogradConv(Queue& queue, const ConvProblem& conv, DType type) {
    const WinogradPlan plan = winogradPlanOf(conv);
    constexpr int threads = winogradWarps * warpLanes;
    const Launch transform = launchOf(
        queue, "winograd_conv", "filters", type,
        {filterLines(plan) / winogradWarps, threads, threads * winogradTerms * workPerLoad}, plan, "");
    // Slices allow for an image full of NaN, all of whose outputs are computed again by the definition.
    const int64_t work = conv.terms() * winogradSide * winogradSide * quad * workPerLoad / 4;
    const Launch multiply =
        launchOf(queue, "winograd_conv", "winograd", type, {blocksOf(plan), threads, work}, plan, "");
    return {"Winograd F(2×2, 3×3)",
            [transform, multiply](const Operands& operands, Progress& progress) {
                transform.run(operands, progress);
                multiply.run(operands, progress);
            },
            filterLines(plan) * winogradTerms * winogradSide * sizeOf(type), true};
}

} // namespace convscope::cuda
