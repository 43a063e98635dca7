#include "ui/view/plot.h"

#include <QHelpEvent>
#include <QToolTip>
#include <cmath>

#include "engine/core/text.h"
#include "ui/view/theme.h"
#include "ui/view/widgets.h"

namespace convscope {
namespace {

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

/// Between two exponents: powers of ten, with 2 and 5 times them if there is room, or fewer if there is not.
std::vector<double> logTicksBetween(double low, double high, double count) {
    const auto step = static_cast<int>(std::ceil((high - low) / std::max(count, 3.0)));
    const bool fine = 3 * (high - low) <= std::max(count, 4.0);
    std::vector<double> ticks;
    for (auto power = static_cast<int>(std::floor(low)); power <= high; ++power) {
        for (const double factor : {1.0, 2.0, 5.0}) {
            const double exponent = power + std::log10(factor);
            if (power % step == 0 && (fine || factor == 1) && exponent >= low && exponent <= high)
                ticks.push_back(factor * std::pow(10.0, power));
        }
    }
    return ticks;
}

bool isFinite(QPointF point) {
    return std::isfinite(point.x() + point.y());
}

/// Where a chart's parts go in an area.
class Layout {
public:
    Layout(const Chart& chart, const QFontMetrics& metrics, QRectF area)
        : chart_(chart), metrics_(metrics), line_(metrics.height()), whole_(area), shown_(bounds()) {
        for (qsizetype row = 0; row < chart.rows.size(); ++row) yLabels_.emplace_back(-row, chart.rows[row]);
        const auto yTicks = chart.logY ? logTicksBetween : ticksBetween;
        for (const double tick : yTicks(shown_.top(), shown_.bottom(), area.height() / line_ / 2.5)) {
            if (chart.rows.isEmpty())
                yLabels_.emplace_back(tick, chart.yText ? chart.yText(tick) : toText(tick, 4));
        }
        for (const auto& label : yLabels_)
            labelWidth_ = std::max<double>(labelWidth_, metrics.horizontalAdvance(label.second));
        area.setLeft(area.left() + labelWidth_ + 6 + (chart.yTitle.isEmpty() ? 0 : 1.3 * line_));
        QPointF next = area.topLeft();
        for (const auto& entry : chart.legend) {
            const double width = metrics.horizontalAdvance(entry.first) + 1.8 * line_;
            if (next.x() > area.left() && next.x() + width - line_ > area.right())
                next = {area.left(), next.y() + line_};
            legend_.push_back(next);
            next.rx() += width;
        }
        if (!chart.legend.empty()) area.setTop(next.y() + line_);
        area_ = area.adjusted(0, line_ / 2, -line_, -(chart.xTitle.isEmpty() ? 1 : 2.1) * line_ - 2);
    }

    QPointF place(QPointF point) const {
        constexpr double farOff = 1e5; // a pole of tan must not overflow the rasteriser
        point = scaled(point);
        return {std::clamp(area_.left() + (point.x() - shown_.left()) / shown_.width() * area_.width(),
                           -farOff, farOff),
                std::clamp(area_.bottom() - (point.y() - shown_.top()) / shown_.height() * area_.height(),
                           -farOff, farOff)};
    }

    void paint(QPainter& painter) const {
        paintLegend(painter);
        paintAxes(painter);
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setClipRect(area_.adjusted(-6, -6, line_, 6), Qt::IntersectClip);
        for (const Chart::Box& box : chart_.boxes) {
            QRectF drawn = QRectF(place(box.area.topLeft()), place(box.area.bottomRight())).normalized();
            drawn.setWidth(std::max(drawn.width(), 1.5));
            painter.fillRect(drawn & area_, box.color);
        }
        paintRules(painter);
        for (const Chart::Curve& curve : chart_.curves) {
            painter.setPen(
                QPen(curve.color, curve.width, curve.dashed ? Qt::DashLine : Qt::SolidLine, Qt::RoundCap));
            for (qsizetype at = 1; at < curve.points.size(); ++at) {
                if (isFinite(scaled(curve.points[at - 1]) + scaled(curve.points[at])))
                    painter.drawLine(place(curve.points[at - 1]), place(curve.points[at]));
            }
        }
        paintMarks(painter);
        painter.restore();
    }

private:
    QPointF scaled(QPointF point) const {
        return {chart_.logX ? std::log10(point.x()) : point.x(),
                chart_.logY ? std::log10(point.y()) : point.y()};
    }

