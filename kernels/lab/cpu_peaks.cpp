// Highway compiles this file once for each instruction set.

#include "kernels/lab/cpu_peaks.h"

#include <utility>

#include "kernels/cpu/kernels.h"
#include "kernels/threads.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lab/cpu_peaks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/cache_control.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace convscope::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One chain for each argument. As separate variables, they stay in registers.
template <class Tag, class... Chains>
HWY_INLINE double runChains(Tag tag, double* sink, Chains... chains) {
    constexpr int rounds = 250'000;
    const auto factor = hn::Set(tag, static_cast<hn::TFromD<Tag>>(*sink));
    for (int round = 0; round < rounds; ++round) ((chains = hn::MulAdd(chains, factor, factor)), ...);
    *sink = hn::GetLane(hn::SumOfLanes(tag, (chains + ...)));
    return 2.0 * rounds * sizeof...(chains) * static_cast<double>(hn::Lanes(tag));
}

template <class T, int... Index>
HWY_INLINE double startChains(double* sink, std::integer_sequence<int, Index...> /*chains*/) {
    const hn::ScalableTag<T> tag;
    return runChains(tag, sink, hn::Iota(tag, T{Index + 2})...);
}

double multiplyAddsOnCore(DType type, double* sink) {
    // Enough to fill two units with a latency of six cycles, and few enough for sixteen registers.
    constexpr std::make_integer_sequence<int, 12> chains;
    return type == DType::F32 ? startChains<float>(sink, chains) : startChains<double>(sink, chains);
}

void copyOnCore(const float* source, float* target, int64_t count) {
    const hn::CappedTag<float, 16> tag;
    const auto lanes = static_cast<int64_t>(hn::Lanes(tag));
    for (int64_t at = 0; at < count; at += lanes) hn::Stream(hn::Load(tag, source + at), tag, target + at);
    hwy::FlushStream();
}

double readOnCore(const float* source, int64_t count) {
    const hn::CappedTag<float, 16> tag;
    const auto lanes = static_cast<int64_t>(hn::Lanes(tag));
    // Four places at once keep more loads in flight than one does.
    const int64_t part = count / 4;
    auto sum = hn::Zero(tag);
    for (const float* at = source; at < source + part; at += lanes) {
        sum = sum + ((hn::Load(tag, at) + hn::Load(tag, at + part)) +
                     (hn::Load(tag, at + 2 * part) + hn::Load(tag, at + 3 * part)));
    }
    return hn::GetLane(hn::SumOfLanes(tag, sum));
}

} // namespace convscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace convscope::cpu {
namespace {

constexpr int64_t pieceValues = 1 << 18;

} // namespace

HWY_EXPORT(multiplyAddsOnCore);
HWY_EXPORT(copyOnCore);
HWY_EXPORT(readOnCore);

double multiplyAdds(DType type) {
    const int pieces = 8 * threadCount();
    std::atomic<double> operations = 0;
    forEach(pieces, 1, [&](int64_t /*piece*/) {
        double sink = 0.5;
        operations += HWY_DYNAMIC_DISPATCH(multiplyAddsOnCore)(type, &sink);
    });
    return operations;
}

void streamCopy(const std::byte* source, std::byte* target, int64_t bytes) {
    const int64_t count = bytes / sizeOf(DType::F32);
    forPieces(count, pieceValues, [&](int64_t at, int64_t end, int /*thread*/) {
        HWY_DYNAMIC_DISPATCH(copyOnCore)
        (reinterpret_cast<const float*>(source) + at, reinterpret_cast<float*>(target) + at, end - at);
    });
}

double readAll(const std::byte* source, int64_t bytes) {
    const int64_t count = bytes / sizeOf(DType::F32);
    std::atomic<double> sum = 0;
    forPieces(count, pieceValues, [&](int64_t at, int64_t end, int /*thread*/) {
        sum += HWY_DYNAMIC_DISPATCH(readOnCore)(reinterpret_cast<const float*>(source) + at, end - at);
    });
    return sum;
}

} // namespace convscope::cpu
#endif
