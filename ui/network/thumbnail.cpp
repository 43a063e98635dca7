#include "ui/network/thumbnail.h"

#include <numeric>

namespace convscope {

namespace {

constexpr int gap = 3;

} // namespace

MapsPtr thumbnailMaps(const Tensor& result) {
    return Maps::of(MapShape(result.shape()).area() == 1 ? result.reshaped({result.count()}) : result);
}

QImage thumbnailOf(Look look, QSize size) {
    look.style.sharedScale = false; // on one scale, these would all reach its ends
    const MapShape& shape = look.maps->shape;
    const bool isStripe = shape.width > 8 * shape.height;
    const QSize tile =
        isStripe ? size
                 : QSize(shape.width, shape.height).scaled(size, Qt::KeepAspectRatio).expandedTo({2, 2});

    std::vector<int64_t> tiles(shape.maps / look.mapsInTile());
    std::iota(tiles.begin(), tiles.end(), 0);
    const auto shown =
        tiles.begin() + std::min<int64_t>(std::ssize(tiles), (size.width() + gap) / (tile.width() + gap));
    if (!look.picture && !look.rgb)
        std::ranges::partial_sort(tiles, shown, std::greater(), [&](int64_t map) {
            return look.maps->each[map].usualHigh - look.maps->each[map].usualLow;
        });

    QImage image(size, QImage::Format_ARGB32_Premultiplied);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    QPoint corner(0, (size.height() - tile.height()) / 2);
    for (const int64_t index : std::span(tiles.begin(), shown)) {
        const QImage cells = colourCells(look, look.maps->overview, index * look.mapsInTile());
        const bool shrinks = cells.width() > tile.width();
        painter.drawImage(corner, cells.scaled(tile, Qt::IgnoreAspectRatio,
                                               shrinks ? Qt::SmoothTransformation : Qt::FastTransformation));
        corner.rx() += tile.width() + gap;
    }
    return image;
}

QImage coverOf(const Look& look, QSize size) {
    const MapShape& shape = look.maps->shape;
    const int64_t tiles = shape.maps / look.mapsInTile();
    // A row of whole maps, a little wider than the picture, of which the middle is kept.
    const int across = static_cast<int>(std::min<int64_t>(tiles, 3));
    const QSize row = QSize(shape.width * across, shape.height)
                          .scaled(size, Qt::KeepAspectRatioByExpanding)
                          .boundedTo(size * 8);
    const QImage whole = thumbnailOf(look, row + QSize((across - 1) * gap, 0));
    return whole.copy({QPoint(whole.width() - size.width(), whole.height() - size.height()) / 2, size});
}

} // namespace convscope
