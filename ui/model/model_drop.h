#pragma once

#include "ui/model/placement.h"

// Bringing a model, and the names of its classes, into the window.

namespace convscope {

/// The names in a file, if it holds words rather than numbers, or says by its own name that it holds labels.
std::optional<QStringList> labelsIn(const QString& path);

/// Puts a model in place of the steps. `feeds` came with it; without any, it gets the picture that is open.
/// It reads the file, so it is not for the window's thread.
Placement placeModel(const Experiment& current, const QString& path, const std::vector<AssetPtr>& feeds);

} // namespace convscope
