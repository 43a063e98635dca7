#include "ui/network/overview_area.h"

#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "ui/view/theme.h"

namespace convscope {
namespace {

constexpr int cellMargin = 5;

QRect thumbnailRect(const QRect& cell) {
    return cell.adjusted(cellMargin, 2, -cellMargin, -2);
}

/// Draws a bar under each figure, so that the costly layers stand out.
class LayerDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const int column = index.column();
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, theme().field);
            if (column == LayersModel::Name)
                painter->fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())),
                                  theme().accent);
        }
        if (column == LayersModel::Thumbnail)
            return painter->drawImage(thumbnailRect(option.rect),
                                      index.data(Qt::DecorationRole).value<QImage>());

        const QRect cell =
            option.rect.adjusted(cellMargin + (column == LayersModel::Name ? 3 : 0), 0, -cellMargin, 0);
        const QVariant share = index.data(LayersModel::shareRole);
        if (share.isValid()) {
            const double length = std::max(share.toDouble() * cell.width(), 1.0);
            painter->fillRect(QRectF(cell.right() + 1 - length,
                                     cell.center().y() + option.fontMetrics.height() / 2.0 + 2, length, 3),
                              column >= LayersModel::FirstTime ? theme().blue : theme().grey);
        }
        painter->setPen(share.isValid() || column == LayersModel::Name ? theme().text : theme().muted);
        painter->drawText(
            cell, Qt::AlignVCenter | (column < LayersModel::Parameters ? Qt::AlignLeft : Qt::AlignRight),
            option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, cell.width()));
    }
};

} // namespace

OverviewArea::OverviewArea(Workbench& bench)
    : bench_(bench),
      layers_(new LayersModel(bench, this)),
      refresher_(new Refresher(this, [this] { refresh(); })) {
    table_->setModel(layers_);
    table_->setItemDelegate(new LayerDelegate(this));
    table_->setAccessibleName(tr("Layers"));
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->setShowGrid(false);
    table_->setCornerWidget(new QWidget);
    table_->setTabKeyNavigation(false);
    table_->verticalHeader()->hide();
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table_->horizontalHeader()->setHighlightSections(false);
    summary_->setObjectName("totals");

    QVBoxLayout* layout = cardLayout(this);
    QHBoxLayout* top =
        row({headingLabel(tr("Overview")), summary_,
             toolButton(tr("Show the maps"), tr("Show the selected step's maps. A double click does too."),
                        [this] { emit mapsWanted(); })},
            12);
    top->setStretch(1, 1);
    layout->addLayout(top);
    layout->addWidget(table_, 1);

    refresher_->follow(bench.document, &Document::changed);
    refresher_->follow(bench.backends, &Backends::changed);
    refresher_->follow(bench.view, &ViewState::restyled);
    connect(layers_, &LayersModel::headerDataChanged, this, [this] {
        summary_->setText(layers_->summary());
        summary_->setToolTip(tipText(layers_->summary()));
    });
    connect(table_->verticalScrollBar(), &QScrollBar::valueChanged, this, &OverviewArea::followScrolling);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) { bench_.document.select(current.row()); });
    connect(table_, &QTableView::activated, this, &OverviewArea::mapsWanted);
}

void OverviewArea::refresh() {
    layers_->refresh();
    const int unit = em(this);
    table_->verticalHeader()->setDefaultSectionSize(9 * unit / 4);
    int rest = width() - 2 * unit;
    for (int column = LayersModel::Thumbnail; column < layers_->columnCount(); ++column) {
        const int halves = column == LayersModel::Thumbnail ? 19
                           : column == LayersModel::Size    ? 14
                           : column == LayersModel::Flops   ? 8
                                                            : 10;
        table_->setColumnWidth(column, halves * unit / 2 + (column == LayersModel::Parameters ? 4 : 0));
        rest -= table_->columnWidth(column);
    }
    table_->setColumnWidth(LayersModel::Name, std::clamp(rest, 9 * unit, 30 * unit));
    if (table_->currentIndex().row() != bench_.document.selected())
        table_->setCurrentIndex(layers_->index(bench_.document.selected(), 0));
    followScrolling();
}

void OverviewArea::followScrolling() {
    const int rowHeight = table_->verticalHeader()->defaultSectionSize();
    const int first = table_->rowAt(0);
    const QRect cell(0, 0, table_->columnWidth(LayersModel::Thumbnail), rowHeight);
    layers_->showRows(first, first + height() / rowHeight + 1,
                      thumbnailRect(cell).size() * devicePixelRatioF());
}

void OverviewArea::hideEvent(QHideEvent* /*event*/) {
    layers_->stopWork();
}

void OverviewArea::showEvent(QShowEvent* /*event*/) {
    refresher_->request();
}

void OverviewArea::resizeEvent(QResizeEvent* /*event*/) {
    refresher_->request();
}

} // namespace convscope
