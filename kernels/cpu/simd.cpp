// Highway compiles this file, and the .inc files in it, once for each instruction set.

#include "kernels/cpu/simd.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "kernels/cpu/pair_points.h"
#include "kernels/scalar_math.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/cache_control.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#ifdef __GNUC__
#define CONVSCOPE_UNROLL _Pragma("GCC unroll 16")
#else
#define CONVSCOPE_UNROLL
#endif

HWY_BEFORE_NAMESPACE();
namespace convscope::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag<T>()));
constexpr int registers = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 16 : 32;

// clang-format off
#include "kernels/formulas.inc"
#include "kernels/cpu/simd_math.inc"
#include "kernels/cpu/simd_products.inc"
#include "kernels/cpu/simd_rows.inc"
#include "kernels/cpu/simd_channels.inc"
#include "kernels/cpu/simd_winograd.inc"
#include "kernels/cpu/simd_pairs.inc"
// clang-format on

template <class T>
Simd<T> table() {
    return {hwy::TargetName(HWY_TARGET),
            lanes<T>,
            productRows,
            productVectors * lanes<T>,
            slideRows,
            slideVectors * lanes<T>,
            product<T>,
            slide<T>,
            depthwise<T>,
            finisher<T>,
            combineRow<T>,
            summarizeColumns<T>,
            gather<T>,
            transpose<T>,
            spreadFilters<T>,
            spreadTiles<T>,
            foldTiles<T>,
            spreadPairs<T>,
            joinPairs<T>,
            hwy::FlushStream};
}

void fillTables(Simd<float>* narrow, Simd<double>* wide) {
    *narrow = table<float>();
    *wide = table<double>();
}

} // namespace convscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace convscope::cpu {

HWY_EXPORT(fillTables);

template <class T>
Simd<T> simd() {
    std::pair<Simd<float>, Simd<double>> tables{};
    HWY_DYNAMIC_DISPATCH(fillTables)(&tables.first, &tables.second);
    return std::get<Simd<T>>(tables);
}
template Simd<float> simd();
template Simd<double> simd();

std::vector<std::string> simdTargets() {
    std::vector<std::string> names;
    for (const auto target : hwy::SupportedAndGeneratedTargets()) names.emplace_back(hwy::TargetName(target));
    return names;
}

void useSimdTarget(const std::string& name) {
    hwy::SetSupportedTargetsForTest(0);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
        if (name == hwy::TargetName(target)) hwy::SetSupportedTargetsForTest(target);
    }
}

} // namespace convscope::cpu
#endif
