#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace convscope {

/// Sizes from the outermost axis to the innermost. Empty for a single number.
using Shape = std::vector<int64_t>;

/// Saturates rather than overflows, so that an absurd shape fails the memory check like any large one.
int64_t elementCount(const Shape& shape);

/// The same elements with leading axes of size 1 added until there are `rank` axes.
Shape withRank(Shape shape, size_t rank);

/// The size of the third axis from the end, or 1 if there is none.
int64_t channelCount(const Shape& shape);

/// The shape without its axes of size 1.
Shape squeezed(Shape shape);

} // namespace convscope
