#pragma once

#include "kernels/cpu/tasks.h"

// Tensors hold one map after another, and a small map fills few vectors. Kernels for small maps turn a patch
// round, so that a pixel's channels lie side by side, and turn their sums back.

namespace convscope::cpu {

/// How much input `outputs` neighbours read.
inline int spanOf(Axis axis, int outputs) {
    axis.output = outputs;
    return axis.span();
}

/// Whether windows are small and dense enough for a patch's whole input to be copied.
inline bool hasCompactWindows(const ConvProblem& conv) {
    return std::max(spanOf(conv.y, 2), spanOf(conv.x, 2)) <= 20;
}

/// Copies what a patch reads of `channels` maps, through the border, as pixels of `depth` values.
template <class T>
void copyPixels(const Simd<T>& loops, const ConvProblem& conv, const Patch& patch, const T* maps,
                int channels, T* pixels, int depth, int64_t rowStride) {
    const int left = conv.x.position(patch.left, 0);
    const int width = spanOf(conv.x, patch.width);
    for (int y = 0; y < spanOf(conv.y, patch.rows); ++y, pixels += rowStride) {
        if (y % conv.y.stride >= spanOf(conv.y, 1)) continue;
        const int row = borderIndex(conv.y.position(patch.top, 0) + y, conv.y.input, conv.border);
        for (int x = 0, count = 0; x < width; x += count) {
            const int column = borderIndex(left + x, conv.x.input, conv.border);
            count = row < 0                             ? width
                    : column >= 0 && column == left + x ? std::min(width - x, conv.x.input - column)
                                                        : 1;
            if (row < 0 || column < 0) {
                std::fill_n(pixels + x * depth, count * depth, T(0));
            } else {
                loops.transpose(maps + int64_t{row} * conv.x.input + column, conv.inputArea(), channels,
                                count, pixels + x * depth, depth);
            }
        }
    }
}

/// Turns a patch's sums back into maps, and hands them to `write` in blocks.
template <class T>
class PatchWriter {
public:
    /// For patches of up to `area` pixels.
    PatchWriter(const ConvProblem& conv, int area)
        : output_(conv.x.output), stride_(oddLines<T>(area + loops_.lanes)) {}

    int64_t scratchCount() const { return loops_.lanes * stride_; }

    /// `sums` has rows of `pitch` pixels, each of `depth` values.
    template <class Write>
    void operator()(const Patch& patch, int firstFilter, int filters, const T* sums, int depth, int pitch,
                    T* scratch, Write write) const {
        const int together = pitch == patch.width ? patch.rows : 1;
        const int writtenTogether = patch.width == output_ ? patch.rows : 1;
        for (int done = 0; done < filters; done += loops_.lanes) {
            const int count = std::min(loops_.lanes, filters - done);
            for (int y = 0; y < patch.rows; y += together) {
                loops_.transpose(sums + y * pitch * depth + done, depth, together * patch.width, count,
                                 scratch + y * patch.width, stride_);
            }
            for (int y = 0; y < patch.rows; y += writtenTogether) {
                write({scratch + y * patch.width, stride_, count, writtenTogether * patch.width,
                       firstFilter + done, int64_t{patch.top + y} * output_ + patch.left});
            }
        }
    }

private:
    Simd<T> loops_ = simd<T>();
    int output_;
    int64_t stride_;
};

} // namespace convscope::cpu
