#pragma once

#include "engine/core/tensor.h"
#include "engine/ops/plan.h"
#include "kernels/launch.h"

namespace convscope {

struct Verdict {
    /// The first wrong value, for the user. Empty if there is none.
    QString failure;
    /// The largest difference, relative to the largest right value.
    double error = 0;
    int64_t checked = 0;
    int64_t total = 0;

    bool passed() const { return failure.isEmpty(); }
    void merge(const Verdict& other);
};

/// Checks a kernel's output against the reference in f64, on the same inputs. All tensors are on the host.
///
/// If checking everything would sum more than `budget` terms, it takes the borders, any NaNs, and a fresh
/// random sample. Each value may be off by the worst case of rounding its own sum.
Verdict verify(const Problem& problem, const std::vector<Tensor>& inputs, const Tensor& output,
               const Launch& launch, int64_t budget = 4'000'000);

/// Of its finite values.
double largestMagnitude(const Tensor& tensor);

/// Compares every value, allowing `slack` plus `tolerance` times the largest expected one. NaN matches only
/// NaN.
Verdict compare(const Tensor& actual, const Tensor& expected, double tolerance, double slack = 0);

/// "[0, 2, 17, 5]".
QString indexText(const Shape& shape, int64_t index);

} // namespace convscope