    QRectF bounds() const {
        QPolygonF all;
        for (const Chart::Box& box : chart_.boxes) all << box.area.topLeft() << box.area.bottomRight();
        for (const Chart::Curve& curve : chart_.curves) all << curve.points;
        for (const Chart::Mark& mark : chart_.marks) all << mark.at;
        if (!chart_.range.isNull()) all = QList{chart_.range.topLeft(), chart_.range.bottomRight()};
        for (QPointF& point : all) point = scaled(point);
        all.removeIf([](QPointF point) { return !isFinite(point); });
        QRectF bounds = all.boundingRect();
        if (!(bounds.width() > 0)) bounds.adjust(-0.5, 0, 0.5, 0);
        if (!(bounds.height() > 0)) bounds.adjust(0, -0.5, 0, 0.5);
        return bounds;
    }

    void paintLegend(QPainter& painter) const {
        painter.setPen(theme().muted);
        for (size_t at = 0; at < legend_.size(); ++at) {
            const auto& [name, color] = chart_.legend[at];
            painter.fillRect(QRectF(legend_[at] + QPointF(0, line_ / 4), QSizeF(line_ / 2, line_ / 2)),
                             color);
            painter.drawText(QRectF(legend_[at] + QPointF(0.8 * line_, 0), QSizeF(whole_.width(), line_)),
                             Qt::AlignVCenter, name);
        }
    }

    void paintAxes(QPainter& painter) const {
        const auto xTicks = chart_.logX ? logTicksBetween : ticksBetween;
        painter.setPen(theme().muted);
        for (const double tick : chart_.xTicks.empty()
                                     ? xTicks(shown_.left(), shown_.right(), area_.width() / line_ / 5)
                                     : chart_.xTicks) {
            const double x = place({tick, 1}).x();
            painter.fillRect(QRectF(x, area_.top(), 1, area_.height()), theme().border);
            painter.drawText(QRectF(x - 4 * line_, area_.bottom() + 2, 8 * line_, line_), Qt::AlignCenter,
                             chart_.xText ? chart_.xText(tick) : toText(tick, 4));
        }
        painter.drawText(QRectF(area_.left(), whole_.bottom() - line_, area_.width(), line_), Qt::AlignCenter,
                         chart_.xTitle);
        painter.save();
        painter.translate(whole_.left(), area_.bottom());
        painter.rotate(-90);
        painter.drawText(QRectF(0, 0, area_.height(), line_), Qt::AlignCenter | Qt::TextDontClip,
                         chart_.yTitle);
        painter.restore();
        for (const auto& [value, text] : yLabels_) {
            const double y = place({1, value}).y();
            if (chart_.rows.isEmpty())
                painter.fillRect(QRectF(area_.left(), y, area_.width(), 1), theme().border);
            painter.setPen(chart_.rows.isEmpty() ? theme().muted : theme().text);
            painter.drawText(QRectF(area_.left() - labelWidth_ - 7, y - line_, labelWidth_ + 1, 2 * line_),
                             Qt::AlignRight | Qt::AlignVCenter, text);
        }
    }

    void paintRules(QPainter& painter) const {
        double y = area_.top() + 2;
        for (const Chart::Rule& rule : chart_.rules) {
            const double x = place({rule.x, 1}).x();
            painter.setPen(QPen(theme().text, 1, Qt::DashLine));
            painter.drawLine(QPointF(x, y), QPointF(x, area_.bottom()));
            const double width = metrics_.horizontalAdvance(rule.text) + 10;
            const QRectF label(x + width < area_.right() ? x + 1 : x - width - 1, y, width, line_ + 2);
            painter.fillRect(label, theme().field);
            painter.drawText(label, Qt::AlignCenter, rule.text);
            y += line_ + 5;
        }
    }

