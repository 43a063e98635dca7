#pragma once

#include "engine/diagnosis/attempt.h"
#include "engine/diagnosis/diagnosis.h"

namespace convscope {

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
