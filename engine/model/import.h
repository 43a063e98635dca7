#pragma once

#include "engine/ops/experiment.h"

namespace convscope {

struct ImportedModel {
    /// A step for each node, named as the node's output is. The model's first output comes last.
    Experiment experiment;
    /// For the user: how inputs were fitted, or made up.
    QStringList notes;
    /// The first node that cannot be run, and why. Empty if the model is whole.
    QString obstacle;
    /// Whether the first output lies beyond it.
    bool lacksResult = false;
};

/// By its content, or else by its extension, so that a damaged one is reported as such.
bool isModelFile(const QString& path);

/// Turns an ONNX model into ordinary steps. `feeds` are input steps for its inputs, in order. If there are
/// none, `standIn` feeds the first input if that takes pictures. Any other input gets random values.
ImportedModel importModel(const QString& path, const std::vector<Step>& feeds, const Step& standIn = {});

} // namespace convscope
