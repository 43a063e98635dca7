#include "ui/view/numbers.h"

#include "engine/core/text.h"
#include "ui/view/map_layer.h"

namespace convscope {

QString valueText(double value, DType type) {
    return std::isnan(value) ? "NaN" : toText(value, type == DType::F32 ? 7 : 15);
}

QString shortText(double value, int characters) {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return value > 0 ? "∞" : "-∞";
    QString text;
    for (int digits = 6; digits > 0; --digits) {
        text = toText(value + 0.0, digits)
                   .replace("e-0", "e-")
                   .replace("e+0", "e")
                   .replace("e+", "e"); // + 0.0 drops the sign of −0
        if (text.size() <= characters) return text;
    }
    const QString exponential = QString::number(value, 'e', 0).replace("e-0", "e-");
    return std::abs(value) < 1 && exponential.size() < text.size() ? exponential : text;
}

void paintNumbers(QPainter& painter, const QRectF& cell, std::span<const double> values, QRgb background) {
    constexpr double smallestFont = 8;
    constexpr double digitWidth = 0.59;
    const QFont usual = painter.font();
    const auto lines = static_cast<double>(values.size());
    const double size =
        std::min({cell.width() / 3.25, cell.height() / lines / 1.35, 1.0 * usual.pixelSize()});
    if (size < smallestFont) return;
    QFont font = usual;
    font.setPixelSize(static_cast<int>(size));
    QStringList text;
    for (const double value : values)
        text << shortText(value, static_cast<int>((cell.width() - 2) / (digitWidth * size)));
    painter.setFont(font);
    painter.setPen(inkOn(background));
    painter.drawText(cell, Qt::AlignCenter, text.join(u'\n'));
    painter.setFont(usual);
}

void paintGrid(QPainter& painter, QPointF corner, QSizeF cell, const Grid& grid, const ColorScale& scale) {
    const Projection projection{corner, cell};
    QRect cells(0, 0, grid.columns, grid.rows);
    if (painter.hasClipping()) cells &= projection.pixelsIn(painter.clipBoundingRect());
    const double gap = std::min(cell.width(), cell.height()) >= 10 ? 1 : 0;
    for (int row = cells.top(); row <= cells.bottom(); ++row) {
        for (int column = cells.left(); column <= cells.right(); ++column) {
            const double value = grid.at(row, column);
            const QRectF rect = projection.toWidget(QRect(column, row, 1, 1)).adjusted(0, 0, -gap, -gap);
            painter.fillRect(rect, QColor(scale(value)));
            paintNumbers(painter, rect, {&value, 1}, scale(value));
        }
    }
}

void paintMarker(QPainter& painter, const QRectF& rect, const QColor& color, double width) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(QColor(0, 0, 0, 170), width + 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(rect);
    painter.setPen(QPen(color, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(rect);
}

} // namespace convscope
