#include "ui/editors/weights_table.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QStyledItemDelegate>

#include "engine/core/text.h"
#include "engine/ops/settings.h"
#include "ui/panels/values_panel.h"
#include "ui/view/numbers.h"
#include "ui/view/theme.h"

namespace convscope {
namespace {

class WeightDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const auto* model = static_cast<const WeightsModel*>(index.model());
        painter->save();
        painter->setFont(option.font);
        paintGrid(*painter, option.rect.topLeft(), option.rect.size(),
                  {1, 1, {model->grid().at(index.row(), index.column())}}, model->scale());
        if (option.state.testFlag(QStyle::State_Selected))
            paintMarker(*painter, QRectF(option.rect).adjusted(1.5, 1.5, -2.5, -2.5), cursorColour, 1);
        painter->restore();
    }

    /// The cells of a large filter are too small to type in, so the editor overflows them.
    void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                              const QModelIndex& /*index*/) const override {
        const QSize room = editor->parentWidget()->size();
        QRect place(QPoint(),
                    option.rect.size().expandedTo({5 * em(editor), 3 * em(editor) / 2}).boundedTo(room));
        place.moveTo(std::min(option.rect.x(), room.width() - place.width()),
                     std::min(option.rect.y(), room.height() - place.height()));
        editor->setGeometry(place);
    }
};

} // namespace

void WeightsModel::setGrid(const Grid& grid, const ColorScale& scale) {
    const bool resized = grid.rows != grid_.rows || grid.columns != grid_.columns;
    if (resized) beginResetModel();
    grid_ = grid;
    scale_ = scale;
    if (resized) {
        endResetModel();
    } else {
        emit dataChanged(index(0, 0), index(grid.rows - 1, grid.columns - 1));
    }
}

QVariant WeightsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const double weight = grid_.at(index.row(), index.column());
    if (role == Qt::EditRole) return exactText(weight);
    return role == Qt::DisplayRole || role == Qt::ToolTipRole ? toText(weight) : QVariant();
}

bool WeightsModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    const std::optional<double> weight = parseNumber(value.toString().replace(u',', u'.'));
    if (role != Qt::EditRole || !index.isValid() || !weight) return false;
    emit edited(index.row(), index.column(), *weight);
    return true;
}

Qt::ItemFlags WeightsModel::flags(const QModelIndex& index) const {
    return index.isValid() ? QAbstractTableModel::flags(index) | Qt::ItemIsEditable : Qt::NoItemFlags;
}

WeightsTable::WeightsTable() {
    setAccessibleName(tr("Weights"));
    setToolTip(tr("Type a weight, drag one up or down, or paste a matrix"));
    setModel(model_);
    setItemDelegate(new WeightDelegate(this));
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionMode(QAbstractItemView::ContiguousSelection);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    viewport()->setCursor(Qt::SizeVerCursor);
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
        header->hide();
        header->setMinimumSectionSize(1);
    }
}

void WeightsTable::present(const Grid& grid, const ColorScale& scale) {
    model_->setGrid(grid, scale);
    fitCells();
}

void WeightsTable::fitCells() {
    const Grid& grid = model_->grid();
    if (grid.values.empty()) return;
    const int tallest = 11 * em(this);
    const int cell = std::clamp(std::min(width() / grid.columns, tallest / grid.rows), 3, 5 * em(this) / 2);
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) header->setDefaultSectionSize(cell);
    setFixedHeight(std::min(cell * grid.rows, tallest) + (cell * grid.columns > width() ? em(this) : 0));
    setViewportMargins(std::max((width() - cell * grid.columns) / 2, 0), 0, 0, 0);
}

void WeightsTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitCells();
}

void WeightsTable::mousePressEvent(QMouseEvent* event) {
    QTableView::mousePressEvent(event);
    const QModelIndex cell = indexAt(event->pos());
    if (!cell.isValid() || event->button() != Qt::LeftButton || event->modifiers() != Qt::NoModifier) return;
    // A round step, such that about a hundred pixels cover the weights' range.
    const double perPixel = std::pow(10, std::round(std::log10(model_->scale().high() / 50)));
    drag_ = {cell, event->pos().y(), model_->grid().at(cell.row(), cell.column()), perPixel};
}

void WeightsTable::mouseMoveEvent(QMouseEvent* event) {
    if (!drag_) return QTableView::mouseMoveEvent(event);
    const int rise = drag_->fromY - event->pos().y();
    if (!drag_->started && std::abs(rise) < 4) return;
    if (!std::exchange(drag_->started, true)) emit dragStarted();
    model_->setData(drag_->cell,
                    toText((std::round(drag_->fromWeight / drag_->perPixel) + rise) * drag_->perPixel),
                    Qt::EditRole);
}

void WeightsTable::mouseReleaseEvent(QMouseEvent* event) {
    if (const std::optional<Drag> drag = std::exchange(drag_, std::nullopt); drag && drag->started)
        emit dragEnded();
    QTableView::mouseReleaseEvent(event);
}

bool WeightsTable::event(QEvent* event) {
    // While the grid has the focus, these keys are its own rather than the window's.
    if (event->type() == QEvent::ShortcutOverride) {
        const auto* key = static_cast<QKeyEvent*>(event);
        if (key->matches(QKeySequence::Paste) || key->matches(QKeySequence::Copy)) event->accept();
    }
    return QTableView::event(event);
}

void WeightsTable::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) return QApplication::clipboard()->setText(selectionText(*this));
    if (event->matches(QKeySequence::Paste)) return emit pasted(QApplication::clipboard()->text());
    QTableView::keyPressEvent(event);
}

} // namespace convscope