    /// Moves each mark's text down until it is clear of the others, and then back up from the lower edge.
    std::vector<QRectF> labelRects() const {
        const bool spreads = chart_.spreadsLabels;
        std::vector<QRectF> rects;
        std::vector<size_t> order;
        for (const Chart::Mark& mark : chart_.marks) {
            if (spreads && !mark.text.isEmpty()) order.push_back(rects.size());
            rects.emplace_back(place(mark.at) + QPointF(spreads ? 1.3 * line_ : 7, -line_ / 2),
                               QSizeF(metrics_.horizontalAdvance(mark.text) + 4, line_));
        }
        std::ranges::stable_sort(order, {}, [&](size_t index) { return rects[index].top(); });
        const auto shareColumn = [&](size_t a, size_t b) {
            return rects[a].left() < rects[b].right() && rects[b].left() < rects[a].right();
        };
        for (auto lower = order.begin(); lower != order.end(); ++lower) {
            for (auto upper = order.begin(); upper != lower; ++upper) {
                if (shareColumn(*upper, *lower))
                    rects[*lower].moveTop(std::max(rects[*lower].top(), rects[*upper].bottom()));
            }
        }
        for (auto upper = order.rbegin(); upper != order.rend(); ++upper) {
            rects[*upper].moveBottom(std::min(rects[*upper].bottom(), area_.bottom()));
            for (auto lower = order.rbegin(); lower != upper; ++lower) {
                if (shareColumn(*upper, *lower))
                    rects[*upper].moveBottom(std::min(rects[*upper].bottom(), rects[*lower].top()));
            }
        }
        return rects;
    }

    void paintMarks(QPainter& painter) const {
        const std::vector<QRectF> labels = labelRects();
        for (size_t at = 0; at < labels.size(); ++at) {
            const Chart::Mark& mark = chart_.marks[at];
            if (!isFinite(scaled(mark.at))) continue;
            if (chart_.spreadsLabels && !mark.text.isEmpty())
                painter.fillRect(labels[at].adjusted(-2, 1, 0, -1), theme().panel);
            painter.setPen(QPen(mark.color, 1));
            if (chart_.spreadsLabels && !mark.text.isEmpty() && mark.color.isValid())
                painter.drawLine(place(mark.at), QPointF(labels[at].left() - 3, labels[at].center().y()));
            painter.setPen(Qt::NoPen);
            painter.setBrush(mark.color);
            if (mark.color.isValid()) painter.drawEllipse(place(mark.at), 4, 4);
            painter.setPen(theme().text);
            painter.drawText(labels[at], Qt::AlignVCenter | Qt::TextDontClip, mark.text);
        }
    }

    const Chart& chart_;
    QFontMetrics metrics_;
    double line_;
    QRectF whole_;
    /// On a log axis, in exponents.
    QRectF shown_;
    QRectF area_;
    std::vector<std::pair<double, QString>> yLabels_;
    double labelWidth_ = 0;
    std::vector<QPointF> legend_;
};

} // namespace

void Chart::paint(QPainter& painter, QRectF area) const {
    // Rows that would run into each other get smaller text. The legend and the axis take the other lines.
    const double room =
        area.height() / (0.85 * static_cast<double>(rows.size()) + 3) / painter.fontMetrics().height();
    if (!rows.isEmpty() && room < 1) painter.setFont(scaledFont(painter.font(), std::max(room, 0.6)));
    if (!isEmpty()) return Layout(*this, painter.fontMetrics(), area).paint(painter);
    painter.setPen(theme().muted);
    painter.drawText(area, Qt::AlignCenter | Qt::TextWordWrap, placeholder);
}

Plot::Plot(const QString& name) {
    setAccessibleName(name);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Plot::setChart(Chart chart) {
    chart_ = std::move(chart);
    update();
}

QFont Plot::chartFont() const {
    return scaledFont(font(), 0.92);
}

QString Plot::tipAt(QPointF point) const {
    if (chart_.isEmpty()) return {};
    const Layout layout(chart_, QFontMetrics(chartFont()), rect());
    QString tip;
    double nearest = em(this);
    for (const Chart::Mark& mark : chart_.marks) {
        const double distance = QLineF(layout.place(mark.at), point).length();
        if (mark.tip.isEmpty() || !(distance < nearest)) continue;
        nearest = distance;
        tip = mark.tip;
    }
    return tip;
}

bool Plot::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !toolTip().isEmpty()) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), tipText(tipAt(help->pos())), this);
    return true;
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(chartFont());
    chart_.paint(painter, rect());
}

} // namespace convscope
