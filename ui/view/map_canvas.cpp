#include "ui/view/map_canvas.h"

#include <QMouseEvent>

namespace convscope {

MapCanvas::MapCanvas(ViewState& view, Worker& viewer) : view_(view), viewer_(viewer) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setMinimumSize(60, 60);
    setCursor(Qt::CrossCursor);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setAccessibleDescription(tr(
        "Arrow keys move the cursor, Page Up and Page Down change the map, and Enter shows one map alone."));
    moving_.setSingleShot(true);
    connect(&moving_, &QTimer::timeout, this, qOverload<>(&QWidget::update));
    connect(&view, &ViewState::moved, this, [this] { moving_.start(50); });
    connect(&view, &ViewState::moved, this, &MapCanvas::arrange);
    connect(&view, &ViewState::restyled, this, &MapCanvas::arrange);
    connect(&view, &ViewState::cursorMoved, this, qOverload<>(&QWidget::update));
}

const Look& MapCanvas::look() const {
    static const Look none;
    return hasMaps() ? main_.wanted->look() : none;
}

void MapCanvas::assign(Slot& slot, const Look& look) {
    if (slot.wanted ? slot.wanted->look() == look : !look.maps) return;
    slot.wanted = look.maps ? std::make_shared<MapLayer>(look) : nullptr;
    slot.requested = {};
    if (!look.maps) slot.complete = nullptr;
    arrange();
}

void MapCanvas::setLook(const Look& look) {
    assign(main_, look);
}

void MapCanvas::setUnderlay(const Look& look) {
    assign(underlay_, look);
}

void MapCanvas::setWipe(const Look& look) {
    assign(wipe_, look);
}

void MapCanvas::setWindow(const std::optional<Window>& window) {
    if (std::exchange(window_, window) != window) arrange();
}

void MapCanvas::setMessage(const QString& message) {
    if (std::exchange(message_, message) != message) update();
}

void MapCanvas::setDimmed(bool dimmed) {
    if (std::exchange(dimmed_, dimmed) != dimmed) update();
}

void MapCanvas::arrange() {
    update();
    tiles_.clear();
    if (!hasMaps()) return;
    const int step = look().mapsInTile();
    if (const int64_t focus = isLinked() ? view_.focus() : ownFocus_; focus >= 0 && focus < shape().maps) {
        tiles_.push_back(focus / step * step);
    } else {
        for (int64_t map = 0; map < shape().maps; map += step) tiles_.push_back(map);
        if (look().style.sortByResponse && !look().rgb && !window_) {
            std::ranges::stable_sort(
                tiles_, std::greater<>(),
                [&each = look().reference().each](int64_t map) { return each[map].response; });
        }
        const int64_t page =
            isLinked() ? std::min<int64_t>(view_.page(), (std::ssize(tiles_) - 1) / tilesOnPage) : 0;
        tiles_.erase(tiles_.begin(), tiles_.begin() + page * tilesOnPage);
        tiles_.resize(std::min<size_t>(tiles_.size(), tilesOnPage));
    }
    const QSize padded = shape().bounds().marginsAdded(window_ ? window_->padding : QMargins()).size();
    grid_ = TileGrid(static_cast<int>(tiles_.size()), padded, size(), view_.zoom() > 1);
}

Projection MapCanvas::projectionIn(const QRect& tile) const {
    const QRectF whole = shape().bounds().marginsAdded(window_ ? window_->padding : QMargins());
    const double scale =
        view_.zoom() * std::min(tile.width() / whole.width(), tile.height() / whole.height());
    const auto along = [&](double start, double length, double first, double count, double centre) {
        const double pixel = std::max(scale, std::min(length, TileGrid::thinnest) / count);
        const double slack = length - count * pixel;
        // The map is centred if it fits, and otherwise cannot be dragged off the tile.
        const double edge =
            slack >= 0 ? slack / 2 : std::clamp(length / 2 - (centre - first) * pixel, slack, 0.0);
        return std::pair(start + edge - first * pixel, pixel);
    };
    const auto [x, width] =
        along(tile.x(), tile.width(), whole.x(), whole.width(), view_.centre().x() * shape().width);
    const auto [y, height] =
        along(tile.y(), tile.height(), whole.y(), whole.height(), view_.centre().y() * shape().height);
    return {{x, y}, {width, height}};
}

std::optional<QRectF> MapCanvas::rectOf(const Spot& spot) const {
    const auto tile = std::ranges::find(tiles_, spot.map - spot.map % look().mapsInTile());
    if (tile == tiles_.end()) return std::nullopt;
    return projectionIn(grid_.rectOf(static_cast<int>(tile - tiles_.begin())))
        .toWidget(QRect(spot.pixel, QSize(1, 1)));
}

