#include "ui/panels/parts_view.h"

#include <QHelpEvent>
#include <QScrollBar>
#include <QToolTip>

#include "engine/core/text.h"
#include "ui/view/numbers.h"
#include "ui/view/theme.h"

namespace convscope {
namespace {

std::array<const Grid*, 3> gridsOf(const Explanation::Part& part) {
    return {&part.inputs, &part.weights, &part.products};
}

} // namespace

PartsView::PartsView() {
    setFrameShape(QFrame::NoFrame);
    setAccessibleName(tr("Inputs, weights and products"));
    viewport()->setAutoFillBackground(false);
}

void PartsView::setParts(std::vector<Explanation::Part> parts, const Style& style) {
    parts_ = std::move(parts);
    for (size_t grid = 0; grid < scales_.size(); ++grid) {
        std::vector<double> all;
        for (const Explanation::Part& part : parts_)
            all.insert(all.end(), gridsOf(part)[grid]->values.begin(), gridsOf(part)[grid]->values.end());
        scales_[grid] = ColorScale::spanning(all, style);
    }
    arrange();
}

void PartsView::arrange() {
    if (parts_.empty()) return;
    const Grid& shape = parts_[0].inputs;
    const int grids = parts_[0].weights.values.empty() ? 1 : 3;
    const double line = em(this);
    const double byHeight = (height() - 2 * line) / shape.rows;
    const double byWidth =
        ((width() + 1.1 * line) / static_cast<double>(parts_.size()) - (0.7 * grids + 0.4) * line) /
        (grids * shape.columns);
    // All the parts at once if they stay readable, and otherwise as large as the height allows.
    const double readable = 1.7 * line;
    const double least = byHeight < readable && parts_.size() <= 3 ? 4 : readable;
    cell_ = std::floor(std::clamp(std::min(byHeight, std::max(byWidth, least)), 2.0, 3.5 * line));
    gridPitch_ = shape.columns * cell_ + 0.7 * line;
    partPitch_ = std::max(grids * gridPitch_ + 0.4 * line, (grids == 1 ? 4 : 11) * line);
    const auto setRange = [&](QScrollBar* bar, double content, int room) {
        bar->setRange(0, static_cast<int>(std::clamp(content - room, 0.0, 1e9)));
        bar->setPageStep(room);
        bar->setSingleStep(qRound(2 * line));
    };
    setRange(horizontalScrollBar(), static_cast<double>(parts_.size()) * partPitch_ - 1.1 * line, width());
    setRange(verticalScrollBar(), shape.rows * cell_ + 1.2 * line, height());
    viewport()->update();
}

QPointF PartsView::cornerOf(int part, int grid) const {
    return {part * partPitch_ + grid * gridPitch_ - horizontalScrollBar()->value(),
            1.2 * em(this) - verticalScrollBar()->value()};
}

void PartsView::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

void PartsView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.setClipRect(viewport()->rect());
    const double line = em(this);
    for (auto index = static_cast<int>(horizontalScrollBar()->value() / partPitch_);
         index < std::ssize(parts_) && cornerOf(index, 0).x() < viewport()->width(); ++index) {
        const Explanation::Part& part = parts_[index];
        const bool multiplies = !part.weights.values.empty();
        const QSizeF size = QSizeF(part.inputs.columns, part.inputs.rows) * cell_;
        const QRectF title(cornerOf(index, 0) - QPointF(0, 1.2 * line),
                           QSizeF(partPitch_ - 1.1 * line, line));
        painter.setPen(theme().muted);
        painter.drawText(title, Qt::AlignVCenter | Qt::TextDontClip, part.title);
        painter.setPen(theme().text);
        if (multiplies)
            painter.drawText(title, Qt::AlignRight | Qt::AlignVCenter, "Σ " + shortText(part.sum, 8));

        for (int grid = 0; grid < (multiplies ? 3 : 1); ++grid) {
            paintGrid(painter, cornerOf(index, grid), {cell_, cell_}, *gridsOf(part)[grid], scales_[grid]);
            painter.setPen(theme().muted);
            if (grid > 0)
                painter.drawText(
                    QRectF(cornerOf(index, grid) - QPointF(0.7 * line, 0), QSizeF(0.7 * line, size.height())),
                    Qt::AlignCenter, grid == 1 ? "×" : "=");
        }
        for (int at = 0; at < std::ssize(part.padded); ++at) {
            const QPoint place(at % part.inputs.columns, at / part.inputs.columns);
            const QRectF cell(cornerOf(index, 0) + QPointF(place) * cell_, QSizeF(cell_ - 1, cell_ - 1));
            if (part.padded[at]) painter.fillRect(cell, QBrush(QColor(150, 150, 150, 130), Qt::BDiagPattern));
        }
    }
}

bool PartsView::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
    // Where the cells are too small for numbers, pointing at one gives its line of the sum.
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto index = static_cast<int>((help->x() + horizontalScrollBar()->value()) / partPitch_);
    QString text;
    for (int grid = 0; grid < 3 && index < std::ssize(parts_); ++grid) {
        const Explanation::Part& part = parts_[index];
        const QPointF at = (help->pos() - cornerOf(index, grid)) / cell_;
        if (at.x() < 0 || at.y() < 0 || at.x() >= gridsOf(part)[grid]->columns ||
            at.y() >= gridsOf(part)[grid]->rows)
            continue;
        const auto y = static_cast<int>(at.y());
        const auto x = static_cast<int>(at.x());
        text = fill("[%1, %2]  %3", y, x, part.inputs.at(y, x));
        if (!part.weights.values.empty())
            text += fill(" × %1 = %2", part.weights.at(y, x), part.products.at(y, x));
        if (!part.padded.empty() && part.padded[y * part.inputs.columns + x]) text += tr("  (padding)");
    }
    QToolTip::showText(help->globalPos(), text, this);
    return true;
}

} // namespace convscope
