#pragma once

#include "engine/inspect/summary.h"

namespace convscope {

/// What a colour scale needs to know of some values.
struct ValueRange {
    /// Of the finite values, exactly.
    double low = 0;
    double high = 0;
    /// The same without the outermost half per cent, from a sample.
    double usualLow = 0;
    double usualHigh = 0;
    double mean = 0;
    /// The mean magnitude, by which maps are sorted.
    double response = 0;
    bool hasNonFinite = false;

    /// A sharpened photograph overshoots 0..1 a little, and still counts. Its edges do not.
    bool looksLikePhoto() const { return usualLow > -1 && usualHigh < 2 && mean > 0.15; }
    bool isDead() const { return low == 0 && high == 0 && !hasNonFinite; }
};

/// A tensor made ready to be shown. It stays on its device; only the overview is on the host.
struct Maps {
    Tensor tensor;
    MapShape shape;
    Summary overview;
    std::vector<ValueRange> each;
    ValueRange all;

    static std::shared_ptr<const Maps> of(const Tensor& tensor);
    int64_t channels() const { return channelCount(tensor.shape()); }
};

using MapsPtr = std::shared_ptr<const Maps>;

} // namespace convscope
