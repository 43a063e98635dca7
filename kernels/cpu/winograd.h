#pragma once

#include <cmath>
#include <limits>

#include "kernels/cpu/tasks.h"
#include "kernels/reference/reference.h"

// Winograd's transforms subtract inputs from each other, which can turn an infinity into NaN, or a huge value
// into an infinity. A kernel that meets a sum that is not finite looks for such a cause, and then sums those
// outputs directly. A NaN that came from a NaN is right as it is.

namespace convscope::cpu {

/// Whether a patch's input, or the weights of some filters of one group, hold such a cause.
template <class T>
bool mayOverflow(const ConvProblem& conv, const Operands& operands, const Patch& patch, int64_t firstFilter,
                 int filters) {
    const auto isHuge = [](T value) { return std::abs(value) > std::numeric_limits<T>::max() * T(1e-12); };
    const T* maps = operands.in<T>(0) +
                    (patch.image * conv.channels + firstFilter / conv.groupFilters() * conv.groupChannels()) *
                        conv.inputArea();
    const int bottom = conv.y.position(patch.top + patch.rows - 1, conv.y.taps - 1);
    const int right = conv.x.position(patch.left + patch.width - 1, conv.x.taps - 1);
    for (int channel = 0; channel < conv.groupChannels(); ++channel, maps += conv.inputArea()) {
        for (int y = conv.y.position(patch.top, 0); y <= bottom; ++y) {
            const int64_t row = borderIndex(y, conv.y.input, conv.border);
            for (int x = conv.x.position(patch.left, 0); row >= 0 && x <= right; ++x) {
                const int column = borderIndex(x, conv.x.input, conv.border);
                if (column >= 0 && isHuge(maps[row * conv.x.input + column])) return true;
            }
        }
    }
    const T* weights = operands.in<T>(1) + firstFilter * conv.filterSize();
    return std::any_of(weights, weights + int64_t{filters} * conv.filterSize(), isHuge);
}

/// Mends the sums of a block that is about to be finished.
template <class T>
void redoNonFinite(ConvProblem conv, Operands operands, int64_t image,
                   const typename Finisher<T>::Block& block) {
    conv.epilogue = {};
    operands.inputs[2] = nullptr;
    for (int row = 0; row < block.rows; ++row) {
        T* const sums = const_cast<T*>(block.sums) + row * block.sumStride;
        const int64_t first =
            (image * conv.filters + block.firstRow + row * block.rowStep) * conv.outputArea() +
            block.firstColumn + row * block.columnStep;
        for (int64_t at = 0; at < block.count; ++at) {
            if (!std::isfinite(sums[at]))
                sums[at] = reference::outputAt<T, T>(conv, operands, first + at).value;
        }
    }
}

} // namespace convscope::cpu
