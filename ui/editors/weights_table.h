#pragma once

#include <QAbstractTableModel>
#include <QTableView>

#include "engine/inspect/explain.h"
#include "ui/view/color_scale.h"

namespace convscope {

/// One channel of one filter. It changes nothing itself: it asks, and is then given the new weights.
class WeightsModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    void setGrid(const Grid& grid, const ColorScale& scale);
    const Grid& grid() const { return grid_; }
    const ColorScale& scale() const { return scale_; }

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : grid_.rows; }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : grid_.columns;
    }
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

signals:
    void edited(int row, int column, double weight);

private:
    Grid grid_;
    ColorScale scale_;
};

/// A grid of weights to type in, to drag up and down on, and to paste into.
class WeightsTable : public QTableView {
    Q_OBJECT

public:
    WeightsTable();

    WeightsModel& weights() const { return *model_; }
    void present(const Grid& grid, const ColorScale& scale);

signals:
    void dragStarted();
    void dragEnded();
    void pasted(const QString& text);

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Drag {
        QModelIndex cell;
        int fromY;
        double fromWeight;
        double perPixel;
        bool started = false;
    };

    void fitCells();

    WeightsModel* model_ = new WeightsModel(this);
    std::optional<Drag> drag_;
};

} // namespace convscope
