// Qt's TIFF plugin reads signed samples as unsigned and refuses grey floats, so this uses libtiff directly.

#include <cmath>
#include <cstring>

#include "engine/io/file_limits.h"
#include "engine/io/files.h"
#include "engine/io/image/decoders.h"
#include "engine/io/image/tiff_file.h"

namespace convscope::io {
namespace {

struct TiffLayout {
    int64_t height, width, samples, bits;
    uint16_t photometric;
    bool planar;
    /// A strip is a tile as wide as the picture.
    int64_t tileHeight, tileWidth;
};

TiffLayout tiffLayoutOf(const TiffFile& tiff) {
    const int64_t height = tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH);
    const int64_t width = tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH);
    const bool tiled = TIFFIsTiled(tiff.get()) != 0;
    return {.height = height,
            .width = width,
            .samples = tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
            .bits = tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE),
            .photometric = tiff.field<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
            .planar = tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
            .tileHeight = tiled ? tiff.field<uint32_t>(TIFFTAG_TILELENGTH)
                                : std::min<int64_t>(tiff.field<uint32_t>(TIFFTAG_ROWSPERSTRIP), height),
            .tileWidth = tiled ? tiff.field<uint32_t>(TIFFTAG_TILEWIDTH) : width};
}

void checkTilesArePresent(const TiffFile& tiff, int64_t fileBytes) {
    const uint32_t count =
        TIFFIsTiled(tiff.get()) ? TIFFNumberOfTiles(tiff.get()) : TIFFNumberOfStrips(tiff.get());
    const auto size = static_cast<uint64_t>(fileBytes);
    for (uint32_t tile = 0; tile < count; ++tile) {
        const uint64_t offset = TIFFGetStrileOffset(tiff.get(), tile);
        const uint64_t bytes = TIFFGetStrileByteCount(tiff.get(), tile);
        if (bytes == 0 || offset > size || bytes > size - offset) failAsCutShort();
    }
}

StoredType tiffSampleType(const TiffFile& tiff, int64_t bits) {
    const auto format = tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT);
    if (format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP) {
        fail(QObject::tr("It holds complex numbers. Save the real part or the magnitude instead."));
    }
    const QString kind = format == SAMPLEFORMAT_INT ? "i" : format == SAMPLEFORMAT_IEEEFP ? "f" : "u";
    if (kind == "u" && bits >= 1 && bits <= 16) return bits <= 8 ? StoredType::U8 : StoredType::U16;
    if (const auto type = storedTypeNamed(kind + toText(bits))) return *type;
    fail(QObject::tr("Its samples are %1%2, which cannot be read. Save it with 16 or 32 bits."), kind, bits);
}

/// Copies `count` samples, widening those of 1 to 15 bits, which are packed with the high bit first.
void unpackTiffRow(const std::byte* source, int64_t bits, int64_t count, int64_t size, std::byte* target) {
    if (bits == size * 8) {
        std::memcpy(target, source, count * size);
        return;
    }
    uint32_t waiting = 0;
    for (int64_t index = 0, held = 0; index < count; ++index) {
        for (; held < bits; held += 8) waiting = waiting << 8 | static_cast<uint32_t>(*source++);
        held -= bits;
        const auto value = static_cast<uint16_t>(waiting >> held & ((1U << bits) - 1));
        if (size == 1) {
            target[index] = static_cast<std::byte>(value);
        } else {
            std::memcpy(target + 2 * index, &value, sizeof value);
        }
    }
}

/// All the samples, interleaved or in planes as the file has them.
Memory readTiffSamples(const TiffFile& tiff, const TiffLayout& layout, int64_t size) {
    const bool tiled = TIFFIsTiled(tiff.get()) != 0;
    const int64_t planes = layout.planar ? layout.samples : 1;
    const int64_t perPixel = layout.samples / planes;
    const int64_t tileRowBytes = (layout.tileWidth * perPixel * layout.bits + 7) / 8;
    const int64_t tileBytes = elementCount({layout.tileHeight, tileRowBytes});
    if (tileBytes == 0) fail(QObject::tr("Its header gives no size, so it is damaged."));
    checkByteLimit(QObject::tr("One of its tiles"), tileBytes, limit::pictureFileBytes);

    const Memory tile = hostDevice().allocate(tileBytes);
    Memory samples = hostDevice().allocate(layout.height * layout.width * layout.samples * size);
    const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    uint32_t index = 0;
    for (int64_t plane = 0; plane < planes; ++plane) {
        for (int64_t top = 0; top < layout.height; top += layout.tileHeight) {
            const int64_t rows = std::min(layout.tileHeight, layout.height - top);
            for (int64_t left = 0; left < layout.width; left += layout.tileWidth) {
                tiff.check(decode(tiff.get(), index++, tile.get(), tileBytes) >= rows * tileRowBytes);
                const int64_t count = std::min(layout.tileWidth, layout.width - left) * perPixel;
                for (int64_t row = 0; row < rows; ++row) {
                    const int64_t pixel = (plane * layout.height + top + row) * layout.width + left;
                    unpackTiffRow(tile.get() + row * tileRowBytes, layout.bits, count, size,
                                  samples.get() + pixel * perPixel * size);
                }
            }
        }
    }
    return samples;
}

