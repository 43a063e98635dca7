#pragma once

#include "engine/run/evaluate.h"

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

Tensor mapped(const Tensor& tensor, const std::function<double(double)>& function);
/// To `bits` bits after the point of an f32's significand.
double shortened(double value, int bits, bool rounds);

} // namespace convscope
