#pragma once

#include <QByteArray>
#include <QString>
#include <memory>
#include <vector>

#include "engine/io/stored_type.h"

namespace convscope {

/// One decoded image at its stored depth. It is a view of the decoder's samples, so turning it upright and
/// copying it cost nothing.
struct Frame {
    int64_t height = 0;
    int64_t width = 0;
    StoredType type = StoredType::U8;
    /// The stored value that reads as 1. It is 1 for floats and signed integers, which keep their values.
    double white = 1;

    /// The top left pixel.
    std::shared_ptr<const std::byte> pixels;
    /// In bytes, and negative where the picture is flipped.
    int64_t rowStride = 0;
    int64_t pixelStride = 0;
    /// Bytes from a pixel to each of its samples: one for grey, three for colour, any number for the bands of
    /// a scientific TIFF.
    std::vector<int64_t> colorOffsets;
    std::optional<int64_t> alphaOffset;
    bool premultiplied = false;

    /// The file that it was decoded from, and its name.
    QByteArray file;
    QString name;

    int64_t colors() const { return std::ssize(colorOffsets); }
    /// Fills `target` with one row of each colour, and then of straight alpha if there is any.
    void readRow(int64_t row, double* target) const;
    /// Takes the orientation, 1 to 8, as EXIF and TIFF number it.
    void turnUpright(int orientation);
};

/// One image, or several that make a batch.
struct Picture {
    std::vector<Frame> frames;
};

namespace io {

/// Refuses a picture that is empty, over the limit or too large for the free memory.
void checkPictureSize(int64_t height, int64_t width, int64_t bytesPerPixel);

} // namespace io
} // namespace convscope
