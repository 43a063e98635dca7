#pragma once

#include <cmath>

#include "kernels/problem.h"

namespace convscope::scalar {

/// The formulas' primitives from the C library, on the CPU and in CUDA.
template <class T>
struct Math {
    static CONVSCOPE_SHARED T of(double value) { return static_cast<T>(value); }
    static CONVSCOPE_SHARED T select(bool condition, T yes, T no) { return condition ? yes : no; }
    static CONVSCOPE_SHARED T neg(T x) { return -x; }
    static CONVSCOPE_SHARED T abs(T x) { return std::fabs(x); }
    static CONVSCOPE_SHARED T floor(T x) { return std::floor(x); }
    static CONVSCOPE_SHARED T ceil(T x) { return std::ceil(x); }
    static CONVSCOPE_SHARED T round(T x) { return std::rint(x); }
    static CONVSCOPE_SHARED T sqrt(T x) { return std::sqrt(x); }
    static CONVSCOPE_SHARED T exp(T x) { return std::exp(x); }
    static CONVSCOPE_SHARED T log(T x) { return std::log(x); }
    static CONVSCOPE_SHARED T sin(T x) { return std::sin(x); }
    static CONVSCOPE_SHARED T cos(T x) { return std::cos(x); }
    static CONVSCOPE_SHARED T tan(T x) { return std::tan(x); }
    static CONVSCOPE_SHARED T tanh(T x) { return std::tanh(x); }
    static CONVSCOPE_SHARED T erf(T x) { return std::erf(x); }
    static CONVSCOPE_SHARED T erfc(T x) { return std::erfc(x); }
    static CONVSCOPE_SHARED T pow(T x, T y) { return std::pow(x, y); }
    static CONVSCOPE_SHARED T fmod(T x, T y) { return std::fmod(x, y); }
    static CONVSCOPE_SHARED T hypot(T x, T y) { return std::hypot(x, y); }
};

#include "kernels/formulas.inc"

template <Function Last = lastFunction, class T>
CONVSCOPE_SHARED T activate(const Activation& activation, T x) {
    return withFunction<Last>(activation.function, [&](auto function) {
        return formula<decltype(function)::value, Math<T>>(x, T(activation.first), T(activation.second));
    });
}

/// A maximum in which NaN wins.
template <class T>
CONVSCOPE_SHARED T greater(T best, T value) {
    return value > best || value != value ? value : best; // NOLINT(misc-redundant-expression)
}

} // namespace convscope::scalar
