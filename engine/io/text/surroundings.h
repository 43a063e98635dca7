#pragma once

#include "engine/io/text/source.h"

/// The code around a bracketed array. What would change its values is applied or refused, never ignored.
namespace convscope::io {

struct Scale {
    double factor = 1;
    double divisor = 1;

    double appliedTo(double value) const { return value * factor / divisor; }
};

/// Whether calling `function` only wraps its argument: "np.array", "tensor", "np.float32".
bool keepsValues(QStringView function);

/// `before` is all the text before the first bracket: "k = 1/9 * np.array(".
Scale parseArrayPrefix(const TextSource& source, QStringView before);
/// `after` is all the text after the last bracket: ", dtype=float32) / 16;".
Scale parseArraySuffix(const TextSource& source, QStringView after);

/// The shape that C declares before the brace at `start` ("k[3][3] = "), and otherwise `found`.
Shape declaredShape(const TextSource& source, qsizetype start, const Shape& found);

} // namespace convscope::io
