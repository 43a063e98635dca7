#pragma once

#include "engine/io/read_options.h"

namespace convscope::io {

/// The sizes on the way from an asset to its tensor, with the options checked against them.
struct ReadPlan {
    int64_t batch = 1;
    /// As stored, without alpha. In a batch of grey and colour pictures, that of the colour ones.
    int64_t storedColors = 1;
    /// After the colour option, without alpha.
    int64_t colors = 1;
    bool keepsAlpha = false;
    int64_t height = 1;
    int64_t width = 1;
    Shape shape;
    /// The permutation that puts a tensor's channels first. Empty if none is needed.
    std::vector<int> axisOrder;
    /// False if a tensor's values pass through as they are.
    bool changesValues = true;

    int64_t channels() const { return colors + (keepsAlpha ? 1 : 0); }
    /// What a frame is scaled to before its middle is cut out.
    ReadOptions::Size scaledSize(ReadOptions::Size stored, const ReadOptions& options) const;
};

ReadPlan planReading(const Asset& asset, const ReadOptions& options);

} // namespace convscope::io
