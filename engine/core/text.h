#pragma once

#include <QString>
#include <concepts>

#include "engine/core/shape.h"

namespace convscope {

inline QString toText(const QString& text) {
    return text;
}
template <std::integral T>
QString toText(T number) {
    return QString::number(number);
}
QString toText(double number, int digits = 6);
/// "1×3×480×640".
QString toText(const Shape& shape);
/// The shortest text that reads back as the same number.
QString exactText(double number);
/// "1.5 GB".
QString bytesText(double bytes);
/// "42.1 µs", "3.20 ms", "1.25 s".
QString durationText(double seconds);

/// Fills %1, %2, ... in one pass, so that a "%2" in a user's file name stays text.
/// An object rather than a function, or a Shape among the values would make the compiler choose std::fill.
inline constexpr auto fill = [](const QString& pattern, const auto&... values) -> QString {
    if constexpr (sizeof...(values) == 0) {
        return pattern;
    } else {
        return pattern.arg(toText(values)...);
    }
};

} // namespace convscope
