#pragma once

#include <QJsonObject>

#include "engine/ops/experiment.h"

namespace convscope {

/// What a .convscope file holds. docs/format.md describes the format.
struct SavedExperiment {
    Experiment experiment;
    /// The window's own record of how it was shown.
    QJsonObject view;
};

/// By its content, or else by its extension, so that a damaged one is reported as such.
bool isExperimentFile(const QString& path);

/// Replaces the file whole or not at all.
void saveExperiment(const QString& path, const SavedExperiment& saved);
SavedExperiment openExperiment(const QString& path);

} // namespace convscope
