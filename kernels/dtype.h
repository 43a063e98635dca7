#pragma once

#include <cstdint>

namespace convscope {

enum class DType { F32, F64 };

constexpr int64_t sizeOf(DType type) {
    return type == DType::F32 ? 4 : 8;
}

/// Half the gap between 1 and the next number.
constexpr double unitRoundoff(DType type) {
    return type == DType::F32 ? 0x1p-24 : 0x1p-53;
}

constexpr const char* nameOf(DType type) {
    return type == DType::F32 ? "f32" : "f64";
}

/// Calls `generic(T{})` with T as float or double: `withType(type, [&]<class T>(T) { ... })`.
template <class Generic>
decltype(auto) withType(DType type, Generic&& generic) {
    if (type == DType::F32) return generic(float{});
    return generic(double{});
}

} // namespace convscope
