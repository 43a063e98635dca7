#pragma once

#include "engine/run/evaluate.h"
#include "engine/run/verify.h"

namespace convscope {

/// One way in which someone else's computation differs.
struct Cause {
    /// "flip=true", or a few words where there is no such setting.
    QString name;
    /// What it means, and what other libraries call it.
    QString meaning;
};

/// Why is my answer different?
struct Diagnosis {
    Verdict verdict;
    /// The largest difference that passes, relative to the largest value.
    double tolerance = 0;
    /// Where the values differ. Empty if they match, or if the shapes do not.
    QString whereabouts;
    /// The fewest usual causes that together account for the whole difference. Empty if none do.
    std::vector<Cause> causes;
    /// Others that fit just as well, such as two borders that agree on the first pixel.
    QStringList alternatives;
    /// The experiment with the causes' settings, if they have any.
    std::optional<Experiment> adjusted;

    /// "flip=true + border=wrap".
    QString causeNames() const;
    /// For the user, with a line for each finding.
    QString text(const QString& fileName) const;
};

/// Checks results against one step. It keeps what it computes, so many files are checked quickly.
class Examiner {
public:
    /// `ours` is the step's result, on the host. Without a `tolerance`, it follows the precision and the
    /// sums.
    Examiner(Experiment experiment, int step, Tensor ours, std::optional<double> tolerance = {});

    /// Throws Cancelled if it is stopped.
    Diagnosis examine(const Asset& theirs, Progress& progress);

private:
    Experiment experiment_;
    Tensor ours_;
    std::optional<double> tolerance_;
    Cache cache_;
};

/// Someone's result in the shape of ours, if it is that shape with axes of size 1, or with maps stacked as in
/// a CSV.
Tensor inShapeOf(const Tensor& ours, const Tensor& theirs);

/// In words: how many values are off by more than `allowed`, and whether they keep to the edges or to some
/// maps.
QString whereabouts(const Tensor& ours, const Tensor& theirs, double allowed);

/// A CSV table with a row for each file in `folder` and below, but `report`. Returns whether all match.
bool examineSubmissions(Examiner& examiner, const QString& folder, const QString& report, QString& csv);

} // namespace convscope
