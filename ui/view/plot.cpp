#include "ui/view/plot.h"

#include <cmath>

#include "engine/core/text.h"
#include "ui/view/theme.h"

namespace convscope {
namespace {

QRectF boundsOf(const Chart& chart) {
    QPolygonF all;
    for (const Chart::Box& box : chart.boxes) all << box.area.topLeft() << box.area.bottomRight();
    for (const Chart::Curve& curve : chart.curves) all << curve.points;
    for (const Chart::Mark& mark : chart.marks) all << mark.at;
    all.removeIf([](QPointF point) { return !std::isfinite(point.x() + point.y()); });
    QRectF bounds = all.boundingRect();
    if (!(bounds.width() > 0)) bounds.adjust(-0.5, 0, 0.5, 0);
    if (!(bounds.height() > 0)) bounds.adjust(0, -0.5, 0, 0.5);
    return bounds;
}

/// Round numbers, about `count` of them.
std::vector<double> ticksBetween(double low, double high, double count) {
    const double rough = (high - low) / std::max(count, 3.0);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    std::vector<double> ticks;
    for (int index = 0; index < 40; ++index) {
        const double tick = (std::ceil(low / step) + index) * step;
        if (tick <= high + step * 1e-6) ticks.push_back(tick + 0.0);
    }
    return ticks;
}

void paintLegend(QPainter& painter, const Chart& chart, QRectF& area) {
    const double line = painter.fontMetrics().height();
    double x = area.left();
    for (const auto& [name, color] : chart.legend) {
        painter.fillRect(QRectF(x, area.top() + line / 4, line / 2, line / 2), color);
        painter.setPen(theme().muted);
        painter.drawText(QRectF(x + 0.8 * line, area.top(), area.width(), line), Qt::AlignVCenter, name);
        x += painter.fontMetrics().horizontalAdvance(name) + 1.8 * line;
    }
    if (!chart.legend.empty()) area.setTop(area.top() + line);
}

} // namespace

void Chart::paint(QPainter& painter, QRectF area) const {
    if (boxes.empty() && curves.empty() && marks.empty()) return;
    const QRectF shown = range.isNull() ? boundsOf(*this) : range;
    const QFontMetrics metrics = painter.fontMetrics();
    const double line = metrics.height();

    std::vector<std::pair<double, QString>> yLabels;
    for (qsizetype row = 0; row < rows.size(); ++row) yLabels.emplace_back(-row, rows[row]);
    for (const double tick : rows.isEmpty()
                                 ? ticksBetween(shown.top(), shown.bottom(), area.height() / line / 2.5)
                                 : std::vector<double>()) {
        yLabels.emplace_back(tick, yText ? yText(tick) : toText(tick, 4));
    }
    double labelWidth = 0;
    for (const auto& label : yLabels)
        labelWidth = std::max<double>(labelWidth, metrics.horizontalAdvance(label.second));
    area.setLeft(area.left() + labelWidth + 6);
    paintLegend(painter, *this, area);
    area.adjust(0, line / 2, -line, -line - 2);
    const auto place = [&](QPointF point) {
        constexpr double farOff = 1e5; // a pole of tan must not overflow the rasteriser
        return QPointF(area.left() + (point.x() - shown.left()) / shown.width() * area.width(),
                       std::clamp(area.bottom() - (point.y() - shown.top()) / shown.height() * area.height(),
                                  -farOff, farOff));
    };

    for (const double tick : ticksBetween(shown.left(), shown.right(), area.width() / line / 5)) {
        const double x = place({tick, 0}).x();
        painter.fillRect(QRectF(x, area.top(), 1, area.height()), theme().border);
        painter.setPen(theme().muted);
        painter.drawText(QRectF(x - 4 * line, area.bottom() + 2, 8 * line, line), Qt::AlignCenter,
                         xText ? xText(tick) : toText(tick, 4));
    }
    for (const auto& [value, text] : yLabels) {
        const double y = place({0, value}).y();
        if (rows.isEmpty()) painter.fillRect(QRectF(area.left(), y, area.width(), 1), theme().border);
        painter.setPen(rows.isEmpty() ? theme().muted : theme().text);
        painter.drawText(QRectF(area.left() - labelWidth - 7, y - line, labelWidth + 1, 2 * line),
                         Qt::AlignRight | Qt::AlignVCenter, text);
    }

    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setClipRect(area.adjusted(-4, -4, line, 4), Qt::IntersectClip);
    for (const Box& box : boxes) {
        QRectF drawn = QRectF(place(box.area.topLeft()), place(box.area.bottomRight())).normalized();
        drawn.setWidth(std::max(drawn.width(), 1.5));
        painter.fillRect(drawn & area, box.color);
    }
    for (const Curve& curve : curves) {
        painter.setPen(QPen(curve.color, curve.width, Qt::SolidLine, Qt::RoundCap));
        for (qsizetype at = 1; at < curve.points.size(); ++at) {
            if (std::isfinite(curve.points[at - 1].y() + curve.points[at].y()))
                painter.drawLine(place(curve.points[at - 1]), place(curve.points[at]));
        }
    }
    for (const Mark& mark : marks) {
        if (!std::isfinite(mark.at.x() + mark.at.y())) continue;
        painter.setPen(Qt::NoPen);
        painter.setBrush(mark.color);
        if (mark.color.isValid()) painter.drawEllipse(place(mark.at), 4, 4);
        painter.setPen(theme().text);
        painter.drawText(QRectF(place(mark.at) + QPointF(7, -line), QSizeF(area.width(), 2 * line)),
                         Qt::AlignVCenter, mark.text);
    }
    painter.restore();
}

Plot::Plot(const QString& name, QWidget* parent) : QWidget(parent) {
    setAccessibleName(name);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Plot::setChart(Chart chart) {
    chart_ = std::move(chart);
    update();
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(scaledFont(font(), 0.92));
    chart_.paint(painter, rect());
}

} // namespace convscope
