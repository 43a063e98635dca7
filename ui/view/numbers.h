#pragma once

#include <QPainter>

#include "engine/inspect/explain.h"
#include "kernels/dtype.h"
#include "ui/view/color_scale.h"

// Drawing numbers in coloured cells, for pixels, filters and matrices alike.

namespace convscope {

/// With all the digits that the precision holds.
QString valueText(double value, DType type);

/// With as many digits as fit in `characters`.
QString shortText(double value, int characters);

/// Writes the values one above the other, as large as fits, or nothing if the cell is too small to read.
void paintNumbers(QPainter& painter, const QRectF& cell, std::span<const double> values, QRgb background);

/// Cells of size `cell` from `corner` on, with their numbers where they fit.
void paintGrid(QPainter& painter, QPointF corner, QSizeF cell, const Grid& grid, const ColorScale& scale);

inline constexpr QColor cursorColour{255, 214, 64};

/// A frame that shows on any background.
void paintMarker(QPainter& painter, const QRectF& rect, const QColor& color, double width = 2);

} // namespace convscope
