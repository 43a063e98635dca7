#pragma once

#include <QRect>
#include <algorithm>
#include <optional>

namespace convscope {

/// Rows and columns for some tiles of one aspect, chosen to make them as large as an area allows.
class TileGrid {
public:
    TileGrid() = default;
    /// If `spread`, the tiles give up their aspect and share out the whole area, as suits a view that is
    /// zoomed in.
    TileGrid(int count, QSizeF aspect, QSize area, bool spread) : count_(count), gap_(count > 100 ? 1 : 3) {
        double best = -1;
        for (int columns = 1; columns <= count; ++columns) {
            const QSizeF room = roomFor(columns, area);
            const double scale = std::min(room.width() / aspect.width(), room.height() / aspect.height());
            if (scale > best) columns_ = columns;
            best = std::max(best, scale);
        }
        const QSizeF room = roomFor(columns_, area);
        const QSizeF size = spread ? room : (aspect * best).expandedTo(room.boundedTo({thinnest, thinnest}));
        tile_ = QSize(static_cast<int>(size.width() + 1e-6), static_cast<int>(size.height() + 1e-6))
                    .expandedTo({1, 1});
        corner_ = {(area.width() - columns_ * (tile_.width() + gap_) + gap_) / 2,
                   (area.height() - rowsFor(columns_) * (tile_.height() + gap_) + gap_) / 2};
    }

    /// A single row of values is stretched to this, or it would vanish.
    static constexpr double thinnest = 36;

    QRect rectOf(int index) const {
        return {corner_ + QPoint(index % columns_ * (tile_.width() + gap_),
                                 index / columns_ * (tile_.height() + gap_)),
                tile_};
    }
    std::optional<int> indexAt(QPoint point) const {
        const int index = (point.y() - corner_.y()) / (tile_.height() + gap_) * columns_ +
                          (point.x() - corner_.x()) / (tile_.width() + gap_);
        return index >= 0 && index < count_ && rectOf(index).contains(point) ? std::optional(index)
                                                                             : std::nullopt;
    }

private:
    int rowsFor(int columns) const { return (count_ + columns - 1) / columns; }
    QSizeF roomFor(int columns, QSize area) const {
        return {1.0 * (area.width() + gap_) / columns - gap_,
                1.0 * (area.height() + gap_) / std::max(rowsFor(columns), 1) - gap_};
    }

    int count_ = 0;
    int gap_ = 0;
    int columns_ = 1;
    QSize tile_{1, 1};
    QPoint corner_;
};

} // namespace convscope
