#include "engine/io/picture.h"

#include <array>

#include "engine/core/error.h"
#include "engine/io/file_limits.h"

namespace convscope {
namespace {

/// Most pictures have 8 bits, and looking up k/255 is several times faster than dividing.
constexpr auto byteLevels = [] {
    std::array<double, 256> levels{};
    for (size_t level = 0; level < levels.size(); ++level) levels[level] = static_cast<double>(level) / 255;
    return levels;
}();

void readSamples(const Frame& frame, const std::byte* source, double* target) {
    const int64_t width = frame.width;
    const int64_t stride = frame.pixelStride;
    const double white = frame.white;
    if (frame.type == StoredType::U8 && white == 255) {
        for (int64_t x = 0; x < width; ++x) target[x] = byteLevels[static_cast<size_t>(source[x * stride])];
        return;
    }
    io::decodeValues(frame.type, source, stride, width, target);
    if (white == 1) return;
#pragma omp simd
    for (int64_t x = 0; x < width; ++x) target[x] /= white;
}

} // namespace

void Frame::readRow(int64_t row, double* target) const {
    const std::byte* first = pixels.get() + row * rowStride;
    for (int64_t color = 0; color < colors(); ++color) {
        readSamples(*this, first + colorOffsets[color], target + color * width);
    }
    if (!alphaOffset) return;
    double* alpha = target + colors() * width;
    readSamples(*this, first + *alphaOffset, alpha);
    if (!premultiplied) return;
    for (double* samples = target; samples != alpha; samples += width) {
        for (int64_t x = 0; x < width; ++x) samples[x] = alpha[x] == 0 ? 0 : samples[x] / alpha[x];
    }
}

void Frame::turnUpright(int orientation) {
    if (orientation < 2 || orientation > 8) return;
    if (orientation >= 5) {
        std::swap(height, width);
        std::swap(rowStride, pixelStride);
    }
    const auto reverse = [this](int64_t size, int64_t& stride) {
        pixels = {pixels, pixels.get() + (size - 1) * stride};
        stride = -stride;
    };
    const int flips = (orientation - 1) % 4;
    if (flips == 1 || flips == 2) reverse(width, pixelStride);
    if (flips == 2 || flips == 3) reverse(height, rowStride);
}

void io::checkPictureSize(int64_t height, int64_t width, int64_t bytesPerPixel) {
    if (height <= 0 || width <= 0) fail(QObject::tr("Its header gives no size, so it is damaged."));
    const Shape size{width, height};
    if (elementCount(size) > limit::pixels) {
        fail(QObject::tr("It has %1 pixels, which is over the limit of %2 megapixels."), size,
             limit::pixels / 1'000'000);
    }
    // Asking the system takes longer than decoding a small picture.
    constexpr int64_t surelyFree = 32'000'000;
    const int64_t bytes = height * width * bytesPerPixel;
    if (bytes > surelyFree && bytes > hostDevice().freeBytes()) {
        fail(QObject::tr("Its %1 pixels need %2 of memory, but only %3 is free."), size, bytesText(bytes),
             bytesText(hostDevice().freeBytes()));
    }
}

} // namespace convscope
