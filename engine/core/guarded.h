#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "engine/core/tensor.h"

namespace convscope {

/// A poisoned tensor between two bands of NaN, which show up a kernel that strays from it.
class Guarded {
public:
    /// `band` values lie on each side.
    Guarded(const Shape& shape, DType type, Device& device, int64_t band = 1024)
        : band_({band}, type),
          block_({elementCount(shape) + 2 * band}, type, device),
          tensor_(block_.slice(band, shape)) {
        // Each has NaNs of its own, or a kernel that copied one's band into another's would leave no trace.
        static std::atomic<uint32_t> made = 0;
        std::ranges::fill(std::span(reinterpret_cast<uint32_t*>(band_.data()), band_.bytes() / 4),
                          0xFFFF'0000 | (made++ & 0x7FFF));
        device.poison(tensor_.data(), tensor_.bytes());
        for (const Tensor& side : sides()) device.upload(side.data(), band_.data(), band_.bytes());
    }

    const Tensor& tensor() const { return tensor_; }

    bool bandsIntact() const {
        return std::ranges::all_of(sides(), [this](const Tensor& side) {
            return std::memcmp(side.onHost().data(), band_.data(), band_.bytes()) == 0;
        });
    }

private:
    std::array<Tensor, 2> sides() const {
        return {block_.slice(0, band_.shape()), block_.slice(band_.count() + tensor_.count(), band_.shape())};
    }

    Tensor band_;
    Tensor block_;
    Tensor tensor_;
};

} // namespace convscope
