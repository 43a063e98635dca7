#include "engine/io/image/tiff_file.h"

#include "engine/core/error.h"
#include "engine/io/file_limits.h"
#include "engine/io/files.h"

namespace convscope::io {
namespace {

QIODevice& tiffDevice(thandle_t handle) {
    return *static_cast<QIODevice*>(handle);
}

tmsize_t readTiffBytes(thandle_t handle, void* target, tmsize_t bytes) {
    return tiffDevice(handle).read(static_cast<char*>(target), bytes);
}

tmsize_t writeTiffBytes(thandle_t handle, void* source, tmsize_t bytes) {
    return failureOf([&] { writeAll(tiffDevice(handle), {static_cast<char*>(source), bytes}); }) ? -1 : bytes;
}

toff_t seekTiff(thandle_t handle, toff_t offset, int origin) {
    QIODevice& device = tiffDevice(handle);
    const toff_t position = offset + (origin == SEEK_CUR   ? device.pos()
                                      : origin == SEEK_END ? device.size()
                                                           : 0);
    const bool inside = device.isWritable() || position <= static_cast<toff_t>(device.size());
    return inside && device.seek(static_cast<qint64>(position)) ? position : ~toff_t{0};
}

toff_t tiffSize(thandle_t handle) {
    return tiffDevice(handle).size();
}

int keepTiffError(TIFF* /*tiff*/, void* firstError, const char* /*module*/, const char* format,
                  va_list values) {
    auto* message = static_cast<QString*>(firstError);
    if (message != nullptr && message->isEmpty()) *message = QString::vasprintf(format, values);
    return 1;
}

} // namespace

TiffFile::TiffFile(QIODevice& device, const char* mode) : device_(device) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keepTiffError, &firstError_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keepTiffError, nullptr);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), limit::pictureFileBytes);
    const auto leaveOpen = [](thandle_t) { return 0; };
    tiff_.reset(TIFFClientOpenExt("TIFF", mode, &device, readTiffBytes, writeTiffBytes, seekTiff, leaveOpen,
                                  tiffSize, nullptr, nullptr, options.get()));
    check(tiff_ != nullptr);
}

void TiffFile::check(bool succeeded) const {
    if (succeeded) return;
    if (device_.isWritable()) fail("%1 (%2).", device_.errorString(), firstError_);
    fail(QObject::tr("The TIFF file is damaged, cut short or of a kind that cannot be read (%1)."),
         firstError_);
}

} // namespace convscope::io
