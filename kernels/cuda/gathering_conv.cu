// Convolution for strides and small maps, where a tile in shared memory would be half empty or hardly reused.
//
// The outputs of all the images stand in one line, so no lane is idle whatever the size of a map. A thread
// takes a few of them for several filters, and reads its inputs straight through the cache. Only the weights
// are in shared memory.

#include "kernels/cuda/epilogue.cuh"
#include "kernels/cuda/gathering.h"

namespace convscope::cuda {

/// One product of the sum.
struct alignas(8) Term {
    /// From the corner of the window.
    int offset;
    /// The bits of its row and its column.
    unsigned place;
};

/// A bit for each tap that lies in the padding.
__device__ __forceinline__ unsigned tapsOutside(const Axis& axis, int output) {
    if (axis.position(output, 0) >= 0 && axis.position(output, axis.taps - 1) < axis.input) return 0;
    unsigned bits = 0;
#pragma unroll 1
    for (int tap = 0; tap < axis.taps; ++tap)
        bits |= isWithin(axis.position(output, tap), axis.input) ? 0 : 1U << tap;
    return bits;
}

template <class T, int Filters, int Outputs>
__device__ __forceinline__ void gatheringConv(const GatheringPlan& plan, const Operands& operands,
                                              int64_t block) {
    const ConvProblem& conv = plan.conv;
    auto piece = static_cast<int>(block);
    const int tileFilter = take(piece, plan.filterTiles) * Filters;
    const int group = take(piece, plan.groups);
    const int firstFilter = group * plan.groupFilters + tileFilter;
    const int filters = min(Filters, plan.groupFilters - tileFilter);

    extern __shared__ Pack<float> shared[];
    struct alignas(Filters == 1 ? sizeof(T) : packBytes) Weights {
        T at[Filters];
    };
    auto* const terms = reinterpret_cast<Term*>(shared);
    auto* const weights = reinterpret_cast<Weights*>(terms + roundUp(plan.terms, 2));
    for (int term = threadIdx.x; term < plan.terms; term += gatheringThreads) {
        const T* const source = operands.in<T>(1) + int64_t{firstFilter} * plan.terms + term;
#pragma unroll
        for (int filter = 0; filter < Filters; ++filter)
            startCopy(&weights[term].at[filter], source + filter * plan.terms, filter < filters);
        int channel = term;
        const int across = take(channel, plan.tapsAcross);
        const int down = take(channel, plan.tapsDown);
        terms[term] = {channel * static_cast<int>(plan.inputArea) + down * conv.y.dilation * conv.x.input +
                           across * conv.x.dilation,
                       1U << down << mostGatheredTaps | 1U << across};
    }
    closeBatch();

    const T* corners[Outputs];
    T* targets[Outputs];
    unsigned outside[Outputs];
#pragma unroll
    for (int i = 0; i < Outputs; ++i) {
        const int position = (piece * Outputs + i) * gatheringThreads + threadIdx.x;
        int image = min(position, plan.positions - 1);
        const int x = take(image, plan.columns);
        const int y = take(image, plan.rows);
        corners[i] = operands.in<T>(0) +
                     (int64_t{image} * conv.channels + group * plan.groupChannels) * plan.inputArea +
                     int64_t{conv.y.position(y, 0)} * conv.x.input + conv.x.position(x, 0);
        outside[i] = tapsOutside(conv.y, y) << mostGatheredTaps | tapsOutside(conv.x, x);
        targets[i] = position >= plan.positions
                         ? nullptr
                         : operands.out<T>() +
                               (int64_t{image} * conv.filters + firstFilter) * plan.outputArea +
                               y * conv.x.output + x;
    }

    Pack<T, quad> packs[Filters * Outputs / quad];
    const auto sum = [&](int filter, int i) -> T& {
        return packs[(filter * Outputs + i) / quad].at[(filter * Outputs + i) % quad];
    };
#pragma unroll
    for (int filter = 0; filter < Filters; ++filter) {
        const bool hasBias = operands.inputs[2] != nullptr && filter < filters;
        const T bias =
            hasBias ? __ldg(operands.in<T>(2) + (firstFilter + filter) * conv.epilogue.biasRowStride) : T(0);
#pragma unroll
        for (int i = 0; i < Outputs; ++i) sum(filter, i) = bias;
    }
    awaitBatches();

#pragma unroll 5
    for (int index = 0; index < plan.terms; ++index) {
        const Term term = terms[index];
        const Weights factors = weights[index];
#pragma unroll
        for (int i = 0; i < Outputs; ++i) {
            const T input = (outside[i] & term.place) == 0 ? __ldg(stepped(corners[i], term.offset)) : T(0);
#pragma unroll
            for (int filter = 0; filter < Filters; ++filter) sum(filter, i) += factors.at[filter] * input;
        }
    }

    Finisher<T>{conv.epilogue}(packs);
#pragma unroll
    for (int i = 0; i < Outputs; ++i) {
        if (targets[i] == nullptr) break;
#pragma unroll
        for (int filter = 0; filter < Filters; ++filter, targets[i] += plan.outputArea) {
            if (filter < filters) *targets[i] = sum(filter, i);
        }
    }
}

#define CONVSCOPE_DEFINE(T, type, filters, outputs)                                              \
    CONVSCOPE_KERNEL(gathering##filters##x##outputs##_##type, (gatheringThreads), GatheringPlan, \
                     gatheringConv<T, filters, outputs>)
CONVSCOPE_GATHERING_KERNELS(CONVSCOPE_DEFINE)

} // namespace convscope::cuda
