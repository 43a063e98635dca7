#pragma once

#include <optional>
#include <vector>

#include "engine/io/asset.h"

namespace convscope {

/// How an asset becomes a tensor. Applied in the order of the members.
struct ReadOptions {
    enum class Alpha { White, Black, Drop, Keep };
    enum class Color { Auto, Gray, Rgb, Bgr };
    struct Size {
        int64_t height, width;
    };
    struct Range {
        double low, high;
    };

    /// A tensor file is H×W×C or N×H×W×C, and is turned to channels first.
    bool channelsLast = false;
    Alpha alpha = Alpha::White;
    Color color = Color::Auto;
    std::optional<Size> resize;
    /// If set, the picture keeps its proportions, and the result is this share of its middle.
    std::optional<double> crop;
    /// Where 0 and 1 go.
    Range range{0, 1};
    /// Empty, one value, or one for each channel.
    std::vector<double> mean;
    std::vector<double> deviation;
};

/// The shape that `toTensor` gives, found without allocating. Throws if the options do not suit the asset.
Shape shapeAsRead(const Asset& asset, const ReadOptions& options);

/// A tensor asset that needs no change is shared, not copied.
Tensor toTensor(const Asset& asset, const ReadOptions& options, DType type);

} // namespace convscope
