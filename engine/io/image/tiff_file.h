#pragma once

#include <tiffio.h>

#include <QIODevice>
#include <memory>

namespace convscope::io {

/// libtiff on a QIODevice, with its messages kept for the user instead of printed.
class TiffFile {
public:
    /// `mode` is TIFFOpen's.
    TiffFile(QIODevice& device, const char* mode);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    TIFF* get() const { return tiff_.get(); }
    /// Throws libtiff's reason unless `succeeded`.
    void check(bool succeeded) const;

    /// T must be the tag's own type.
    template <class T>
    T field(uint32_t tag, T otherwise = {}) const {
        TIFFGetFieldDefaulted(get(), tag, &otherwise);
        return otherwise;
    }

private:
    QIODevice& device_;
    QString firstError_;
    std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

} // namespace convscope::io
