#pragma once

#include <QImage>
#include <QPainter>
#include <map>

#include "ui/view/color_scale.h"

namespace convscope {

/// Maps with the choices that turn them into pictures.
struct Look {
    MapsPtr maps;
    /// Whose range sets the colours, so that panes side by side can be compared. Null for its own.
    MapsPtr scaleFrom;
    Style style;
    /// Three maps make one tile.
    bool rgb = false;
    /// Grey, like a photograph.
    bool picture = false;
    /// The values are levels, such as logarithms, for which zero is nothing special.
    bool levels = false;

    int mapsInTile() const { return rgb ? 3 : 1; }
    const Maps& reference() const {
        return scaleFrom && scaleFrom->shape == maps->shape ? *scaleFrom : *maps;
    }
    ColorScale scaleOf(int64_t map) const;
    bool operator==(const Look&) const = default;
};

/// A pixel for each cell of the tile that starts with map `tile`.
QImage colourCells(const Look& look, const Summary& cells, int64_t tile);

/// Where a map's pixels fall in a widget.
struct Projection {
    QPointF origin;
    QSizeF pixel;

    QRectF toWidget(const QRectF& rect) const {
        return {origin.x() + rect.x() * pixel.width(), origin.y() + rect.y() * pixel.height(),
                rect.width() * pixel.width(), rect.height() * pixel.height()};
    }
    QPointF toMap(QPointF point) const {
        return {(point.x() - origin.x()) / pixel.width(), (point.y() - origin.y()) / pixel.height()};
    }
    QRect pixelsIn(const QRectF& rect) const {
        return QRectF(toMap(rect.topLeft()), toMap(rect.bottomRight())).toAlignedRect();
    }
};

/// Paints one Look at once from what it has: the overview always, and finer cells where they have been
/// fetched.
class MapLayer {
public:
    /// What a view needs. A tile is known by its first map.
    struct Need {
        std::vector<int64_t> tiles;
        QRect region;
        /// Map pixels to a pixel of the screen.
        double density = 1;
        /// During a zoom, speed matters more than the last thin line.
        bool moving = false;
    };
    struct Patch {
        Summary cells;
        QImage image;
        /// The image at the size at which it was last shown, if that is smaller.
        mutable QImage shrunk;
    };
    using Patches = std::map<int64_t, Patch>;

    explicit MapLayer(Look look) : look_(std::move(look)) {}

    const Look& look() const { return look_; }
    bool satisfies(const Need& need) const;
    /// Any thread may call this. It takes in a margin, for panning.
    static Patches fetch(const Look& look, const Need& need);
    void setDetail(Patches patches) { detail_ = std::move(patches); }

    /// Colours the tiles on all cores. It comes before `paint`, with the same need.
    void prepare(const Need& need, QSizeF screenPixelsPerValue);
    void paint(QPainter& painter, int64_t tile, const Projection& projection, const Need& need);

private:
    void paintPatch(QPainter& painter, int64_t tile, const Patch& patch, const Projection& projection,
                    const Need& need) const;

    Look look_;
    Patches overview_;
    Patches detail_;
};

} // namespace convscope
