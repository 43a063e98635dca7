#pragma once

#include <QByteArray>
#include <vector>

/// Qt's decoders fill in whatever a file lacks, and ignore some of its header. These walk a file's structure
/// first, and throw if it is incomplete.
namespace convscope::io {

struct ContainerFacts {
    /// As EXIF numbers it. Only where Qt does not apply it.
    int orientation = 1;
    /// Stored as grey, though Qt may widen it to colour.
    bool grey = false;
    /// The stored grey level, or red, green and blue, that a PNG declares transparent.
    std::vector<int> transparentColor;
    /// A part of the file that Qt must not see.
    QByteArrayView hiddenPart;
    /// At most, once decoded.
    int bytesPerPixel = 4;
};

ContainerFacts inspectPng(QByteArrayView file);
ContainerFacts inspectJpeg(QByteArrayView file);
ContainerFacts inspectBmp(QByteArrayView file);
ContainerFacts inspectGif(QByteArrayView file);
ContainerFacts inspectWebp(QByteArrayView file);

} // namespace convscope::io
