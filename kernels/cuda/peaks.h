#pragma once

#include <cstdint>

namespace convscope::cuda {

/// Each thread runs this many independent chains of multiply-adds, each so many rounds long.
constexpr int peakChains = 8;
constexpr int peakRounds = 2048;

struct PeakProblem {
    int64_t threads;
    double factor = 0.5;
};

} // namespace convscope::cuda
