#include "engine/io/image/containers.h"

#include <zlib.h>

#include <QtEndian>

#include "engine/core/error.h"
#include "engine/io/files.h"

namespace convscope::io {
namespace {

QByteArrayView partAt(QByteArrayView file, int64_t offset, int64_t length) {
    if (offset + length > file.size()) failAsCutShort();
    return file.sliced(offset, length);
}

template <class T>
int64_t littleAt(QByteArrayView file, int64_t offset) {
    return qFromLittleEndian<T>(partAt(file, offset, sizeof(T)).data());
}

template <class T>
int64_t bigAt(QByteArrayView file, int64_t offset) {
    return qFromBigEndian<T>(partAt(file, offset, sizeof(T)).data());
}

int64_t byteAt(QByteArrayView file, int64_t offset) {
    return littleAt<quint8>(file, offset);
}

/// Damaged EXIF data does not spoil the pixels, so it counts as upright.
int exifOrientation(QByteArrayView exif) {
    constexpr int64_t orientationTag = 0x112;
    constexpr int64_t entryBytes = 12;
    if (exif.startsWith("Exif") && exif.size() > 6) exif = exif.sliced(6);
    const auto word = exif.startsWith("MM") ? bigAt<quint16> : littleAt<quint16>;
    const auto offsetAt = exif.startsWith("MM") ? bigAt<quint32> : littleAt<quint32>;
    int orientation = 1;
    failureOf([&] {
        const int64_t directory = offsetAt(exif, 4);
        for (int64_t index = 0; index < word(exif, directory); ++index) {
            const int64_t entry = directory + 2 + index * entryBytes;
            if (word(exif, entry) == orientationTag) orientation = static_cast<int>(word(exif, entry + 8));
        }
    });
    return orientation;
}

/// libpng would find this too, but it prints its reason and Qt then gives none.
void checkPngChunk(QByteArrayView chunk) {
    const QByteArrayView covered = chunk.sliced(4).chopped(4);
    if (covered[0] >= 'a') return; // the picture does not need a chunk whose name starts in lower case
    const auto sum = crc32_z(0, reinterpret_cast<const Bytef*>(covered.data()), covered.size());
    if (static_cast<int64_t>(sum) == bigAt<quint32>(chunk, chunk.size() - 4)) return;
    fail(QObject::tr("A checksum is wrong, so it is damaged or still being written."));
}

/// Skips a GIF colour table, if `flags` announce one, and says whether it was grey.
void readGifPalette(QByteArrayView file, int64_t& at, int64_t flags, ContainerFacts& facts) {
    if ((flags & 0x80) == 0) return;
    facts.grey = true;
    for (int64_t left = int64_t{2} << (flags & 7); left > 0; --left, at += 3) {
        const QByteArrayView color = partAt(file, at, 3);
        facts.grey &= color[0] == color[1] && color[1] == color[2];
    }
}

/// Returns how many bytes the blocks took.
int64_t skipGifBlocks(QByteArrayView file, int64_t& at) {
    const int64_t start = at;
    while (const int64_t length = byteAt(file, at++)) at += length;
    return at - start;
}

void checkEnoughData(int64_t width, int64_t height, int64_t bytes, int64_t mostPixelsPerByte) {
    if (width * height <= bytes * mostPixelsPerByte) return;
    fail(QObject::tr("Its header promises %1 pixels, which its %2 bytes cannot hold."), Shape{width, height},
         bytes);
}

} // namespace

ContainerFacts inspectPng(QByteArrayView file) {
    constexpr int64_t greyType = 0, rgbType = 2, greyAlphaType = 4;
    const int64_t type = byteAt(file, 25);
    const bool deep = byteAt(file, 24) == 16;
    ContainerFacts facts{.grey = type == greyType || type == greyAlphaType, .bytesPerPixel = deep ? 8 : 4};
    QByteArrayView name;
    for (int64_t at = 8; !name.startsWith("IEND");) {
        const QByteArrayView chunk = partAt(file, at, bigAt<quint32>(file, at) + 12);
        const QByteArrayView data = chunk.sliced(8).chopped(4);
        name = chunk.sliced(4, 4);
        checkPngChunk(chunk);
        if (name.startsWith("eXIf")) facts.orientation = exifOrientation(data);
        if (name.startsWith("tRNS") && (type == greyType || type == rgbType)) {
            facts.transparentColor.resize(facts.grey ? 1 : 3);
            for (int64_t index = 0; index < std::ssize(facts.transparentColor); ++index) {
                facts.transparentColor[index] = static_cast<int>(bigAt<quint16>(data, 2 * index));
            }
            if (deep && type == rgbType) facts.hiddenPart = chunk; // with it, Qt 6.4 scrambles the pixels
        }
        at += chunk.size();
    }
    constexpr int64_t bestRatio = 8 * 1032; // one bit a pixel, and deflate at its best
    checkEnoughData(bigAt<quint32>(file, 16) & INT32_MAX, bigAt<quint32>(file, 20), file.size(), bestRatio);
    return facts;
}

ContainerFacts inspectJpeg(QByteArrayView file) {
    constexpr int64_t endOfImage = 0xD9;
    for (int64_t at = 2;;) {
        at = file.indexOf('\xFF', at);
        if (at < 0) failAsCutShort();
        const int64_t marker = byteAt(file, ++at);
        if (marker == endOfImage) return {};
        // Stuffing, padding and restart markers have no length. Skipping the rest skips any thumbnail's end.
        if (marker < 0xC0 || marker == 0xFF || (marker >= 0xD0 && marker <= 0xD8)) continue;
        if (marker <= 0xC2) {
            if (const int64_t bits = byteAt(file, at + 3); bits != 8) {
                fail(QObject::tr("It is a %1-bit JPEG. Save it as PNG or TIFF."), bits);
            }
            constexpr int64_t bestRatio = 8 * 64; // Huffman codes spend at least a bit on each 8×8 block
            checkEnoughData(bigAt<quint16>(file, at + 6), bigAt<quint16>(file, at + 4), file.size(),
                            bestRatio);
        }
        at += 1 + bigAt<quint16>(file, at + 1);
    }
}

ContainerFacts inspectBmp(QByteArrayView file) {
    const bool oldHeader = littleAt<quint32>(file, 14) == 12;
    const int64_t width = oldHeader ? littleAt<quint16>(file, 18) : littleAt<quint32>(file, 18);
    const int64_t height = oldHeader ? littleAt<quint16>(file, 20) : std::abs(littleAt<qint32>(file, 22));
    const int64_t bits = littleAt<quint16>(file, oldHeader ? 24 : 28);
    const int64_t compression = oldHeader ? 0 : littleAt<quint32>(file, 30);
    const int64_t held = file.size() - littleAt<quint32>(file, 10);
    if (compression == 1 || compression == 2) {
        constexpr int64_t bestRatio = 128; // two bytes hold a run of 255
        checkPromise(littleAt<quint32>(file, 34), held);
        checkEnoughData(width, height, file.size(), bestRatio);
    } else {
        checkPromise(elementCount({(width * bits + 31) / 32 * 4, height}), held);
    }
    return {};
}

ContainerFacts inspectGif(QByteArrayView file) {
    ContainerFacts facts;
    int64_t at = 13;
    readGifPalette(file, at, byteAt(file, 10), facts);
    while (byteAt(file, at) == '!') skipGifBlocks(file, at += 2);
    if (byteAt(file, at) != ',') fail(QObject::tr("It holds no pictures."));
    const int64_t descriptor = at;
    readGifPalette(file, at += 10, byteAt(file, descriptor + 9), facts);
    constexpr int64_t bestRatio = 4096; // no code stands for more pixels, and long runs take 12-bit codes
    checkEnoughData(littleAt<quint16>(file, descriptor + 5), littleAt<quint16>(file, descriptor + 7),
                    skipGifBlocks(file, ++at), bestRatio);
    return facts;
}

ContainerFacts inspectWebp(QByteArrayView file) {
    const int64_t end = littleAt<quint32>(file, 4) + 8;
    checkPromise(end, file.size());
    ContainerFacts facts;
    for (int64_t at = 12; at + 8 <= end;) {
        const QByteArrayView data = partAt(file, at + 8, littleAt<quint32>(file, at + 4));
        if (partAt(file, at, 4).startsWith("EXIF")) facts.orientation = exifOrientation(data);
        at += 8 + data.size() + data.size() % 2;
    }
    return facts;
}

} // namespace convscope::io
