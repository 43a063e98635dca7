// C = A × B in blocks. A task owns a block of C, and packs B a slab at a time into panels as wide as the
// inner loop. A convolution is the same product, with the filters as A and the im2col matrix as B.

#include <utility>
#include <vector>

#include "kernels/cpu/tasks.h"

namespace convscope::cpu {
namespace {

/// Where one matrix of a batch lies.
template <class T>
struct Matrices {
    const T* left;
    /// Of what B is read from.
    const T* right;
    /// The output that the epilogue's rows count from, and this matrix's first row in it.
    T* output;
    int64_t firstRow;
};

template <class T>
struct PlainOperands {
    static constexpr bool isMatrix = true;
    MatmulProblem problem;
    int64_t count = problem.batch.count();
    int rows = problem.rows;
    int64_t columns = problem.columns;
    int depth = problem.depth;

    Matrices<T> locate(const Operands& operands, int64_t index) const {
        const Broadcast::Offsets at = problem.batch.offsets(index);
        return {operands.in<T>(0) + at.left * rows * depth, operands.in<T>(1) + at.right * depth * columns,
                operands.out<T>() + index * rows * columns, 0};
    }
    /// `width` values of row `k` of B. They are either in place or put into `buffer`.
    const T* rightRow(const Simd<T>& /*loops*/, const T* right, int k, int64_t column, int /*width*/,
                      T* /*buffer*/) const {
        return right + k * columns + column;
    }
};

template <class T>
struct Im2colOperands {
    static bool isUntouched(const Axis& axis) {
        return axis.taps == 1 && axis.stride == 1 && axis.output == axis.input && axis.padBefore == 0;
    }

    ConvProblem problem;
    /// For 1×1 filters, the maps are the im2col matrix.
    bool isMatrix = isUntouched(problem.y) && isUntouched(problem.x);
    int64_t count = int64_t{problem.batch} * problem.groups;
    int rows = problem.groupFilters();
    int64_t columns = problem.outputArea();
    int depth = problem.filterSize();

    Matrices<T> locate(const Operands& operands, int64_t index) const {
        const int64_t firstFilter = index % problem.groups * rows;
        return {operands.in<T>(1) + firstFilter * depth,
                operands.in<T>(0) + index * problem.groupChannels() * problem.inputArea(),
                operands.out<T>() + index / problem.groups * problem.filters * columns, firstFilter};
    }
    const T* rightRow(const Simd<T>& loops, const T* maps, int k, int64_t column, int width,
                      T* buffer) const {
        if (isMatrix) return maps + k * columns + column;
        const ConvProblem& conv = problem;
        const T* map = maps + k / (conv.y.taps * conv.x.taps) * conv.inputArea();
        const int tapY = k / conv.x.taps % conv.y.taps;
        const int tapX = k % conv.x.taps;
        auto y = static_cast<int>(column / conv.x.output);
        auto x = static_cast<int>(column % conv.x.output);
        for (int done = 0; done < width; ++y, x = 0) {
            const int length = std::min(conv.x.output - x, width - done);
            RowCopier<T>(loops, conv, conv.x.position(x, tapX), length)(map, conv.y.position(y, tapY),
                                                                        buffer + done);
            done += length;
        }
        return buffer;
    }
};

template <class T, class Source>
class BlockedProduct {
public:
    explicit BlockedProduct(const Source& source)
        : source_(source),
          finish_(source.problem.epilogue, source.problem.outputs()),
          inPlace_(source.isMatrix && source.rows <= loops_.productRows),
          slabDepth_(evenPiece(source.depth,
                               inPlace_            ? 16
                               : source.rows < 256 ? 128
                                                   : 400,
                               1)),
          blockWidth_(
              evenPiece(source.columns,
                        inPlace_ ? std::min<int64_t>(8192 / sizeof(T), ceilDiv(source.columns, threadCount()))
                                 : 1152 / sizeof(T),
                        loops_.productWidth)) {
        // Blocks of columns can differ in width, so each is shared out evenly by rows if they are few or
        // tall.
        const bool byRows = source.count * ceilDiv(source.columns, blockWidth_) < wantedTasks() ||
                            source.rows >= 512 * threadCount();
        const int64_t parts = roundUp(ceilDiv(int64_t{source.rows}, 2304), byRows ? threadCount() : 1);
        blockRows_ = static_cast<int>(roundUp(ceilDiv(int64_t{source.rows}, parts), loops_.productRows));
        for (int64_t k = 0; k < slabDepth_; ++k) {
            offsets_.push_back(k * loops_.productWidth);
            rowStarts_.push_back(k * source.columns);
        }
    }

