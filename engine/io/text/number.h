#pragma once

#include <QStringView>
#include <optional>

namespace convscope::io {

/// "-1.5e3", "0.1f", "1/9", "50%", "nan", "np.inf", "True". The same in every locale.
std::optional<double> parseNumber(QStringView text);

/// The same with `decimalMark` ('.' or ','), and with thousands grouped by the other mark, spaces or
/// apostrophes.
std::optional<double> parseLocalNumber(QStringView text, QChar decimalMark);

/// Whether `text` starts as a number does.
bool startsLikeNumber(QStringView text);

} // namespace convscope::io