template <class T>
void invertTiffSamples(const Frame& frame, std::byte* samples) {
    for (int64_t pixel = 0; pixel < frame.height * frame.width; ++pixel) {
        T& sample = *reinterpret_cast<T*>(samples + pixel * frame.pixelStride);
        sample = static_cast<T>(frame.white - sample);
    }
}

/// Grey, RGB and bands, at any depth.
Frame readPlainTiff(const TiffFile& tiff, const TiffLayout& layout) {
    const StoredType type = tiffSampleType(tiff, layout.bits);
    const int64_t size = sizeOf(type);
    checkPictureSize(layout.height, layout.width, layout.samples * size);
    const Memory samples = readTiffSamples(tiff, layout, size);
    const int64_t pixelStride = layout.planar ? size : layout.samples * size;
    const int64_t sampleStride = layout.planar ? layout.height * layout.width * size : size;
    Frame frame{.height = layout.height,
                .width = layout.width,
                .type = type,
                .white = nameOf(type).startsWith(u'u') ? std::ldexp(1, static_cast<int>(layout.bits)) - 1 : 1,
                .pixels = samples,
                .rowStride = layout.width * pixelStride,
                .pixelStride = pixelStride};

    uint16_t extras = 0;
    const uint16_t* meanings = nullptr;
    TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &extras, &meanings);
    for (int64_t sample = 0; sample < layout.samples; ++sample) {
        const int64_t extra = sample - (layout.samples - extras);
        if (sample > 0 && extra >= 0 && meanings[extra] != EXTRASAMPLE_UNSPECIFIED && !frame.alphaOffset) {
            frame.alphaOffset = sample * sampleStride;
            frame.premultiplied = meanings[extra] == EXTRASAMPLE_ASSOCALPHA;
        } else {
            frame.colorOffsets.push_back(sample * sampleStride);
        }
    }
    if (layout.photometric == PHOTOMETRIC_MINISWHITE) {
        if (type == StoredType::U8) invertTiffSamples<uint8_t>(frame, samples.get());
        if (type == StoredType::U16) invertTiffSamples<uint16_t>(frame, samples.get());
    }
    return frame;
}

bool hasGreyTiffPalette(const TiffFile& tiff, const TiffLayout& layout) {
    const uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
    if (layout.photometric != PHOTOMETRIC_PALETTE) return false;
    if (TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 0) return false;
    const uint16_t* redEnd = red + (int64_t{1} << layout.bits);
    return std::equal(red, redEnd, green) && std::equal(red, redEnd, blue);
}

/// Palettes, CMYK, YCbCr and Lab, which libtiff turns into 8-bit RGB.
Frame readTiffAsRgb(const TiffFile& tiff, const TiffLayout& layout, uint16_t orientation) {
    char reason[1024] = {};
    if (TIFFRGBAImageOK(tiff.get(), reason) == 0) {
        fail(QObject::tr("This kind of TIFF cannot be read (%1). Save it as RGB or grey."), reason);
    }
    checkPictureSize(layout.height, layout.width, 4);
    checkPictureSize(layout.tileHeight, layout.tileWidth, 4);
    const Memory pixels = hostDevice().allocate(layout.height * layout.width * 4);
    // Asking for the file's own orientation stops libtiff, which can only flip, from turning it halfway.
    tiff.check(TIFFReadRGBAImageOriented(tiff.get(), static_cast<uint32_t>(layout.width),
                                         static_cast<uint32_t>(layout.height),
                                         reinterpret_cast<uint32_t*>(pixels.get()), orientation, 1) != 0);
    toNativeOrder(pixels.get(), layout.height * layout.width, 4, QSysInfo::LittleEndian); // red comes first
    Frame frame{.height = layout.height,
                .width = layout.width,
                .white = 255,
                .pixels = pixels,
                .rowStride = layout.width * 4,
                .pixelStride = 4,
                .colorOffsets = {0, 1, 2}};
    if (hasGreyTiffPalette(tiff, layout)) frame.colorOffsets.resize(1);
    return frame;
}

} // namespace

Asset decodeTiff(const QByteArray& file) {
    const auto device = openBytes(file);
    const TiffFile tiff(*device, "rm");
    const TiffLayout layout = tiffLayoutOf(tiff);
    checkPictureSize(layout.height, layout.width, 1);
    checkTilesArePresent(tiff, file.size());

    const auto orientation = tiff.field<uint16_t>(TIFFTAG_ORIENTATION);
    Frame frame = layout.photometric <= PHOTOMETRIC_RGB ? readPlainTiff(tiff, layout)
                                                        : readTiffAsRgb(tiff, layout, orientation);
    frame.turnUpright(orientation);
    return pictureAsset(std::move(frame), TIFFNumberOfDirectories(tiff.get()));
}

} // namespace convscope::io
