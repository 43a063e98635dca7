#pragma once

#include "engine/diagnosis/diagnosis.h"

namespace convscope {

/// A guess at how someone else computed a step.
struct Attempt {
    Experiment experiment;
    /// Done to the result, in order.
    std::vector<std::function<Tensor(const Tensor&)>> afterwards;
    /// If set, each factor of a product is cut to TF32's 11 bits: rounded, or else truncated.
    std::optional<bool> roundsToTf32;
    /// What is allowed besides the usual tolerance: relative to the largest value, and outright.
    double tolerance = 0;
    double slack = 0;

    /// The last step's result, on the host.
    Tensor result(Cache& cache, Progress& progress) const;
};

struct Suspect {
    /// An attempt takes at most one of a kind.
    QString kind;
    Cause cause;
    std::function<void(Attempt&)> apply;
    /// Whether it only allows for rounding, and so changes no value.
    bool isRounding = false;
};

/// The usual causes that could bear on the last step of `experiment`, likeliest first.
std::vector<Suspect> suspectsFor(const Experiment& experiment, const Tensor& theirs);

} // namespace convscope
