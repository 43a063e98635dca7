#include "ui/panels/matmul_panel.h"

#include <QMouseEvent>

#include "ui/view/map_layer.h"
#include "ui/view/numbers.h"
#include "ui/view/theme.h"
#include "ui/view/widgets.h"

namespace convscope {

namespace {

std::array<const Grid*, 3> gridsOf(const ProductWindow& product) {
    return {&product.left, &product.right, &product.result};
}

} // namespace

MatmulPanel::MatmulPanel(Workbench& bench) : bench_(bench) {
    setMouseTracking(true);
    setAccessibleName(tr("The step as a matrix product"));
    auto* refresher = new Refresher(this, [this] { refresh(); });
    refresher->follow(bench.view, &ViewState::cursorMoved, &ViewState::restyled);
    refresher->follow(bench.results, &Results::derivationChanged);
}

void MatmulPanel::resizeEvent(QResizeEvent* /*event*/) {
    if (isVisible()) refresh();
}

void MatmulPanel::refresh() {
    const std::shared_ptr<const Derivation> derivation = bench_.results.derivation();
    if (!derivation) return;
    constexpr int smallestCell = 4;
    const int down = std::clamp((height() - 3 * em(this)) / smallestCell, 4, 128);
    const int across = std::clamp(width() / 3 / (2 * smallestCell), 4, 128);
    bench_.viewer.request(
        this, {}, Worker::Urgency::Now,
        [=, index = bench_.view.cursor().indexIn(bench_.view.shape())](Progress&) {
            return productWindow(*derivation, index, down, std::min(down, across), across);
        },
        [this, isConv = derivation->as<ConvProblem>() != nullptr](const std::optional<ProductWindow>& found) {
            product_ = found;
            isConv_ = isConv;
            update();
        });
}

QRectF MatmulPanel::cellRect(int matrix, int row, int column) const {
    const double line = em(this);
    const double third = width() / 3.0;
    const Grid& grid = *gridsOf(*product_)[matrix];
    const double across = std::floor(std::clamp((third - 2 * line) / grid.columns, 1.0, 3 * line));
    const double down =
        std::floor(std::clamp((height() - 3 * line) / grid.rows, 1.0, std::max(across, line)));
    return {std::floor((matrix + 0.5) * third - grid.columns * across / 2) + column * across,
            std::floor((height() - grid.rows * down) / 2) + row * down, across, down};
}

QString MatmulPanel::captionOf(int matrix) const {
    const ProductWindow& p = *product_;
    const QStringList names =
        isConv_ ? QStringList{tr("Weights"), tr("im2col"), tr("Sums")} : QStringList{"A", "B", "C"};
    const Shape whole[] = {{p.rows, p.depth}, {p.depth, p.columns}, {p.rows, p.columns}};
    const auto grids = gridsOf(p);
    QString caption = names[matrix] + u' ' + toText(whole[matrix]);
    const auto part = [&](const QString& axis, int64_t first, int count, int64_t total) {
        if (count < total) caption += fill(", %1 %2–%3", axis, first, first + count - 1);
    };
    part(tr("rows"), matrix == 1 ? 0 : p.firstRow, grids[matrix]->rows, whole[matrix][0]);
    part(tr("columns"), matrix == 0 ? 0 : p.firstColumn, grids[matrix]->columns, whole[matrix][1]);
    return caption;
}

void MatmulPanel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(theme().muted);
    if (!product_) {
        painter.drawText(rect(), Qt::AlignCenter,
                         tr("Select a conv or matmul step, or an activation after one."));
        return;
    }
    const ProductWindow& p = *product_;
    const double line = em(this);
    const double third = width() / 3.0;
    const auto grids = gridsOf(p);
    for (int matrix = 0; matrix < 3; ++matrix) {
        const QRectF first = cellRect(matrix, 0, 0);
        paintGrid(painter, first.topLeft(), first.size(), *grids[matrix],
                  ColorScale::spanning(grids[matrix]->values, bench_.view.style()));
        painter.setPen(theme().muted);
        painter.drawText(QRectF(matrix * third, 0.25 * line, third, line), Qt::AlignCenter,
                         fontMetrics().elidedText(captionOf(matrix), Qt::ElideRight, qRound(third)));
        if (matrix > 0)
            painter.drawText(QRectF(matrix * third - line, 0, 2 * line, height()), Qt::AlignCenter,
                             matrix == 1 ? "×" : "=");
    }

    paintMarker(painter, cellRect(0, p.row, 0) | cellRect(0, p.row, p.left.columns - 1), cursorColour, 1);
    paintMarker(painter, cellRect(1, 0, p.column) | cellRect(1, p.right.rows - 1, p.column), cursorColour, 1);
    paintMarker(painter, cellRect(2, p.row, p.column), cursorColour);

    QStringList terms;
    for (int term = 0; term < std::min(p.left.columns, 4); ++term)
        terms << shortText(p.left.at(p.row, term), 6) + " × " + shortText(p.right.at(term, p.column), 6);
    if (p.depth > terms.size()) terms << fill(tr("%1 more"), p.depth - terms.size());
    painter.setPen(theme().text);
    painter.drawText(QRectF(0, height() - 1.3 * line, width(), line), Qt::AlignCenter,
                     fill(tr("Row %1 · column %2  =  %3  =  %4"), p.firstRow + p.row,
                          p.firstColumn + p.column, terms.join("  +  "), p.sum));
}

std::optional<Spot> MatmulPanel::spotAt(QPointF point) const {
    if (!product_) return std::nullopt;
    // A point in A chooses a row, one in B a column, and one in C both.
    const int matrix = std::clamp(static_cast<int>(3 * point.x() / width()), 0, 2);
    const auto grids = gridsOf(*product_);
    const QRectF first = cellRect(matrix, 0, 0);
    const QPointF at = Projection{first.topLeft(), first.size()}.toMap(point);
    if (at.x() < 0 || at.y() < 0 || at.x() >= grids[matrix]->columns || at.y() >= grids[matrix]->rows)
        return std::nullopt;
    const int row = matrix == 1 ? product_->row : static_cast<int>(at.y());
    const int column = matrix == 0 ? product_->column : static_cast<int>(at.x());
    return Spot::at(product_->firstIndex + row * product_->columns + column, bench_.view.shape());
}

void MatmulPanel::mouseMoveEvent(QMouseEvent* event) {
    if (const std::optional<Spot> spot = spotAt(event->position())) bench_.view.hover(*spot);
}

void MatmulPanel::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<Spot> spot = spotAt(event->position())) bench_.view.pin(*spot);
}

} // namespace convscope
