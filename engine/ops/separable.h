#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/core/tensor.h"

namespace convscope {

/// A filter as the outer product of a column and a row. The column's largest value is 1.
struct Factors {
    std::vector<double> column;
    std::vector<double> row;

    /// Nothing unless every tap is the product to within a few roundings in `type`.
    static std::optional<Factors> of(std::span<const double> taps, int columns, DType type);
};

/// A K×1×R×S bank as its columns, K×1×R×1, and its rows, K×1×1×S, if every filter is separable.
std::optional<std::pair<Tensor, Tensor>> separateBank(const Tensor& bank);

} // namespace convscope