std::optional<Spot> MapCanvas::spotAt(QPoint point) const {
    const std::optional<int> index = hasMaps() ? grid_.indexAt(point) : std::nullopt;
    if (!index) return std::nullopt;
    const QPointF at = projectionIn(grid_.rectOf(*index)).toMap(QPointF(point) + QPointF(0.5, 0.5));
    if (!QRectF(shape().bounds()).contains(at)) return std::nullopt;
    // On other maps than the result's, the cursor goes to the same relative place.
    const QPoint pixel(static_cast<int>(at.x() * view_.shape().width / shape().width),
                       static_cast<int>(at.y() * view_.shape().height / shape().height));
    return Spot{isLinked() ? tiles_[*index] + view_.cursor().map % look().mapsInTile() : view_.cursor().map,
                pixel};
}

void MapCanvas::toggleFocus(int64_t map) {
    if (isLinked()) return view_.setFocus(view_.focus() < 0 ? map : -1);
    ownFocus_ = ownFocus_ < 0 ? map : -1;
    arrange();
}

void MapCanvas::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

void MapCanvas::wheelEvent(QWheelEvent* event) {
    if (!hasMaps()) return;
    // The point under the mouse stays where it is.
    const QRect tile = grid_.rectOf(grid_.indexAt(event->position().toPoint()).value_or(0));
    const Projection projection = projectionIn(tile);
    const QPointF held = projection.toMap(tile.contains(event->position().toPoint()) ? event->position()
                                                                                     : QRectF(tile).center());
    const double before = view_.zoom();
    view_.look(before * std::pow(2, event->angleDelta().y() / 300.0), view_.centre());
    const QPointF centre = held + (projection.toMap(QRectF(tile).center()) - held) * before / view_.zoom();
    view_.look(view_.zoom(), {centre.x() / shape().width, centre.y() / shape().height});
}

void MapCanvas::mousePressEvent(QMouseEvent* event) {
    if (!hasMaps() || event->button() == Qt::RightButton) return;
    const QRect tile = grid_.rectOf(grid_.indexAt(event->pos()).value_or(0));
    drag_ = {event->position(), projectionIn(tile).toMap(QRectF(tile).center()), false,
             wipe_.wanted && std::abs(event->position().x() - dividerIn(tile)) < 10};
}

void MapCanvas::mouseMoveEvent(QMouseEvent* event) {
    if (!drag_ || !hasMaps()) {
        if (const std::optional<Spot> spot = spotAt(event->pos())) view_.hover(*spot);
        return;
    }
    const QPointF travel = event->position() - drag_->from;
    drag_->moved |= travel.manhattanLength() > 4;
    const QRect tile = grid_.rectOf(grid_.indexAt(drag_->from.toPoint()).value_or(0));
    if (drag_->onDivider) {
        wipeAt_ = std::clamp((event->position().x() - tile.left()) / tile.width(), 0.02, 0.98);
        update();
    } else if (drag_->moved) {
        const QSizeF pixel = projectionIn(tile).pixel;
        view_.look(view_.zoom(), {(drag_->centre.x() - travel.x() / pixel.width()) / shape().width,
                                  (drag_->centre.y() - travel.y() / pixel.height()) / shape().height});
    }
}

void MapCanvas::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
    if (!drag || drag->moved) return;
    const std::optional<Spot> spot = spotAt(event->pos());
    if (spot && !(view_.isPinned() && *spot == view_.cursor())) {
        view_.pin(*spot);
    } else {
        view_.unpin();
    }
}

void MapCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    if (hasMaps()) toggleFocus(tiles_[grid_.indexAt(event->pos()).value_or(0)]);
}

void MapCanvas::keyPressEvent(QKeyEvent* event) {
    if (!hasMaps()) return QWidget::keyPressEvent(event);
    const int far = event->modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1;
    const Spot cursor = view_.cursor();
    switch (event->key()) {
        case Qt::Key_Left: return view_.step(-far, 0);
        case Qt::Key_Right: return view_.step(far, 0);
        case Qt::Key_Up: return view_.step(0, -far);
        case Qt::Key_Down: return view_.step(0, far);
        case Qt::Key_PageUp: return view_.pin({cursor.map - far, cursor.pixel});
        case Qt::Key_PageDown: return view_.pin({cursor.map + far, cursor.pixel});
        case Qt::Key_Return:
        case Qt::Key_Enter: return toggleFocus(isLinked() ? cursor.map : 0);
        case Qt::Key_Escape: return view_.isPinned() ? view_.unpin() : view_.setFocus(-1);
        default: QWidget::keyPressEvent(event);
    }
}

} // namespace convscope
