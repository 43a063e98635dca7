#pragma once

#include <cmath>

#include "engine/core/tensor.h"

namespace convscope {

/// Of the finite values; the others are counted apart.
struct Statistics {
    int64_t finite = 0;
    int64_t nans = 0;
    int64_t infinities = 0;
    int64_t zeros = 0;
    double low = INFINITY;
    double high = -INFINITY;
    double mean = 0;
    double deviation = 0;
    /// Equal bins from `low` to `high`.
    std::vector<int64_t> histogram;

    /// The tensor can be on any device.
    static Statistics of(const Tensor& tensor, int bins = 0);
};

} // namespace convscope
