#pragma once

#include "engine/ops/settings.h"
#include "kernels/problem.h"

// Shape rules that several operations share.

namespace convscope {

/// A tensor as a batch of images. Missing leading axes count as 1.
struct Images {
    int batch, channels, height, width;

    /// Throws if there are more than four axes.
    static Images of(const Shape& shape);
};

/// Throws if a size is beyond what the kernels index with an int.
int checkedSize(int64_t size);

struct Window {
    Settings::Pair taps, stride, dilation{1, 1};
    /// Count a last window that overhangs the padding, if it starts before the padding does.
    bool ceil = false;
};

/// The two axes of a sliding window, under the step's `pad` setting.
struct Sliding {
    Axis y, x;
    Settings::Pair padAfter;

    /// Throws if the output would be empty.
    static Sliding of(const Images& input, const Window& window, const Settings& settings);
};

Setting paddingSetting(const QString& fallback);

struct BroadcastResult {
    Shape shape;
    Broadcast plan;
};

/// Nothing if NumPy would not broadcast the two together.
std::optional<BroadcastResult> broadcast(const Shape& left, const Shape& right);

} // namespace convscope
