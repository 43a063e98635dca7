#pragma once

#include "engine/io/archive.h"
#include "engine/io/asset.h"
#include "engine/io/write.h"

/// NumPy's .npz format: a ZIP archive of .npy files.
namespace convscope::io {

std::vector<ArchiveMember> listNpz(QIODevice& file);
Asset readNpz(QIODevice& file, const QString& member);
void writeNpz(QIODevice& file, const std::vector<NamedTensor>& tensors);

} // namespace convscope::io
