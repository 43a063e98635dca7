#include "engine/core/tensor.h"

#include <algorithm>

#include "engine/core/error.h"
#include "kernels/threads.h"

namespace convscope {
namespace {

/// Waking the other threads costs more than copying this many values.
constexpr int64_t worthThreads = 1 << 16;

} // namespace

Tensor::Tensor(Shape shape, DType type, Device& device)
    : shape_(std::move(shape)), type_(type), device_(&device) {
    try {
        memory_ = device.allocate(std::max<int64_t>(bytes(), 1));
    } catch (const Error& error) {
        fail(QObject::tr("No room for a %1 tensor. %2"), shape_, error.message());
    }
}

Tensor Tensor::of(Shape shape, const std::vector<double>& values, DType type) {
    Tensor tensor(std::move(shape), DType::F64);
    if (tensor.count() != std::ssize(values)) {
        fail(QObject::tr("%1 values do not fill a %2 tensor."), values.size(), tensor.shape());
    }
    std::copy(values.begin(), values.end(), tensor.values<double>().begin());
    return tensor.as(type);
}

Tensor Tensor::reshaped(Shape shape) const {
    return slice(0, std::move(shape));
}

Tensor Tensor::slice(int64_t first, Shape shape) const {
    if (first < 0 || first + elementCount(shape) > count()) {
        fail(QObject::tr("A %1 tensor has no %2 part at %3."), shape_, shape, first);
    }
    Tensor part = *this;
    part.shape_ = std::move(shape);
    part.memory_ = Memory(memory_, data() + first * sizeOf(type_));
    return part;
}

Tensor Tensor::on(Device& device) const {
    if (&device == device_) return *this;
    Tensor copy(shape_, type_, device);
    if (&device == &hostDevice()) {
        device_->download(copy.data(), data(), bytes());
    } else {
        device.upload(copy.data(), onHost().data(), bytes());
    }
    return copy;
}

std::vector<double> Tensor::toVector() const {
    const Tensor wide = as(DType::F64);
    return {wide.values<double>().begin(), wide.values<double>().end()};
}

Tensor Tensor::as(DType type) const {
    if (type == type_) return *this;
    Tensor converted(shape_, type);
    withType(type, [&]<class T>(T) {
        const std::span<T> target = converted.values<T>();
        forEach(count(), worthThreads, [&](int64_t index) { target[index] = static_cast<T>(at(index)); });
    });
    return converted;
}

Tensor Tensor::permuted(const std::vector<int>& order) const {
    if (std::is_sorted(order.begin(), order.end())) return *this;
    Shape shape;
    Shape strides;
    for (const int axis : order) {
        shape.push_back(shape_[axis]);
        strides.push_back(elementCount({shape_.begin() + axis + 1, shape_.end()}));
    }
    Tensor result(shape, type_);
    if (count() == 0) return result;

    // Bands of rows go through the columns together, so that a transposition uses whole cache lines.
    constexpr int64_t band = 32;
    const int64_t width = shape.back();
    const int64_t rows = count() / width;
    withType(type_, [&]<class T>(T) {
        const T* source = values<T>().data();
        T* target = result.values<T>().data();
        forEach((rows + band - 1) / band, worthThreads / (band * width) + 1, [&](int64_t number) {
            const int64_t top = number * band;
            const int64_t height = std::min(band, rows - top);
            int64_t starts[band] = {};
            for (int64_t row = 0, down = top % shape.end()[-2]; row < height; ++row, ++down) {
                // Dividing for every row would take most of the time where rows are a few channels long.
                if (row > 0 && down < shape.end()[-2]) {
                    starts[row] = starts[row - 1] + strides.end()[-2];
                    continue;
                }
                down %= shape.end()[-2];
                int64_t rest = top + row;
                for (size_t axis = shape.size() - 1; axis-- > 0; rest /= shape[axis]) {
                    starts[row] += rest % shape[axis] * strides[axis];
                }
            }
            for (int64_t left = 0; left < width; left += band) {
                for (int64_t row = 0; row < height; ++row) {
                    for (int64_t column = left; column < std::min(left + band, width); ++column) {
                        target[(top + row) * width + column] = source[starts[row] + column * strides.back()];
                    }
                }
            }
        });
    });
    return result;
}

} // namespace convscope
