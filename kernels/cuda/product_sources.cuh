#pragma once

#include "kernels/cuda/common.cuh"

// Where the product kernel finds its matrices. A source is made for one product of a batch, and for the
// `Width` columns of one tile.

namespace convscope::cuda {

/// Where a column of C starts in the output and how it goes on, and the epilogue's numbers for its first
/// value.
struct OutputColumn {
    int64_t offset, stride;
    int biasRow;
    int64_t biasColumn;
};

template <class T, int Width>
class PlainSource {
public:
    const int rows, columns, depth;
    const T* left;

    __device__ PlainSource(const ProductPlan<MatmulProblem>& plan, const Operands& operands, int matrix,
                           int64_t firstColumn)
        : rows(plan.problem.rows),
          columns(plan.problem.columns),
          depth(plan.problem.depth),
          matrix_(matrix),
          columnsLeft_(static_cast<int>(columns - firstColumn)) {
        const Broadcast::Offsets at = plan.problem.batch.offsets(matrix);
        left = operands.in<T>(0) + at.left * rows * depth;
        right_ = operands.in<T>(1) + at.right * depth * columns + firstColumn;
    }

    /// Whether the tile lies inside B, and its rows are aligned to packs.
    __device__ bool hasWholeRows() const {
        return columnsLeft_ >= Width && columns % Pack<T>::count == 0 && uintptr_t(right_) % packBytes == 0;
    }

    /// Copies `Rows` rows of B from `firstRow` on, of which `present` exist.
    template <int Rows, int Warps, bool Whole>
    __device__ __forceinline__ void copyRows(T* target, int firstRow, int present) const {
        if constexpr (Whole) {
            constexpr int rowPacks = Width / Pack<T>::count;
            const T* source = right_ + int64_t{firstRow + int(threadIdx.x / rowPacks)} * columns;
#pragma unroll
            for (int row = 0; row < Rows; row += Warps * warpLanes / rowPacks) {
                startCopy(
                    reinterpret_cast<Pack<T>*>(target) + row * rowPacks + threadIdx.x,
                    reinterpret_cast<const Pack<T>*>(stepped(source, columns, row)) + threadIdx.x % rowPacks);
            }
        } else {
            const T* source = right_ + int64_t{firstRow + warp()} * columns + lane();
#pragma unroll
            for (int row = 0; row < Rows; row += Warps) {
#pragma unroll
                for (int x = 0; x < Width; x += warpLanes) {
                    startCopy(target + (warp() + row) * Width + lane() + x, stepped(source, columns, row) + x,
                              row < present - warp() && x < columnsLeft_ - lane());
                }
            }
        }
    }

    __device__ OutputColumn outputColumn(int64_t column) const {
        return {int64_t{matrix_} * rows * columns + column, columns, 0, column};
    }

private:
    const T* right_;
    int matrix_, columnsLeft_;
};

/// A product for each group. Its columns run through all the images, so that small maps still fill tiles.
template <class T, int Width>
class Im2colSource {
public:
    const int rows, depth;
    const int64_t columns;
    const T* left;

    __device__ Im2colSource(const ProductPlan<ConvProblem>& plan, const Operands& operands, int group,
                            int64_t firstColumn)
        : rows(plan.problem.groupFilters()),
          depth(plan.problem.filterSize()),
          columns(plan.problem.batch * plan.problem.outputArea()),
          left(operands.in<T>(1) + int64_t{group} * rows * depth),
          plan_(plan),
          conv_(plan.problem),
          group_(group) {
#pragma unroll
        for (int i = 0; i < count; ++i) {
            // Columns beyond the matrix repeat its last one. Their sums are never written.
            const int64_t column = min(firstColumn + lane() + i * warpLanes, columns - 1);
            const int64_t line = column / conv_.x.output;
            const int64_t image = line / conv_.y.output;
            windows_[i] = {operands.in<T>(0) +
                               (image * conv_.channels + group * conv_.groupChannels()) * conv_.inputArea(),
                           conv_.y.position(static_cast<int>(line - image * conv_.y.output), 0),
                           conv_.x.position(static_cast<int>(column - line * conv_.x.output), 0)};
            windows_[i].corner += int64_t{windows_[i].top} * conv_.x.input + windows_[i].left;
        }
    }

    __device__ bool hasWholeRows() const {
        return conv_.border == Border::Zero;
    }

    template <int Rows, int Warps, bool Whole>
    __device__ __forceinline__ void copyRows(T* target, int firstRow, int present) const {
#pragma unroll(Whole ? Rows : 1)
        for (int row = 0; row < Rows; row += Warps)
            copyRow<Whole>(target + (warp_ + row) * Width + lane(), firstRow + warp_ + row,
                           Whole || warp_ + row < present);
    }

    __device__ OutputColumn outputColumn(int64_t column) const {
        const int64_t area = conv_.outputArea();
        const int64_t image = column / area;
        const int64_t position = column - image * area;
        return {(image * conv_.filters + group_ * rows) * area + position, area, group_ * rows, position};
    }

private:
    /// Of the columns that a lane copies, which lie a warp apart.
    static constexpr int count = Width / warpLanes;

    /// The first tap of a column, in the group's first channel. It may lie in the padding.
    struct Window {
        const T* corner;
        int top, left;
    };

    template <bool Whole>
    __device__ __forceinline__ void copyRow(T* target, int k, bool present) const {
        int channel = k;
        const int across = take(channel, plan_.tapsAcross) * conv_.x.dilation;
        const int down = take(channel, plan_.tapsDown) * conv_.y.dilation;
        const int64_t offset = channel * conv_.inputArea() + int64_t{down} * conv_.x.input + across;
        if (Whole || conv_.border == Border::Zero) {
#pragma unroll
            for (int i = 0; i < count; ++i) {
                const Window& window = windows_[i];
                startCopy(target + i * warpLanes, window.corner + offset,
                          present & isWithin(window.top + down, conv_.y.input) &
                              isWithin(window.left + across, conv_.x.input));
            }
        } else {
#pragma unroll
            for (int i = 0; i < count; ++i) {
                const Window& window = windows_[i];
                const int y = sourceIndex(window.top + down, conv_.y.input, conv_.border);
                const int x = sourceIndex(window.left + across, conv_.x.input, conv_.border);
                const int64_t inward =
                    int64_t{y - window.top - down} * conv_.x.input + (x - window.left - across);
                startCopy(target + i * warpLanes, window.corner + offset + inward, present);
            }
        }
    }

    const ProductPlan<ConvProblem>& plan_;
    const ConvProblem& conv_;
    int group_;
    int warp_ = uniformWarp();
    Window windows_[count];
};

} // namespace convscope::cuda
