#pragma once

#include <QJsonObject>
#include <QObject>
#include <QPointF>
#include <optional>

#include "engine/inspect/summary.h"

namespace convscope {

/// One value of a stack of maps.
struct Spot {
    int64_t map = 0;
    QPoint pixel;

    int64_t indexIn(const MapShape& shape) const {
        return map * shape.area() + int64_t{pixel.y()} * shape.width + pixel.x();
    }
    static Spot at(int64_t index, const MapShape& shape) {
        return {
            index / shape.area(),
            {static_cast<int>(index % shape.width), static_cast<int>(index / shape.width % shape.height)}};
    }
    bool operator==(const Spot&) const = default;
};

/// How values become colours. None of it changes any data.
struct Style {
    int scheme = 0;
    bool sharedScale = true;
    bool clipOutliers = true;
    bool sortByResponse = false;
    bool overInput = false;
    /// If unset, three channels are shown as RGB while they are still a picture's.
    std::optional<bool> rgb;

    bool operator==(const Style&) const = default;
};

/// What linked panes share: one zoom, one cursor and one style.
class ViewState : public QObject {
    Q_OBJECT

public:
    /// Of the result that the cursor and the focus refer to.
    const MapShape& shape() const { return shape_; }
    /// The cursor keeps its relative place.
    void setShape(const MapShape& shape);

    /// 1 fits the map.
    double zoom() const { return zoom_; }
    /// As fractions of the map's width and height.
    QPointF centre() const { return centre_; }
    void look(double zoom, QPointF centre);
    void zoomBy(double factor);
    /// Pins the cursor there, and zooms in until the numbers show.
    void reveal(const Spot& spot);

    /// The one map that is shown alone, or -1.
    int64_t focus() const { return focus_; }
    void setFocus(int64_t map);
    int page() const { return page_; }
    void setPage(int page);

    const Spot& cursor() const { return cursor_; }
    bool isPinned() const { return pinned_; }
    /// Does nothing while the cursor is pinned.
    void hover(const Spot& spot);
    void pin(const Spot& spot);
    void unpin();
    /// Pins the cursor so many pixels on, and follows it.
    void step(int across, int down);
    /// On to the next pixel in reading order, and from the last to the first.
    void advance();

    const Style& style() const { return style_; }
    void setStyle(const Style& style);

    /// The closer look that is open, as `partWanted` names it.
    QString tab;

    QJsonObject toJson() const;
    void restore(const QJsonObject& json);

signals:
    void moved();
    /// Which maps are shown, or their colours.
    void restyled();
    void cursorMoved();
    /// A lesson asks for a part of the window, such as "explain".
    void partWanted(const QString& name);

private:
    Spot clamped(Spot spot) const;
    QPointF fractionOf(const Spot& spot) const;

    MapShape shape_{Shape{}};
    double zoom_ = 1;
    QPointF centre_{0.5, 0.5};
    int64_t focus_ = -1;
    int page_ = 0;
    Spot cursor_;
    bool pinned_ = false;
    Style style_;
};

} // namespace convscope
