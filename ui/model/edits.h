#pragma once

#include "engine/experiment/experiment_file.h"
#include "engine/ops/plan.h"

// Changes to an experiment, as functions of values. None of them checks the outcome: Document does.

namespace convscope {

/// A changed experiment, ready to be applied or offered.
struct Edit {
    /// For a button and for the Undo menu.
    QString label;
    Experiment experiment;
    /// The step to select, or -1 to keep the selection.
    int selection = -1;
    /// If so, giving up the steps that do not suit the new input is a fair cure.
    bool replacesInput = false;
    /// If so, several of one label in a row are undone as one, and the states between them are let go.
    bool merges = false;
};

/// What the window opens on.
SavedExperiment exampleExperiment();
Step exampleConv();

/// Whether its settings and shapes fit together.
bool isValid(const Experiment& experiment);
/// The step that `step` reads, or -1 for an input.
int sourceStep(const Experiment& experiment, int step);
/// The input that `step` goes back to.
int rootStep(const Experiment& experiment, int step);
/// The nearest step of that operation: `step` or one that it goes back to, or else any.
std::optional<int> nearestStep(const Experiment& experiment, int step, const QString& operation);
/// Whether each channel of the step's result comes from the same channel of a picture.
bool keepsColours(const Experiment& experiment, const Plan& plan, int step);

/// Gives the step a name if it has none, and returns the name.
QString ensureNamed(Experiment& experiment, int step);

/// With settings that make it valid where it stands.
Edit withStepAdded(Experiment experiment, int after, const QString& operation);
Edit withInputAdded(Experiment experiment, const std::vector<Value>& sources);
/// For the input that `step` goes back to.
Edit withInputReplaced(Experiment experiment, int step, const std::vector<Value>& sources);
/// What read the step reads the step's own input instead.
Edit withStepRemoved(Experiment experiment, int step);
Edit withStepMoved(Experiment experiment, int from, int to);
/// An empty value restores the default. Changing `as` renames the step wherever it is read.
Edit withSetting(Experiment experiment, int step, const QString& key, const Value& value);
/// `fresh` takes the place of whatever was read from `reference`.
Edit withFileReloaded(Experiment experiment, const QString& reference, const AssetPtr& fresh);

/// The one-click cures that would make an invalid edit valid.
std::vector<Edit> curesFor(const Edit& refused);

} // namespace convscope
