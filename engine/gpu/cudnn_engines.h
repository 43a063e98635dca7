#pragma once

#include <array>
#include <vector>

#include "engine/gpu/cudnn_api.h"
#include "kernels/launch.h"

namespace convscope {

/// A convolution with no bias, scale or activation. Its tensors are aligned to `alignment`.
struct BareConv {
    static constexpr int64_t alignment = 16;
    using Pair = std::array<int64_t, 2>;

    DType type;
    Shape input, filters, output;
    Pair pad, stride, dilation;
};

/// The engines in full precision that cuDNN's graph API expects to be fastest. Some are faster than any of
/// the algorithms that its older calls can name.
std::vector<Launch> cudnnEngines(const Cudnn& api, const BareConv& conv);

} // namespace convscope
