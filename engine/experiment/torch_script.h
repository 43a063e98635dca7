#pragma once

#include "engine/ops/experiment.h"

namespace convscope {

/// Writes a PyTorch script that computes the steps up to `lastStep`, and beside it a .data.npz that
/// holds their inputs. Returns that file's path.
QString exportTorchScript(const QString& path, const Experiment& experiment, int lastStep);

} // namespace convscope
