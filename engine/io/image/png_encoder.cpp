#include <QImage>
#include <QImageWriter>
#include <cmath>

#include "engine/core/error.h"
#include "engine/io/file_limits.h"
#include "engine/io/files.h"
#include "engine/io/image/encoders.h"
#include "kernels/threads.h"

namespace convscope::io {
namespace {

/// Tiles of `channels` maps each, side by side with no gaps.
struct PngGrid {
    int64_t tileHeight, tileWidth, channels, tiles, columns;

    int64_t height() const { return (tiles + columns - 1) / columns * tileHeight; }
    int64_t width() const { return columns * tileWidth; }
};

PngGrid pngGridOf(const Shape& tensorShape) {
    const Shape shape = withRank(tensorShape, 3);
    const auto sizes = shape.end() - 3;
    const int64_t images = elementCount({shape.begin(), sizes});
    const int64_t channels = sizes[0] == 3 || (sizes[0] == 4 && images == 1) ? sizes[0] : 1;
    const int64_t tiles = elementCount({images, sizes[0] / channels});
    const auto columns = static_cast<int64_t>(std::ceil(std::sqrt(static_cast<double>(tiles))));
    return {sizes[1], sizes[2], channels, tiles, columns};
}

struct FiniteRange {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    int64_t others = 0;
};

FiniteRange finiteRangeOf(const Tensor& tensor) {
    FiniteRange range;
    for (int64_t index = 0, count = tensor.count(); index < count; ++index) {
        const double value = tensor.at(index);
        if (std::isfinite(value)) {
            range.low = std::min(range.low, value);
            range.high = std::max(range.high, value);
        } else {
            ++range.others;
        }
    }
    return range;
}

QImage paintPngGrid(const Tensor& tensor, const PngGrid& grid, double black, double white) {
    const auto format = grid.channels == 1   ? QImage::Format_Grayscale8
                        : grid.channels == 3 ? QImage::Format_RGB888
                                             : QImage::Format_RGBA8888;
    QImage image(static_cast<int>(grid.width()), static_cast<int>(grid.height()), format);
    if (image.isNull()) throw std::bad_alloc();
    image.fill(0);
    uchar* const bits = image.bits();
    const int64_t lineBytes = image.bytesPerLine();
    const double halfSpan = white / 2 - black / 2; // the whole span may overflow
    const int64_t rows = tensor.count() / grid.tileWidth;
    forEach(rows, 32, [&](int64_t row) {
        const int64_t map = row / grid.tileHeight;
        const int64_t tile = map / grid.channels;
        uchar* target = bits + (tile / grid.columns * grid.tileHeight + row % grid.tileHeight) * lineBytes +
                        tile % grid.columns * grid.tileWidth * grid.channels + map % grid.channels;
        for (int64_t x = 0; x < grid.tileWidth; ++x) {
            const double level = (tensor.at(row * grid.tileWidth + x) / 2 - black / 2) / halfSpan * 255;
            target[x * grid.channels] =
                level > 0 ? static_cast<uchar>(std::lround(std::min(level, 255.0))) : 0;
        }
    });
    return image;
}

} // namespace

void writePng(QIODevice& file, const QImage& image) {
    if (image.isNull()) fail(QObject::tr("The picture is empty."));
    // By way of memory, because libpng prints a failed write and Qt then hides its cause.
    writeAll(file, writtenBytes([&](QIODevice& buffer) {
                 constexpr int fastDeflate = 80; // several times faster than the default, and a little larger
                 QImageWriter writer(&buffer, "png");
                 writer.setQuality(fastDeflate);
                 if (!writer.write(image)) fail("%1.", writer.errorString());
             }));
}

void checkFitsPng(const Shape& shape) {
    constexpr int64_t longestSide = 1'000'000; // libpng's own limit
    const PngGrid grid = pngGridOf(shape);
    if (elementCount(shape) / grid.channels > limit::pixels ||
        std::max(grid.height(), grid.width()) > longestSide) {
        fail(QObject::tr("A %1 tensor is too large for a PNG picture. Write .npy instead."), shape);
    }
}

QString writePng(QIODevice& file, const Tensor& tensor) {
    const PngGrid grid = pngGridOf(tensor.shape());
    const FiniteRange range = finiteRangeOf(tensor);
    // A blur of white may round to just above 1, and that must not change the whole picture's contrast.
    constexpr double rounding = 1e-4;
    double black = 0;
    double white = 1;
    QStringList notes;
    if (range.low < -rounding || range.high > 1 + rounding) {
        const bool constant = range.low == range.high;
        black = constant ? std::min(range.low, 0.0) : range.low;
        white = constant ? std::max(range.high, 0.0) : range.high;
        notes << fill(QObject::tr("Values were rescaled: black is %1 and white is %2."), black, white);
    }
    if (range.others > 0) {
        notes << fill(QObject::tr("Values that are not finite (%1) are black, or white for +inf."),
                      range.others);
    }
    writePng(file, paintPngGrid(tensor, grid, black, white));
    return notes.join(u' ');
}

} // namespace convscope::io
