#include "engine/core/error.h"
#include "engine/io/image/encoders.h"
#include "engine/io/image/tiff_file.h"

namespace convscope::io {
namespace {

/// Bands, height and width.
Shape tiffBandsOf(const Shape& tensorShape) {
    const Shape shape = withRank(tensorShape, 2);
    return {elementCount({shape.begin(), shape.end() - 2}), shape.end()[-2], shape.back()};
}

} // namespace

void checkFitsTiff(const Shape& shape) {
    const Shape bands = tiffBandsOf(shape);
    if (bands[0] > UINT16_MAX || std::max(bands[1], bands[2]) > INT32_MAX) {
        fail(QObject::tr("A %1 tensor is too large for a TIFF file. Write .npy instead."), shape);
    }
}

QString writeTiff(QIODevice& file, const Tensor& tensor) {
    const Shape shape = tiffBandsOf(tensor.shape());
    const auto bands = static_cast<int>(shape[0]);
    const auto height = static_cast<uint32_t>(shape[1]);
    const bool isBatch = bands != channelCount(tensor.shape());
    const int colors = bands == 3 && !isBatch ? 3 : 1;
    const Tensor interleaved = tensor.reshaped(shape).permuted({1, 2, 0});

    constexpr int64_t needsBigTiff = 4'000'000'000;
    const TiffFile tiff(file, tensor.bytes() > needsBigTiff ? "w8" : "w");
    const auto set = [&](uint32_t tag, auto... values) {
        tiff.check(TIFFSetField(tiff.get(), tag, values...) != 0);
    };
    set(TIFFTAG_IMAGELENGTH, height);
    set(TIFFTAG_IMAGEWIDTH, static_cast<uint32_t>(shape[2]));
    set(TIFFTAG_SAMPLESPERPIXEL, bands);
    set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(sizeOf(tensor.type()) * 8));
    set(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_PHOTOMETRIC, colors == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    set(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff.get(), 0));
    if (const std::vector<uint16_t> extras(bands - colors, EXTRASAMPLE_UNSPECIFIED); !extras.empty()) {
        set(TIFFTAG_EXTRASAMPLES, bands - colors, extras.data());
    }
    const int64_t rowBytes = tensor.bytes() / height;
    for (uint32_t row = 0; row < height; ++row) {
        tiff.check(TIFFWriteScanline(tiff.get(), interleaved.data() + row * rowBytes, row, 0) > 0);
    }
    tiff.check(TIFFWriteDirectory(tiff.get()) != 0);
    if (!isBatch) return {};
    return fill(QObject::tr("The %1 tensor was written as one picture of %2 bands."), tensor.shape(), bands);
}

} // namespace convscope::io
