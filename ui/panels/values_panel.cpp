#include "ui/panels/values_panel.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QScopedValueRollback>

#include "ui/view/numbers.h"
#include "ui/view/theme.h"
#include "ui/view/widgets.h"

namespace convscope {

void ValuesModel::setPage(const Summary& cells, DType type, const ColorScale& scale) {
    beginResetModel();
    cells_ = cells;
    type_ = type;
    scale_ = scale;
    endResetModel();
}

QVariant ValuesModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const double value = cells_.meanAt(map(), region().top() + index.row(), region().left() + index.column());
    switch (role) {
        case Qt::DisplayRole: return shortText(value, 9);
        case Qt::EditRole: return toText(value, type_ == DType::F32 ? 9 : 17);
        case Qt::ToolTipRole: return valueText(value, type_);
        case Qt::BackgroundRole: return QColor(scale_(value));
        case Qt::ForegroundRole: return inkOn(scale_(value));
        case Qt::TextAlignmentRole: return static_cast<int>(Qt::AlignCenter);
        default: return {};
    }
}

QVariant ValuesModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole) return {};
    return section + (orientation == Qt::Horizontal ? region().left() : region().top());
}

ValuesPanel::ValuesPanel(Workbench& bench) : bench_(bench) {
    setAccessibleName(tr("Values of the map at the cursor"));
    setModel(model_);
    setTabKeyNavigation(false);
    setSelectionMode(QAbstractItemView::ContiguousSelection);
    auto* refresher = new Refresher(this, [this] { refresh(); });
    refresher->follow(bench.view, &ViewState::cursorMoved, &ViewState::restyled);
    refresher->follow(bench.results, &Results::leadingChanged);
    connect(&bench.view, &ViewState::restyled, this, [this] { shown_.reset(); });
}

void ValuesPanel::refresh() {
    const MapsPtr maps = bench_.results.leading();
    if (!maps || maps->shape != bench_.view.shape()) return;
    horizontalHeader()->setDefaultSectionSize(11 * em(this) / 2);
    verticalHeader()->setDefaultSectionSize(3 * em(this) / 2);
    const Spot cursor = bench_.view.cursor();
    const auto around = [&](int reach) {
        return QRect(cursor.pixel, QSize(1, 1)).adjusted(-reach, -reach, reach, reach) & maps->shape.bounds();
    };
    if (shown_.lock() == maps && model_->map() == cursor.map && model_->region().contains(around(16)))
        return followCursor();
    bench_.viewer.request(
        this, {}, Worker::Urgency::Now,
        [maps, cursor, region = around(128)](Progress&) {
            return Summary(maps->tensor, cursor.map, 1, region, 1);
        },
        [this, maps](const Summary& cells) {
            shown_ = maps;
            const Style& style = bench_.view.style();
            model_->setPage(cells, maps->tensor.type(),
                            ColorScale(style.sharedScale ? maps->all : maps->each[cells.firstMap()], style));
            followCursor();
        });
}

void ValuesPanel::followCursor() {
    const QPoint at = bench_.view.cursor().pixel - model_->region().topLeft();
    const QModelIndex index = model_->index(at.y(), at.x());
    if (index == currentIndex()) return;
    const QScopedValueRollback guard(following_, true);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
    scrollTo(index, QAbstractItemView::PositionAtCenter);
}

void ValuesPanel::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (current.isValid() && !following_)
        bench_.view.pin(
            {model_->map(), model_->region().topLeft() + QPoint(current.column(), current.row())});
}

void ValuesPanel::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) return QApplication::clipboard()->setText(selectionText(*this));
    QTableView::keyPressEvent(event);
}

QString selectionText(const QTableView& table) {
    QModelIndexList cells = table.selectionModel()->selectedIndexes();
    std::sort(cells.begin(), cells.end());
    QString text;
    for (qsizetype at = 0; at < cells.size(); ++at) {
        const bool endsRow = at + 1 == cells.size() || cells[at + 1].row() != cells[at].row();
        text += cells[at].data(Qt::EditRole).toString() + (endsRow ? u'\n' : u'\t');
    }
    return text;
}

} // namespace convscope
