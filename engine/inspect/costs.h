#pragma once

#include "engine/ops/plan.h"

namespace convscope {

struct StepCost {
    /// Weights and biases, without the statistics of a batch normalisation.
    int64_t parameters = 0;
    double flops = 0;
    /// Of its result.
    double bytes = 0;
};

std::vector<StepCost> stepCosts(const Experiment& experiment, const Plan& plan);

} // namespace convscope
