#pragma once

#include <zlib.h>

#include <QImage>
#include <QImageWriter>
#include <map>
#include <random>

#include "engine/io/files.h"
#include "engine/io/image/tiff_file.h"

/// Small picture files, built in memory.
namespace convscope::testing {

inline QImage rowOf(const std::vector<QRgb>& pixels, QImage::Format format = QImage::Format_ARGB32) {
    const auto* bits = reinterpret_cast<const uchar*>(pixels.data());
    return QImage(bits, static_cast<int>(pixels.size()), 1, QImage::Format_ARGB32).copy().convertedTo(format);
}

inline QImage noise(int width, int height) {
    std::mt19937 random(1);
    QImage image(width, height, QImage::Format_RGB32);
    for (int index = 0; index < width * height; ++index) {
        image.setPixel(index % width, index / width, static_cast<QRgb>(random()) | 0xFF000000);
    }
    return image;
}

inline QByteArray encoded(const QImage& image, const char* format) {
    return writtenBytes([&](QIODevice& file) { QImageWriter(&file, format).write(image); });
}

/// `headerHex` is the width, height, depth and colour type. `extraChunk` starts with its name.
inline QByteArray pngFile(const QByteArray& headerHex, const QByteArray& extraChunk,
                          const QByteArray& rowsHex) {
    const auto word = [](auto value) {
        return QByteArray::fromHex(QByteArray::number(qulonglong(value), 16).rightJustified(8, '0'));
    };
    QByteArray file = "\x89PNG\r\n\x1A\n";
    for (const QByteArray& chunk :
         QByteArrayList{"IHDR" + QByteArray::fromHex(headerHex + "000000"), extraChunk,
                        "IDAT" + qCompress(QByteArray::fromHex(rowsHex)).sliced(4), "IEND"}) {
        file += word(chunk.size() - 4) + chunk +
                word(crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()));
    }
    return file;
}

/// Two pixels: the palette's second colour, then its first.
inline QByteArray gifFile(const QByteArray& paletteHex) {
    return "GIF89a" +
           QByteArray::fromHex("02000100800000" + paletteHex + "2c000000000200010000 02020c0a00 3b");
}

/// `pieces` are its strips or tiles. Tags that are not given describe 3×2 pixels of 8-bit grey.
inline QByteArray tiffFile(std::map<uint32_t, int> tags, QByteArrayList pieces, uint16_t alphaMeaning = 0) {
    tags.insert({{TIFFTAG_IMAGEWIDTH, 3},
                 {TIFFTAG_IMAGELENGTH, 2},
                 {TIFFTAG_BITSPERSAMPLE, 8},
                 {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK}});
    return writtenBytes([&](QIODevice& file) {
        const io::TiffFile tiff(file, "wb");
        for (const auto& [tag, value] : tags) TIFFSetField(tiff.get(), tag, value);
        if (alphaMeaning != 0) TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, 1, &alphaMeaning);
        if (tags[TIFFTAG_PHOTOMETRIC] == PHOTOMETRIC_PALETTE) {
            const std::vector<uint16_t> whiteFirst{65535, 0};
            TIFFSetField(tiff.get(), TIFFTAG_COLORMAP, whiteFirst.data(), whiteFirst.data(),
                         whiteFirst.data());
        }
        const auto write = tags.contains(TIFFTAG_TILEWIDTH) ? TIFFWriteRawTile : TIFFWriteRawStrip;
        for (uint32_t index = 0; index < pieces.size(); ++index) {
            write(tiff.get(), index, pieces[index].data(), pieces[index].size());
        }
    });
}

} // namespace convscope::testing