    int64_t tasks() const {
        return source_.count * ceilDiv(source_.rows, blockRows_) * ceilDiv(source_.columns, blockWidth_);
    }
    int64_t scratchCount() const { return int64_t{blockWidth_} * (blockRows_ + slabDepth_ + 1); }

    void run(Task task, const Operands& operands, T* scratch) const {
        int64_t rest = task.index;

        const int64_t left = take(rest, ceilDiv(source_.columns, blockWidth_)) * blockWidth_;
        const int64_t top = take(rest, ceilDiv(source_.rows, blockRows_)) * blockRows_;
        const auto width = static_cast<int>(std::min<int64_t>(blockWidth_, source_.columns - left));
        const auto height = static_cast<int>(std::min<int64_t>(blockRows_, source_.rows - top));
        const Matrices<T> at = source_.locate(operands, rest);
        T* const sums = scratch;
        T* const panels = sums + blockWidth_ * blockRows_;

        for (int k = 0; k < source_.depth; k += slabDepth_) {
            const int depth = std::min(slabDepth_, source_.depth - k);
            const int unpacked = inPlace_ ? width / loops_.productWidth * loops_.productWidth : 0;
            pack(at.right, k, depth, left + unpacked, width - unpacked, panels);
            constexpr int64_t bytes = sizeof(T);
            const int panelCount = ceilDiv(width, loops_.productWidth);
            const int nextDepth =
                source_.isMatrix && !inPlace_ ? std::min(slabDepth_, source_.depth - k - depth) : 0;
            Prefetcher nextSlab({nextDepth > 0 ? at.right + (k + depth) * source_.columns + left : nullptr,
                                 width * bytes, nextDepth, source_.columns * bytes},
                                int64_t{panelCount} * ceilDiv(height, loops_.productRows));
            for (int row = 0; row < height; row += loops_.productRows) {
                const int rows = std::min(loops_.productRows, height - row);
                T* const rowSums = sums + row * blockWidth_;
                Prefetcher nextRows(
                    {at.left + (top + row + rows - 1) * source_.depth + k +
                         (row + rows < height ? source_.depth : 0),
                     depth * bytes, std::min(loops_.productRows, height - row - rows), source_.depth * bytes},
                    panelCount);
                for (int x = 0; x < width; x += loops_.productWidth) {
                    nextSlab.step();
                    nextRows.step();
                    const T* right = x < unpacked ? at.right + k * source_.columns + left + x
                                                  : panels + (x - unpacked) * slabDepth_;
                    loops_.product({at.left + (top + row) * source_.depth + k,
                                    source_.depth,
                                    right,
                                    (x < unpacked ? rowStarts_ : offsets_).data(),
                                    depth,
                                    {rowSums + x, blockWidth_},
                                    {},
                                    k > 0},
                                   rows, std::min(loops_.productWidth, width - x));
                }
                if (k + depth == source_.depth) {
                    finish_({rowSums, blockWidth_, rows, width, at.firstRow + top + row, left}, at.output,
                            source_.columns, operands.in<T>(2));
                }
            }
        }
    }

private:
    void pack(const T* right, int firstRow, int depth, int64_t left, int width, T* panels) const {
        const int panelWidth = loops_.productWidth;
        T* const buffer = panels + blockWidth_ * slabDepth_;
        for (int k = 0; k < depth; ++k) {
            const T* row = source_.rightRow(loops_, right, firstRow + k, left, width, buffer);
            for (int x = 0; x < width; x += panelWidth) {
                T* const target = panels + x * slabDepth_ + k * panelWidth;
                const int count = std::min(panelWidth, width - x);
                loops_.gather(row + x, 1, target, count);
                std::fill(target + count, target + panelWidth, T(0));
            }
        }
    }

    Simd<T> loops_ = simd<T>();
    Source source_;
    Finisher<T> finish_;
    /// With so few rows in A, each value of B is used once, and packing it would double the work.
    bool inPlace_;
    /// A deep slab saves passes over the sums. With few rows, a shallow one is easier to fetch in time.
    int slabDepth_;
    int blockWidth_;
    int blockRows_ = 0;
    std::vector<int64_t> offsets_;
    std::vector<int64_t> rowStarts_;
};

} // namespace

Launch matmul(const MatmulProblem& matmul, DType type) {
    return withType(type, [&]<class T>(T) {
        return launchOf<T>(BlockedProduct<T, PlainOperands<T>>({matmul}), "packed blocks");
    });
}

Launch packedConv(const ConvProblem& conv, DType type) {
    return withType(type, [&]<class T>(T) {
        return launchOf<T>(BlockedProduct<T, Im2colOperands<T>>({conv}), "im2col in packed blocks");
    });
}

} // namespace convscope::cpu
