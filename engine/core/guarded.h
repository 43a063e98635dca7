#pragma once

#include <algorithm>

#include "engine/core/tensor.h"

namespace convscope {

/// A poisoned tensor inside a larger poisoned block, which shows up a kernel that strays from it.
class Guarded {
public:
    /// `band` values lie on each side.
    Guarded(const Shape& shape, DType type, Device& device, int64_t band = 1024)
        : band_(band),
          block_({elementCount(shape) + 2 * band}, type, device),
          tensor_(block_.slice(band, shape)) {
        device.poison(block_.data(), block_.bytes());
    }

    const Tensor& tensor() const { return tensor_; }

    bool bandsIntact() const {
        const auto intact = [&](int64_t first) {
            const Tensor values = block_.slice(first, {band_}).onHost();
            return std::all_of(values.data(), values.data() + values.bytes(),
                               [](std::byte byte) { return byte == std::byte{0xFF}; });
        };
        return intact(0) && intact(band_ + tensor_.count());
    }

private:
    int64_t band_;
    Tensor block_;
    Tensor tensor_;
};

} // namespace convscope
