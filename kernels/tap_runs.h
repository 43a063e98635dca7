#pragma once

#include <algorithm>
#include <numeric>

#include "kernels/problem.h"

namespace convscope {

/// Turns a strided or dilated axis into a few plain ones, so that inner loops always read neighbours.
///
/// At stride 2, the even taps only ever meet even inputs, and the odd taps odd ones. Each such set of taps is
/// a run. Copy every second input for a run, and it is a stride-1 filter over the copy. Long runs are cut
/// into pieces, which bounds the size of a copy.
struct TapRuns {
    struct Run {
        int firstTap;
        /// Can be 0 for the last piece of a short phase.
        int taps;
    };

    int filterTaps;
    /// From one tap of a run to the next, in the filter.
    int tapStep;
    /// From one tap of a run to the next, in the run's copy of the input.
    int spacing;
    int phases;
    int longest;
    int count;

    /// A run reaches at most `reach` samples beyond its first tap, and is cut into single taps if they
    /// lie more than `widestSpacing` apart.
    static TapRuns of(const Axis& axis, int reach, int widestSpacing) {
        const int common = std::gcd(axis.stride, axis.dilation);
        const int step = axis.stride / common;
        const int gap = axis.dilation / common;
        const int phaseTaps = ceilDiv(axis.taps, step);
        const int pieces = gap > widestSpacing ? phaseTaps : ceilDiv(phaseTaps, reach / gap + 1);
        const int taps = ceilDiv(phaseTaps, pieces);
        const int phaseCount = std::min(step, axis.taps);
        return {axis.taps, step, taps == 1 ? 1 : gap, phaseCount, taps, phaseCount * pieces};
    }

    CONVSCOPE_SHARED Run operator[](int index) const {
        const int first = index % phases + index / phases * longest * tapStep;
        const int left = first < filterTaps ? ceilDiv(filterTaps - first, tapStep) : 0;
        return {first, left < longest ? left : longest};
    }

    /// Samples that a copy needs beyond one for each output.
    CONVSCOPE_SHARED int halo() const { return (longest - 1) * spacing; }
};

} // namespace convscope
