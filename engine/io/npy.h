#pragma once

#include <string_view>

#include "engine/io/archive.h"
#include "engine/io/asset.h"

/// NumPy's .npy format, versions 1 to 3. The devices may be sequential.
namespace convscope::io {

constexpr std::string_view npyMagic = "\x93NUMPY";

ArchiveMember describeNpy(QIODevice& file);
Asset readNpy(QIODevice& file);

void writeNpy(QIODevice& file, const Tensor& tensor);
QByteArray npyBytes(const Tensor& tensor);

} // namespace convscope::io
