#include "engine/core/text.h"
#include "ui/view/map_canvas.h"
#include "ui/view/numbers.h"
#include "ui/view/theme.h"

namespace convscope {
namespace {

/// Grown about its centre until it can be seen.
QRectF visibleRect(const QRectF& rect) {
    constexpr double smallest = 7;
    QRectF grown(QPointF(), rect.size().expandedTo({smallest, smallest}));
    grown.moveCenter(rect.center());
    return grown;
}

void paintBadge(QPainter& painter, QPoint corner, const QString& text, const QColor& ink) {
    const QRect box(corner, painter.fontMetrics().size(0, text) + QSize(7, 1));
    painter.fillRect(box, QColor(0, 0, 0, 150));
    painter.setPen(ink);
    painter.drawText(box, Qt::AlignCenter, text);
}

} // namespace

void MapCanvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().panel);
    if (!hasMaps()) {
        painter.setPen(theme().muted);
        painter.drawText(rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, message_);
        return;
    }
    bool complete = paintSlot(painter, underlay_, "underlay");
    painter.setOpacity(underlay_.wanted ? 0.6 : 1);
    complete &= paintSlot(painter, main_, "main");
    painter.setOpacity(1);
    complete &= paintSlot(painter, wipe_, "wipe");

    painter.setFont(scaledFont(font(), 0.85));
    for (int index = 0; index < std::ssize(tiles_); ++index) paintMarks(painter, index);
    painter.setClipping(false);
    if (dimmed_)
        painter.fillRect(rect(),
                         QColor(theme().panel.red(), theme().panel.green(), theme().panel.blue(), 150));
    if (hasFocus()) painter.fillRect(0, height() - 1, width(), 1, theme().accent);
    if (complete) emit drawnInFull();
}

bool MapCanvas::paintSlot(QPainter& painter, Slot& slot, const QString& topic) {
    if (!slot.wanted) return true;
    const Look& wanted = slot.wanted->look();
    const MapShape& own = wanted.maps->shape;
    const bool isUnderlay = &slot == &underlay_;
    const auto projectionFor = [&](int index) {
        Projection projection = projectionIn(grid_.rectOf(index));
        projection.pixel = {projection.pixel.width() * shape().width / own.width,
                            projection.pixel.height() * shape().height / own.height};
        return projection;
    };
    // Under each map goes the image of the batch that it came from.
    const auto tileFor = [&](int index) {
        return isUnderlay ? tiles_[index] * (own.maps / wanted.maps->channels()) / shape().maps *
                                wanted.maps->channels()
                          : tiles_[index];
    };

    const Projection first = projectionFor(0);
    MapLayer::Need need{{},
                        first.pixelsIn(grid_.rectOf(0)) & own.bounds(),
                        1 / (std::min(first.pixel.width(), first.pixel.height()) * devicePixelRatioF()),
                        moving_.isActive()};
    for (int index = 0; index < std::ssize(tiles_); ++index) {
        if (need.tiles.empty() || need.tiles.back() != tileFor(index)) need.tiles.push_back(tileFor(index));
    }
    const bool satisfied = slot.wanted->satisfies(need);
    if (satisfied) slot.complete = slot.wanted;
    // A large fetch takes the cores that the next frame needs, so it waits until the view comes to rest.
    const bool waits =
        need.moving && std::ssize(need.tiles) * need.region.width() * need.region.height() > 2'500'000;
    if (!satisfied && !waits && std::exchange(slot.requested, need.region) != need.region) {
        viewer_.request(
            this, topic, Worker::Urgency::Now,
            [wanted, need](Progress&) { return MapLayer::fetch(wanted, need); },
            [this, &slot, layer = slot.wanted](const MapLayer::Patches& patches) {
                layer->setDetail(patches);
                if (slot.wanted) slot.complete = layer;
                slot.requested = {};
                update();
            });
    }
    const bool keepsOld = slot.complete && slot.complete->look().maps->shape == own &&
                          slot.complete->look().rgb == wanted.rgb && slot.complete->satisfies(need);
    MapLayer& layer = keepsOld ? *slot.complete : *slot.wanted;
    layer.prepare(need, first.pixel * devicePixelRatioF());

    for (int index = 0; index < std::ssize(tiles_); ++index) {
        const Projection projection = projectionFor(index);
        QRectF clip = grid_.rectOf(index);
        if (&slot == &wipe_) clip.setLeft(dividerIn(grid_.rectOf(index)));
        painter.setClipRect((clip & projection.toWidget(own.bounds())).toRect());
        layer.paint(painter, tileFor(index), projection, need);
    }
    return satisfied;
}

