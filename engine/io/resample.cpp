#include "engine/io/resample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace convscope::io {

std::vector<Taps> resamplingTaps(int64_t inputs, int64_t outputs, int64_t kept) {
    const double scale = static_cast<double>(inputs) / static_cast<double>(outputs);
    const double radius = std::max(scale, 1.0);
    const double skipped = std::nearbyint(static_cast<double>(outputs - kept) / 2);
    std::vector<Taps> all(kept);
    for (int64_t output = 0; output < kept; ++output) {
        const double centre = (skipped + static_cast<double>(output) + 0.5) * scale - 0.5;
        Taps& taps = all[output];
        taps.first = std::max<int64_t>(static_cast<int64_t>(std::floor(centre - radius)) + 1, 0);
        const int64_t end = std::min(static_cast<int64_t>(std::ceil(centre + radius)), inputs);
        for (int64_t input = taps.first; input < end; ++input) {
            taps.weights.push_back(radius - std::abs(static_cast<double>(input) - centre));
        }
        const double total = std::accumulate(taps.weights.begin(), taps.weights.end(), 0.0);
        for (double& weight : taps.weights) weight /= total;
    }
    return all;
}

void resampleRow(const double* source, const std::vector<Taps>& taps, double* target) {
    for (const auto& [first, weights] : taps) {
        *target++ = std::inner_product(weights.begin(), weights.end(), source + first, 0.0);
    }
}

} // namespace convscope::io
