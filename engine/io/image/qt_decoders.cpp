#include <QImage>
#include <QImageReader>

#include "engine/io/file_limits.h"
#include "engine/io/files.h"
#include "engine/io/image/containers.h"
#include "engine/io/image/decoders.h"

namespace convscope::io {
namespace {

bool hasGreyFormat(const QImage& image) {
    return image.format() == QImage::Format_Grayscale8 || image.format() == QImage::Format_Grayscale16;
}

/// A format whose samples a Frame can point at. Only palettes and packed pixels need a copy.
QImage::Format plainFormatFor(const QImage& image) {
    const bool alpha = image.hasAlphaChannel();
    if (hasGreyFormat(image)) return image.format();
    if (image.depth() > 32) return alpha ? QImage::Format_RGBA64 : QImage::Format_RGBX64;
    return alpha ? QImage::Format_ARGB32 : QImage::Format_RGB32;
}

/// Qt 6.4 blackens a PNG's transparent grey, and is not shown the transparent colour of 16-bit RGB.
void mendTransparentColor(QImage& image, const std::vector<int>& color) {
    if (color.size() == 1 && image.format() == QImage::Format_Indexed8 && color[0] < image.colorCount()) {
        const int level = color[0] * 255 / std::max(image.colorCount() - 1, 1);
        image.setColor(color[0], qRgba(level, level, level, 0));
    }
    if (color.size() != 3 || image.depth() != 64) return;
    image.reinterpretAsFormat(QImage::Format_RGBA64);
    for (int row = 0; row < image.height(); ++row) {
        for (QRgba64& pixel : std::span(reinterpret_cast<QRgba64*>(image.scanLine(row)), image.width())) {
            if (pixel.red() == color[0] && pixel.green() == color[1] && pixel.blue() == color[2])
                pixel.setAlpha(0);
        }
    }
}

Frame frameOfImage(QImage decoded, bool storedGrey) {
    const bool grey = storedGrey || hasGreyFormat(decoded) || (decoded.colorCount() > 0 && decoded.allGray());
    decoded.convertTo(plainFormatFor(decoded));
    if (decoded.isNull()) throw std::bad_alloc();
    const auto image = std::make_shared<const QImage>(std::move(decoded));
    const bool deep = image->depth() == 16 || image->depth() == 64;

    // ARGB32 is one word in this machine's byte order, while the deep formats are four words in a row.
    std::vector<int64_t> rgba{0, 2, 4, 6};
    if (image->depth() == 32) {
        rgba = QSysInfo::ByteOrder == QSysInfo::LittleEndian ? std::vector<int64_t>{2, 1, 0, 3}
                                                             : std::vector<int64_t>{1, 2, 3, 0};
    }
    return {.height = image->height(),
            .width = image->width(),
            .type = deep ? StoredType::U16 : StoredType::U8,
            .white = deep ? 65535.0 : 255.0,
            .pixels = {image, reinterpret_cast<const std::byte*>(image->constBits())},
            .rowStride = image->bytesPerLine(),
            .pixelStride = image->depth() / 8,
            .colorOffsets = {rgba.begin(), rgba.begin() + (grey ? 1 : 3)},
            .alphaOffset = image->hasAlphaChannel() ? std::optional(rgba[3]) : std::nullopt};
}

Asset decodeWithQt(const QByteArray& file, const QByteArray& format, const ContainerFacts& facts) {
    [[maybe_unused]] static const bool limitRaised = [] {
        QImageReader::setAllocationLimit(limit::pixels * 8 / 1'000'000);
        return true;
    }();
    if (!QImageReader::supportedImageFormats().contains(format)) {
        fail(QObject::tr("Qt's %1 plugin is missing. Install qt6-image-formats-plugins."), QString(format));
    }
    QByteArray shown = file;
    if (!facts.hiddenPart.isEmpty())
        shown.remove(facts.hiddenPart.data() - file.data(), facts.hiddenPart.size());
    const auto device = openBytes(shown);
    QImageReader reader(device.get(), format);
    reader.setAutoDetectImageFormat(false);
    reader.setAutoTransform(true);
    // The height of a top-down BMP is negative, and that of a damaged file -1.
    const QSize size = reader.size();
    checkPictureSize(std::abs(int64_t{size.height()}), size.width(), facts.bytesPerPixel);
    const int pages = reader.supportsAnimation() ? reader.imageCount() : 1;
    QImage image = reader.read();
    if (image.isNull()) fail(QObject::tr("Its picture data is damaged (%1)."), reader.errorString());

    mendTransparentColor(image, facts.transparentColor);
    Frame frame = frameOfImage(std::move(image), facts.grey);
    frame.turnUpright(facts.orientation);
    return pictureAsset(std::move(frame), pages);
}

} // namespace

Asset decodePng(const QByteArray& file) {
    return decodeWithQt(file, "png", inspectPng(file));
}

Asset decodeJpeg(const QByteArray& file) {
    return decodeWithQt(file, "jpeg", inspectJpeg(file));
}

Asset decodeBmp(const QByteArray& file) {
    return decodeWithQt(file, "bmp", inspectBmp(file));
}

Asset decodeGif(const QByteArray& file) {
    return decodeWithQt(file, "gif", inspectGif(file));
}

Asset decodeWebp(const QByteArray& file) {
    return decodeWithQt(file, "webp", inspectWebp(file));
}

} // namespace convscope::io
