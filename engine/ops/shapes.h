#pragma once

#include <array>
#include <set>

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

/// Counts a negative axis from the end. Throws if there is no such axis.
int checkedAxis(int64_t axis, size_t rank);
/// The axes that the `axis` setting names, or all of them.
std::set<int> axesOf(const Settings& settings, size_t rank);

/// N×K×H×W with the axes that `input` has, and more only where it needs them.
Shape withInputsAxes(Shape shape, const Shape& input);

inline int64_t spanOf(int taps, int dilation) {
    return int64_t{taps - 1} * dilation + 1;
}

struct Pad {
    int64_t before, after;
};

/// What the named paddings come to along one axis.
struct PadNeeds {
    int64_t span;
    /// In all, for `same`.
    int64_t total;
};

/// The step's `pad` setting, down and across.
std::array<Pad, 2> padsOf(const Settings& settings, PadNeeds down, PadNeeds across);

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
Setting borderSetting();

struct BroadcastResult {
    Shape shape;
    Broadcast plan;
};

/// Nothing if NumPy would not broadcast the two together.
std::optional<BroadcastResult> broadcast(const Shape& left, const Shape& right);

} // namespace convscope
