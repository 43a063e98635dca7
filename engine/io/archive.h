#pragma once

#include <QString>
#include <optional>
#include <vector>

#include "engine/core/shape.h"

namespace convscope {

struct ArchiveMember {
    QString name;
    Shape shape;
    /// As stored: "u8", "bf16". Members that cannot be read are listed too, as "complex" for one.
    QString type;
};

/// Whether `path` is an .npz or .safetensors file, by its content. Never throws.
bool isArchive(const QString& path);

/// Reads the headers only.
std::vector<ArchiveMember> listArchive(const QString& path);

/// The bias that belongs to a weight, by the naming habits of PyTorch, Keras and NumPy users.
std::optional<QString> biasOf(const std::vector<ArchiveMember>& members, const QString& weightName);

} // namespace convscope
