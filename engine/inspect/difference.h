#pragma once

#include "engine/core/tensor.h"

namespace convscope {

struct Difference {
    /// first − second, on the host. Equal infinities and two NaNs give 0, and a NaN on one side gives NaN.
    Tensor values;
    /// Where it is NaN, or else largest.
    int64_t worstIndex = 0;
    double rootMeanSquare = 0;
    int64_t unequal = 0;

    /// The tensors can be of any type, on any device. Throws if their shapes differ by more than axes of
    /// size 1.
    static Difference of(const Tensor& first, const Tensor& second);
};

} // namespace convscope
