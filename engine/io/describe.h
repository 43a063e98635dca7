#pragma once

#include "engine/io/archive.h"

namespace convscope {

struct FileDescription {
    /// "PNG", "npy", "text".
    QString format;
    /// Names are empty outside archives. A picture is one 1×C×H×W entry, where C leaves out alpha.
    std::vector<ArchiveMember> tensors;
    /// As `Asset::note`.
    QString note;
};

/// Takes what `readAsset` takes. Tensor files are described from their headers alone.
FileDescription describeFile(const QString& reference);

} // namespace convscope
