#include "engine/core/shape.h"

namespace convscope {

int64_t elementCount(const Shape& shape) {
    constexpr int64_t ceiling = int64_t{1} << 56; // leaves room for bytes per element and for sums
    int64_t count = 1;
    for (const int64_t size : shape) count = size > 0 && count > ceiling / size ? ceiling : count * size;
    return count;
}

Shape withRank(Shape shape, size_t rank) {
    if (shape.size() < rank) shape.insert(shape.begin(), rank - shape.size(), 1);
    return shape;
}

int64_t channelCount(const Shape& shape) {
    return shape.size() < 3 ? 1 : shape.end()[-3];
}

Shape squeezed(Shape shape) {
    std::erase(shape, 1);
    return shape;
}

} // namespace convscope