void MapCanvas::paintMarks(QPainter& painter, int index) const {
    const QRect tile = grid_.rectOf(index);
    const Projection projection = projectionIn(tile);
    const int64_t map = tiles_[index];
    const bool roomy = tile.width() >= 3 * em(this) && tile.height() >= 2 * em(this);
    const bool several = shape().maps > look().mapsInTile();
    const bool current = view_.cursor().map - view_.cursor().map % look().mapsInTile() == map;
    painter.setClipRect(tile);

    if (window_) {
        paintWindow(painter, projection, map / look().maps->channels() == window_->image);
    } else if (isLinked() && (current || roomy)) {
        const QRectF cursor = visibleRect(projection.toWidget(QRect(view_.cursor().pixel, QSize(1, 1))));
        paintMarker(painter, cursor, current ? cursorColour : QColor(255, 255, 255, 150),
                    current && view_.isPinned() ? 2 : 1);
        if (current && tiles_.size() > 1)
            paintMarker(painter, QRectF(tile).adjusted(0.5, 0.5, -0.5, -0.5), cursorColour, 1);
    }
    if (wipe_.wanted)
        paintMarker(painter, QRectF(dividerIn(tile), tile.top() - 4, 0, tile.height() + 8), Qt::white, 2);

    const ValueRange& range = look().maps->each[map];
    const bool dead = range.isDead() && several && !look().rgb;
    QStringList words;
    const int64_t channels = look().maps->channels();
    const bool batchOfSeveral = shape().maps > channels && channels > look().mapsInTile();
    if (several)
        words << (batchOfSeveral ? fill("%1, %2", map / channels, map % channels)
                                 : toText(map / look().mapsInTile()));
    if (dead) words << tr("dead");
    if (range.hasNonFinite) words << tr("NaN or ∞");
    const QColor ink = dead || range.hasNonFinite ? QColor(255, 150, 140) : QColor(Qt::white);
    if (roomy && !words.isEmpty()) {
        paintBadge(painter, tile.topLeft() + QPoint(2, 2), words.join(u' '), ink);
    } else if (dead) {
        painter.setPen(ink);
        painter.drawLine(tile.bottomLeft(), tile.topRight());
    }
}

void MapCanvas::paintWindow(QPainter& painter, const Projection& projection, bool isRead) const {
    const QRect inside = projection.toWidget(shape().bounds()).toRect();
    const QRect padded = projection.toWidget(shape().bounds().marginsAdded(window_->padding)).toRect();
    for (const QRect& strip : (QRegion(padded) - inside) & painter.clipRegion())
        painter.fillRect(strip, QBrush(theme().grey, Qt::BDiagPattern));
    const QRect& field = window_->field;
    if (field.isEmpty() || !isRead) return;

    const QSize spacing = window_->spacing;
    const bool showsTaps = spacing != QSize(1, 1) && projection.pixel.width() >= 5 &&
                           field.width() / spacing.width() < 40 && field.height() / spacing.height() < 40;
    paintMarker(painter, visibleRect(projection.toWidget(field)), cursorColour, showsTaps ? 1 : 2);
    for (int y = field.top(); showsTaps && y <= field.bottom(); y += spacing.height()) {
        for (int x = field.left(); x <= field.right(); x += spacing.width())
            paintMarker(painter, projection.toWidget(QRect(x, y, 1, 1)), cursorColour);
    }
}

} // namespace convscope
