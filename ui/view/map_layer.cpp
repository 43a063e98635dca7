#include "ui/view/map_layer.h"

#include <QtMath>

#include "kernels/threads.h"
#include "ui/view/numbers.h"

namespace convscope {
namespace {

/// The extreme that stands out more, so that a line one pixel wide survives where a mean would fade it.
template <class T>
T boldest(const Cell<T>& cell) {
    if (!std::isfinite(cell.mean)) return cell.mean;
    const T extremes[] = {cell.low, cell.high}; // by index, since a branch on this would be a coin toss
    return extremes[cell.high - cell.mean >= cell.mean - cell.low ? 1 : 0];
}

/// Coarser cells would look blocky. Much finer ones would let a thin line fade as they are averaged.
bool suits(const Summary& cells, const MapLayer::Need& need) {
    const bool sharp = cells.factor() == 1 || cells.factor() <= 1.3 * need.density;
    return sharp && 2 * cells.factor() >= need.density && cells.region().contains(need.region);
}

/// The painter would skip cells as it shrinks them, and thin lines with them. QImage averages.
/// Returns whether the patch is to be drawn from its shrunk image.
bool shrink(const MapLayer::Patch& patch, QSizeF screenPixelsPerValue, bool moving) {
    if (std::min(screenPixelsPerValue.width(), screenPixelsPerValue.height()) * patch.cells.factor() >= 0.95)
        return false;
    const QSize values = patch.cells.region().size();
    const QSize size =
        QSizeF(values.width() * screenPixelsPerValue.width(), values.height() * screenPixelsPerValue.height())
            .toSize()
            .expandedTo({1, 1})
            .boundedTo(patch.image.size());
    if (patch.shrunk.size() != size && !moving)
        patch.shrunk = patch.image.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    return patch.shrunk.size() == size;
}

} // namespace

QImage colourCells(const Look& look, const Summary& cells, int64_t tile) {
    QImage image(cells.columns(), cells.rows(), QImage::Format_RGB32);
    auto* const pixels = reinterpret_cast<QRgb*>(image.bits());
    const ColorScale scale = look.scaleOf(tile);
    if (!look.rgb) {
        cells.visitCells(tile, [&](auto span) {
            std::ranges::transform(span, pixels, [&](const auto& cell) {
                return scale(look.picture || look.levels ? cell.mean : boldest(cell));
            });
        });
        return image;
    }
    image.fill(Qt::black);
    for (int channel = 0; channel < 3; ++channel) {
        cells.visitCells(tile + channel, [&](auto span) {
            for (size_t at = 0; at < span.size(); ++at) {
                if (std::isfinite(span[at].mean))
                    pixels[at] |= scale.level(span[at].mean) << (16 - 8 * channel);
            }
        });
    }
    for (int channel = 0; channel < 3; ++channel) {
        if (!look.maps->each[tile + channel].hasNonFinite) continue;
        cells.visitCells(tile + channel, [&](auto span) {
            for (size_t at = 0; at < span.size(); ++at) {
                if (!std::isfinite(span[at].mean)) pixels[at] = scale(span[at].mean);
            }
        });
    }
    return image;
}

ColorScale Look::scaleOf(int64_t map) const {
    const ValueRange& range = style.sharedScale || rgb ? reference().all : reference().each[map];
    if (levels) return ColorScale::forLevels(range, style);
    return picture || rgb ? ColorScale::forPicture(range, style) : ColorScale(range, style);
}

bool MapLayer::satisfies(const Need& need) const {
    return need.region.isEmpty() || suits(look_.maps->overview, need) ||
           std::ranges::all_of(need.tiles, [&](int64_t tile) {
               return detail_.contains(tile) && suits(detail_.at(tile).cells, need);
           });
}

MapLayer::Patches MapLayer::fetch(const Look& look, const Need& need) {
    const int margin = std::max(need.region.width(), need.region.height()) / 6 + 2;
    const QRect region = need.region.adjusted(-margin, -margin, margin, margin);
    // A little finer than the screen, so that scaling smooths the cells without losing any.
    const int factor = std::max(qRound(need.density / 1.5), qCeil(need.density / 2));
    std::vector<int64_t> tiles = need.tiles;
    std::ranges::sort(tiles);
    Patches patches;
    for (auto first = tiles.begin(); first != tiles.end();) {
        // Neighbouring maps share one pass and one transfer.
        auto end = std::adjacent_find(first, tiles.end(),
                                      [&](int64_t a, int64_t b) { return b != a + look.mapsInTile(); });
        if (end != tiles.end()) ++end;
        const Summary cells(look.maps->tensor, *first, static_cast<int>(end - first) * look.mapsInTile(),
                            region, factor);
        for (; first != end; ++first) patches[*first] = {cells, colourCells(look, cells, *first)};
    }
    return patches;
}

void MapLayer::prepare(const Need& need, QSizeF screenPixelsPerValue) {
    const Summary& overview = look_.maps->overview;
    std::vector<std::pair<int64_t, Patch*>> fresh;
    for (const int64_t tile : need.tiles) {
        const bool detailSuits =
            detail_.contains(tile) && !suits(overview, need) && suits(detail_.at(tile).cells, need);
        if (!detailSuits && !overview_.contains(tile)) fresh.emplace_back(tile, &overview_[tile]);
    }
    forEach(std::ssize(fresh), 1, [&](int64_t at) {
        const auto [tile, patch] = fresh[at];
        *patch = {overview, colourCells(look_, overview, tile)};
        shrink(*patch, screenPixelsPerValue, need.moving);
    });
}

void MapLayer::paint(QPainter& painter, int64_t tile, const Projection& projection, const Need& need) {
    const auto detail = detail_.find(tile);
    const Summary& overview = look_.maps->overview;
    const bool hasDetail = detail != detail_.end() && !suits(overview, need);
    const bool detailSuits = hasDetail && suits(detail->second.cells, need);
    if (!detailSuits) paintPatch(painter, tile, overview_.at(tile), projection, need);
    if (detailSuits || (hasDetail && detail->second.cells.factor() < overview.factor())) {
        paintPatch(painter, tile, detail->second, projection, need);
    }
}

void MapLayer::paintPatch(QPainter& painter, int64_t tile, const Patch& patch, const Projection& projection,
                          const Need& need) const {
    const QRect spanned = patch.cells.region();
    const QRect shown = need.region & spanned;
    if (shown.isEmpty()) return;
    const int factor = patch.cells.factor();
    const auto cellOf = [&](QPoint pixel) {
        return QPoint((pixel.x() - spanned.x()) / factor, (pixel.y() - spanned.y()) / factor);
    };
    const QRect cells(cellOf(shown.topLeft()), cellOf(shown.bottomRight()));
    const auto widgetRectOf = [&](const QRect& some) {
        return projection.toWidget(QRect(spanned.topLeft() + some.topLeft() * factor, some.size() * factor));
    };

    const double side = std::min(projection.pixel.width(), projection.pixel.height());
    const double screenPixels = side * factor * painter.device()->devicePixelRatioF();
    if (shrink(patch, projection.pixel * painter.device()->devicePixelRatioF(), need.moving)) {
        painter.setRenderHint(QPainter::SmoothPixmapTransform, false);
        return painter.drawImage(projection.toWidget(spanned), patch.shrunk);
    }
    if (factor > 1 || side < 20) {
        painter.setRenderHint(QPainter::SmoothPixmapTransform, screenPixels < 1.5);
        painter.drawImage(widgetRectOf(cells), patch.image, cells);
        return;
    }
    for (int y = cells.top(); y <= cells.bottom(); ++y) {
        for (int x = cells.left(); x <= cells.right(); ++x) {
            const QRectF rect = widgetRectOf({x, y, 1, 1}).adjusted(0, 0, -1, -1);
            const QRgb colour = patch.image.pixel(x, y);
            double values[3];
            for (int map = 0; map < look_.mapsInTile(); ++map)
                values[map] = patch.cells.meanAt(tile + map, spanned.y() + y, spanned.x() + x);
            painter.fillRect(rect, QColor(colour));
            paintNumbers(painter, rect, {values, static_cast<size_t>(look_.mapsInTile())}, colour);
        }
    }
}

} // namespace convscope
