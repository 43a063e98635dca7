#pragma once

#include <QWidget>

#include "engine/ops/filter_bank.h"
#include "ui/model/view_state.h"
#include "ui/view/tile_grid.h"

namespace convscope {

/// A bank's filters as tiles: in RGB where they have three channels that differ, and otherwise one channel of
/// each.
class FilterGallery : public QWidget {
    Q_OBJECT

public:
    FilterGallery();

    void present(const FilterBank& bank, int filter, int channel, const Style& style);
    QRect rectOf(int filter) const { return grid().rectOf(filter - first_); }

signals:
    void chosen(int filter);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    TileGrid grid() const { return {static_cast<int>(tiles_.size()), tiles_[0].size(), size(), false}; }

    std::vector<QImage> tiles_;
    int first_ = 0;
    int current_ = 0;
    int count_ = 0;
};

} // namespace convscope
