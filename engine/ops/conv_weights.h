#pragma once

#include "engine/ops/presets.h"

namespace convscope {

/// What a convolution's `weights`, `layout` and `groups` mean for an input.
struct ConvWeights {
    /// K×(C/groups)×R×S, neither flipped nor repeated.
    Source filters;
    int groups;
    /// Whether all the filters are applied to each channel, which is then a group of its own.
    bool appliesToEach;

    /// Throws if they do not suit the input.
    static ConvWeights of(const Settings& settings, const Shape& input);
    int repeats() const { return appliesToEach ? groups : 1; }
};

/// A four-axis source, repeated along its first axis, with its maps turned by 180° if `flip`.
Source repeatedAndFlipped(const Source& source, int repeats, bool flip);

} // namespace convscope
