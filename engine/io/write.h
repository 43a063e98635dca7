#pragma once

#include <QStringList>
#include <vector>

#include "engine/core/tensor.h"

namespace convscope {

struct NamedTensor {
    QString name;
    /// On the host.
    Tensor tensor;
};

/// Without their dots, for file dialogs and messages.
QStringList writableExtensions();

/// Throws what `writeTensors` would for this extension and a last tensor of this shape, before any work is
/// done.
void checkWritable(const QString& path, const Shape& shape);

/// Whether the format that `path` picks holds several tensors by name.
bool holdsSeveral(const QString& path);

/// Writes in the format that the extension picks: all the tensors if it holds several, and otherwise the
/// last. The file is replaced whole or not at all. Returns a note for the user if values were rescaled to
/// fit.
QString writeTensors(const QString& path, const std::vector<NamedTensor>& tensors);

} // namespace convscope
