// Cuts images into bands for the sliding kernel.

#include "kernels/cuda/launching.h"

namespace convscope::cuda {

bool coversSlidingConv(const ConvProblem& conv) {
    const int size = conv.x.taps;
    const auto isPlain = [size](const Axis& axis) {
        return axis.taps == size && axis.stride == 1 && axis.dilation == 1;
    };
    return size >= 3 && size <= 9 && size % 2 == 1 && isPlain(conv.y) && isPlain(conv.x) &&
           conv.groupChannels() == 1 && conv.epilogue.biasColumnStride == 0 &&
           int64_t{conv.batch} * conv.filters * conv.y.output < mostCounted;
}

bool suitsSlidingConv(const ConvProblem& conv) {
    // More filters share their inputs in the direct kernel, and narrow maps would leave most lanes idle.
    return conv.groupFilters() <= 2 &&
           4 * int64_t{conv.x.output} >= 3 * roundUp(int64_t{conv.x.output}, slidingWidth);
}

Launch slidingConv(Queue& queue, const ConvProblem& conv, DType type) {
    const int size = conv.x.taps;
    const int bandsAcross = ceilDiv(conv.x.output, slidingWidth);
    const int64_t columns = int64_t{conv.batch} * conv.filters * bandsAcross;
    // A band reads size - 1 rows before it writes any. So bands are as tall as they can be and still fill the
    // GPU.
    const int places = queue.limits().multiprocessors * slidingBlocks(size, sizeOf(type)) * slidingWarps;
    constexpr int tallest = 512; // keeps a block short enough to slice the work
    const int bandRows =
        std::min(ceilDiv(conv.y.output, std::clamp<int64_t>(places / columns, 1, conv.y.output)), tallest);
    const int bandsDown = ceilDiv(conv.y.output, bandRows);
    const SlidingConvPlan plan{conv,
                               Divisor::of(conv.groupFilters()),
                               Divisor::of(bandsAcross),
                               Divisor::of(bandsDown),
                               Divisor::of(conv.groups),
                               bandRows,
                               columns * bandsDown};
    const Grid grid{ceilDiv(plan.bands, slidingWarps), slidingWarps * warpLanes,
                    conv.terms() * bandRows * slidingWidth * slidingWarps};
    return launchOf(queue, "sliding_conv", "sliding" + std::to_string(size), type, grid, plan,
                    "sliding, weights in registers");
}

} // namespace convscope::cuda
