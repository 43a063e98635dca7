#pragma once

#include <span>

#include "engine/core/device.h"
#include "engine/core/shape.h"
#include "kernels/dtype.h"

namespace convscope {

/// A dense row-major array on one device. Copies share the values, which nobody changes once they are shared.
class Tensor {
public:
    Tensor() = default;
    /// Uninitialised. Throws an Error that names the shape if it does not fit in memory.
    Tensor(Shape shape, DType type, Device& device = hostDevice());
    /// On the host, holding `values`.
    static Tensor of(Shape shape, const std::vector<double>& values, DType type = DType::F64);

    /// With no values, for asking what shape something would make of it.
    static Tensor outline(Shape shape) {
        Tensor tensor;
        tensor.shape_ = std::move(shape);
        return tensor;
    }

    bool isNull() const { return !memory_; }
    const Shape& shape() const { return shape_; }
    DType type() const { return type_; }
    Device& device() const { return *device_; }
    int64_t count() const { return elementCount(shape_); }
    int64_t bytes() const { return count() * sizeOf(type_); }
    std::byte* data() const { return memory_.get(); }

    /// The same values under another shape of equal count.
    Tensor reshaped(Shape shape) const;
    /// The values from `first` on that fill `shape`, shared with this tensor.
    Tensor slice(int64_t first, Shape shape) const;
    /// This tensor if it is on `device`, and otherwise a copy there.
    Tensor on(Device& device) const;
    Tensor onHost() const { return on(hostDevice()); }

    // The rest is for tensors on the host.
    template <class T>
    std::span<T> values() const {
        return {reinterpret_cast<T*>(data()), static_cast<size_t>(count())};
    }
    double at(int64_t index) const {
        return type_ == DType::F32 ? reinterpret_cast<const float*>(data())[index]
                                   : reinterpret_cast<const double*>(data())[index];
    }
    std::vector<double> toVector() const;
    /// This tensor if it has that type, and otherwise a converted copy.
    Tensor as(DType type) const;
    /// Axis i of the result is axis `order[i]` of this tensor.
    Tensor permuted(const std::vector<int>& order) const;

private:
    Shape shape_;
    DType type_ = DType::F32;
    Device* device_ = nullptr;
    Memory memory_;
};

} // namespace convscope
