#pragma once

#include <QAbstractTableModel>
#include <QTableView>

#include "ui/model/workbench.h"
#include "ui/view/color_scale.h"

namespace convscope {

/// The values of one map about a pixel: a page of a table that may have millions of cells.
class ValuesModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    void setPage(const Summary& cells, DType type, const ColorScale& scale);
    QRect region() const { return cells_.isNull() ? QRect() : cells_.region(); }
    int64_t map() const { return cells_.firstMap(); }

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : region().height();
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : region().width();
    }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Summary cells_;
    DType type_ = DType::F32;
    ColorScale scale_;
};

/// A table of the map at the cursor, which follows the cursor and moves it. Cells copy as spreadsheet text.
class ValuesPanel : public QTableView {
    Q_OBJECT

public:
    explicit ValuesPanel(Workbench& bench);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    void refresh();
    void followCursor();

    Workbench& bench_;
    ValuesModel* model_ = new ValuesModel(this);
    std::weak_ptr<const Maps> shown_;
    bool following_ = false;
};

/// The selected cells as tab-separated rows, which spreadsheets and ConvScope both paste.
QString selectionText(const QTableView& table);

} // namespace convscope
