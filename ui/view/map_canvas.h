#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/model/worker.h"
#include "ui/view/map_layer.h"
#include "ui/view/tile_grid.h"

namespace convscope {

/// A grid of maps, every tile of which shows the same part. Canvases that share a ViewState are linked.
class MapCanvas : public QWidget {
    Q_OBJECT

public:
    static constexpr int tilesOnPage = 1024;

    /// What a result's cursor reads of this canvas's maps.
    struct Window {
        QRect field;
        /// From tap to tap.
        QSize spacing{1, 1};
        QMargins padding;
        /// Of a batch.
        int64_t image = 0;

        bool operator==(const Window&) const = default;
    };

    MapCanvas(ViewState& view, Worker& viewer);

    void setLook(const Look& look);
    const Look& look() const;
    /// Shown through the maps. Its first tile is used, stretched to their size.
    void setUnderlay(const Look& look);
    /// Shown to the right of a divider that can be dragged. It must have the same shape.
    void setWipe(const Look& look);
    /// Makes this a canvas of inputs: it shows a window in place of the cursor, and has a focus of its own.
    void setWindow(const std::optional<Window>& window);
    /// Shown where there are no maps.
    void setMessage(const QString& message);
    void setDimmed(bool dimmed);

    bool isMoving() const { return moving_.isActive(); }
    /// Where a value is drawn, if its tile is shown.
    std::optional<QRectF> rectOf(const Spot& spot) const;
    /// The first map of each tile shown, in order.
    const std::vector<int64_t>& tiles() const { return tiles_; }

signals:
    /// After a paint that lacked no detail.
    void drawnInFull();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    using LayerPtr = std::shared_ptr<MapLayer>;
    /// The last layer that was complete stays up until its successor is, so that edits do not flicker.
    struct Slot {
        LayerPtr wanted;
        LayerPtr complete;
        QRect requested;
    };
    struct Drag {
        QPointF from;
        QPointF centre;
        bool moved = false;
        bool onDivider = false;
    };

    bool hasMaps() const { return main_.wanted != nullptr; }
    const MapShape& shape() const { return look().maps->shape; }
    /// Whether the view's cursor, focus and page refer to these maps.
    bool isLinked() const { return !window_ && shape() == view_.shape(); }
    void assign(Slot& slot, const Look& look);
    void arrange();
    Projection projectionIn(const QRect& tile) const;
    std::optional<Spot> spotAt(QPoint point) const;
    void toggleFocus(int64_t map);
    double dividerIn(const QRect& tile) const { return tile.left() + wipeAt_ * tile.width(); }

    bool paintSlot(QPainter& painter, Slot& slot, const QString& topic);
    void paintMarks(QPainter& painter, int index) const;
    void paintWindow(QPainter& painter, const Projection& projection, bool isRead) const;

    ViewState& view_;
    Worker& viewer_;
    Slot main_;
    Slot underlay_;
    Slot wipe_;
    double wipeAt_ = 0.5;
    std::optional<Window> window_;
    int64_t ownFocus_ = -1;
    QString message_;
    bool dimmed_ = false;
    std::vector<int64_t> tiles_;
    TileGrid grid_;
    std::optional<Drag> drag_;
    /// Runs for a moment after each zoom or pan.
    QTimer moving_;
};

} // namespace convscope
