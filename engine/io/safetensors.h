#pragma once

#include "engine/io/archive.h"
#include "engine/io/asset.h"

/// The .safetensors format: the length of a JSON header, the header, and packed little-endian values.
namespace convscope::io {

bool isSafetensors(const QByteArray& head);
std::vector<ArchiveMember> listSafetensors(QIODevice& file);
Asset readSafetensors(QIODevice& file, const QString& member);

} // namespace convscope::io
