#pragma once

#include <cstdint>
#include <vector>

namespace convscope::io {

/// The inputs that make one output along an axis.
struct Taps {
    int64_t first = 0;
    /// None is zero, so a NaN spreads no further than it must. They add up to 1.
    std::vector<double> weights;
};

/// Bilinear, widened when shrinking so that it does not alias: what Pillow and torchvision compute.
/// Only the middle `kept` outputs are made.
std::vector<Taps> resamplingTaps(int64_t inputs, int64_t outputs, int64_t kept);

void resampleRow(const double* source, const std::vector<Taps>& taps, double* target);

} // namespace convscope::io
