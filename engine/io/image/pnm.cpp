// Qt reads PNM too, but cuts 16-bit samples to 8 and rounds any other scale.

#include <QRegularExpression>
#include <QtEndian>

#include "engine/io/files.h"
#include "engine/io/image/decoders.h"

namespace convscope::io {
namespace {

/// The decimal numbers of a header or of a plain-text raster, with comments between them.
class PnmNumbers {
public:
    explicit PnmNumbers(QByteArrayView file) : rest_(file.sliced(2)) {}

    int64_t next(int mostDigits = 10) {
        skipBlanks();
        int64_t number = 0;
        int digits = 0;
        for (; digits < mostDigits && digits < rest_.size() && isDigit(rest_[digits]); ++digits) {
            number = number * 10 + (rest_[digits] - '0');
        }
        if (digits == 0) fail(QObject::tr("It is damaged: a number was expected, and is not there."));
        rest_ = rest_.sliced(digits);
        return number;
    }

    QByteArrayView rest() const { return rest_; }

private:
    static bool isDigit(char character) { return character >= '0' && character <= '9'; }

    void skipBlanks() {
        for (bool inComment = false;; rest_ = rest_.sliced(1)) {
            if (rest_.isEmpty()) failAsCutShort();
            const char character = rest_.front();
            inComment = character == '#' || (inComment && character != '\n' && character != '\r');
            if (!inComment && !QChar::isSpace(static_cast<uint8_t>(character))) return;
        }
    }

    QByteArrayView rest_;
};

} // namespace

bool isPnm(const QByteArray& head) {
    static const QRegularExpression start(R"(^P[1-6]\s+[#\d])");
    return start.match(QString::fromLatin1(head)).hasMatch();
}

Asset decodePnm(const QByteArray& file) {
    const int kind = file[1] - '1';
    const bool plainText = kind < 3;
    const bool bitmap = kind % 3 == 0;
    const int64_t colors = kind % 3 == 2 ? 3 : 1;

    PnmNumbers numbers(file);
    const int64_t width = numbers.next();
    const int64_t height = numbers.next();
    const int64_t white = bitmap ? 1 : numbers.next();
    if (white < 1 || white > UINT16_MAX)
        fail(QObject::tr("Its header is damaged: white cannot be %1."), white);
    const int64_t size = white > UINT8_MAX ? 2 : 1;
    const int64_t rowSamples = width * colors;
    const int64_t rowBytes = plainText ? rowSamples : bitmap ? (width + 7) / 8 : rowSamples * size;
    checkPromise(elementCount({height, rowBytes}), numbers.rest().size() - 1);
    checkPictureSize(height, width, colors * size);

    const auto* raster = reinterpret_cast<const uint8_t*>(numbers.rest().data()) + 1;
    const auto stored = [&](const uint8_t* row, int64_t index) -> int64_t {
        if (plainText) return bitmap ? numbers.next(1) : numbers.next();
        if (bitmap) return row[index / 8] >> (7 - index % 8) & 1;
        return size == 1 ? row[index] : qFromBigEndian<quint16>(row + 2 * index);
    };
    const Memory pixels = hostDevice().allocate(height * rowSamples * size);
    for (int64_t row = 0, index = 0; row < height; ++row) {
        for (int64_t column = 0; column < rowSamples; ++column, ++index) {
            const int64_t value = stored(raster + row * rowBytes, column);
            if (value > white) fail(QObject::tr("It is damaged: %1 is above its white, %2."), value, white);
            if (size == 2) {
                reinterpret_cast<uint16_t*>(pixels.get())[index] = static_cast<uint16_t>(value);
            } else {
                pixels.get()[index] = static_cast<std::byte>(bitmap ? 1 - value : value); // 1 is ink
            }
        }
    }
    Frame frame{.height = height,
                .width = width,
                .type = size == 1 ? StoredType::U8 : StoredType::U16,
                .white = static_cast<double>(white),
                .pixels = pixels,
                .rowStride = rowSamples * size,
                .pixelStride = colors * size};
    for (int64_t color = 0; color < colors; ++color) frame.colorOffsets.push_back(color * size);
    return pictureAsset(std::move(frame));
}

} // namespace convscope::io
