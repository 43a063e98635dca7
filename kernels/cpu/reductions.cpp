// Pooling, sums and summaries all fold whole rows together first, which vectorises, and fold across second.

#include "kernels/cpu/tasks.h"
#include "kernels/reference/reference.h"

namespace convscope::cpu {
namespace {

/// totals[i] takes in source[i].
template <class Total, class T>
void fold(Reduction reduction, const T* source, Total* totals, int64_t count) {
    if (reduction == Reduction::Max) { // NOLINT(bugprone-branch-clone): it does not look inside OpenMP loops
#pragma omp simd
        for (int64_t at = 0; at < count; ++at) totals[at] = scalar::greater<Total>(totals[at], source[at]);
    } else {
#pragma omp simd
        for (int64_t at = 0; at < count; ++at) totals[at] += source[at];
    }
}

template <class Total>
Total neutral(Reduction reduction) {
    return reference::Reducer<Total>{reduction}.total.value;
}

/// Cuts `rows` rows of `valuesInRow` into tasks that are worth a thread's while.
struct RowTasks {
    int64_t rows;
    int64_t valuesInRow;
    int64_t rowsInTask = ceilDiv(int64_t{1} << 16, valuesInRow);

    int64_t count() const { return ceilDiv(rows, rowsInTask); }
    int64_t begin(int64_t task) const { return std::min(task * rowsInTask, rows); }
};

template <class T>
struct Pool {
    PoolProblem pool;
    Simd<T> loops = simd<T>();
    RowTasks rows{pool.maps * pool.y.output, int64_t{pool.x.input} * pool.y.taps};
    Operator op = pool.reduction == Reduction::Max ? Operator::Maximum : Operator::Add;
    int paddedWidth = std::max(pool.x.span(), pool.x.padBefore + pool.x.input);

    int64_t tasks() const { return rows.count(); }
    int64_t scratchCount() const { return int64_t{paddedWidth} + 2 * int64_t{pool.x.output}; }
    void run(Task task, const Operands& operands, T* padded) const {
        T* const taken = padded + paddedWidth;
        T* const widths = taken + pool.x.output;
        for (int x = 0; x < pool.x.output; ++x)
            widths[x] = T(reference::Extent(pool.x, x, pool.countedX).count());
        std::fill_n(padded, paddedWidth, neutral<T>(pool.reduction));

        for (int64_t row = rows.begin(task.index); row < rows.begin(task.index + 1); ++row) {
            const T* map = operands.in<T>(0) + row / pool.y.output * pool.y.input * pool.x.input;
            const auto outputY = static_cast<int>(row % pool.y.output);
            const reference::Extent down(pool.y, outputY);
            T* const inside = padded + pool.x.padBefore;
            if (down.count() == 0) { // a dilated window can straddle the whole input
                std::fill_n(inside, pool.x.input, neutral<T>(pool.reduction));
            } else {
                loops.gather(map + int64_t{down.begin} * pool.x.input, 1, inside, pool.x.input);
            }
            for (int64_t y = down.begin + down.step; y < down.end; y += down.step)
                loops.combine(op, inside, 1, map + y * pool.x.input, 1, inside, pool.x.input);

            T* const target = operands.out<T>() + row * pool.x.output;
            for (int tap = 0; tap < pool.x.taps; ++tap) {
                loops.gather(padded + tap * pool.x.dilation, pool.x.stride, tap == 0 ? target : taken,
                             pool.x.output);
                if (tap > 0) loops.combine(op, target, 1, taken, 1, target, pool.x.output);
            }
            if (pool.reduction != Reduction::Mean) continue;
            const auto height = T(reference::Extent(pool.y, outputY, pool.countedY).count());
            loops.combine(Operator::Mul, widths, 1, &height, 0, taken, pool.x.output);
            loops.combine(Operator::Div, target, 1, taken, 1, target, pool.x.output);
        }
    }
};

template <class T>
struct Reduce {
    static constexpr int64_t span = 1024;
    ReduceProblem reduce;
    int64_t spans = ceilDiv(reduce.inner, span);
    RowTasks rows{reduce.outer * spans, reduce.length* std::min(reduce.inner, span)};

    int64_t tasks() const { return rows.count(); }
    int64_t scratchCount() const { return 0; }
    void run(Task task, const Operands& operands, T* /*scratch*/) const {
        for (int64_t row = rows.begin(task.index); row < rows.begin(task.index + 1); ++row) {
            const int64_t first = row % spans * span;
            const int64_t width = std::min(span, reduce.inner - first);
            const T* source = operands.in<T>(0) + row / spans * reduce.length * reduce.inner + first;
            // Narrow rows lie end to end, so several are folded as one and told apart afterwards.
            const int64_t together = std::clamp<int64_t>(32 / reduce.inner, 1, reduce.length);
            double totals[span];
            std::fill_n(totals, together * width, neutral<double>(reduce.reduction));
            for (int64_t along = 0; along < reduce.length; along += together) {
                fold(reduce.reduction, source + along * reduce.inner, totals,
                     std::min(together, reduce.length - along) * width);
            }
            for (int64_t part = 1; part < together; ++part)
                fold(reduce.reduction, totals + part * width, totals, width);
            const double divisor =
                reduce.reduction == Reduction::Mean ? static_cast<double>(reduce.length) : 1;
            T* const target = operands.out<T>() + row / spans * reduce.inner + first;
            for (int64_t at = 0; at < width; ++at) target[at] = static_cast<T>(totals[at] / divisor);
        }
    }
};

template <class T>
struct Summary {
    SummaryProblem summary;
    Simd<T> loops = simd<T>();
    int width = static_cast<int>(
        std::min<int64_t>(int64_t{summary.columns} * summary.factor, summary.width - summary.left));
    RowTasks rows{int64_t{summary.maps} * summary.rows, int64_t{width} * summary.factor};

    int64_t tasks() const { return rows.count(); }
    int64_t scratchCount() const { return int64_t{3} * width; }
    void run(Task task, const Operands& operands, T* scratch) const {
        T* const low = scratch;
        T* const high = low + width;
        T* const mean = high + width;
        for (int64_t row = rows.begin(task.index); row < rows.begin(task.index + 1); ++row) {
            const int top = summary.top + static_cast<int>(row % summary.rows) * summary.factor;
            const T* source = operands.in<T>(0) +
                              (row / summary.rows * summary.height + top) * summary.width + summary.left;
            loops.summarizeColumns(source, summary.width, std::min(summary.factor, summary.height - top),
                                   width, low, high, mean);
            Cell<T>* cell = operands.out<Cell<T>>() + row * summary.columns;
            for (int left = 0; left < width; left += summary.factor) {
                const int count = std::min(summary.factor, width - left);
                const T share = T(1) / static_cast<T>(count);
                Cell<T> total{low[left], high[left], mean[left] * share};
                for (int x = left + 1; x < left + count; ++x) {
                    total = {std::min(total.low, low[x]), std::max(total.high, high[x]),
                             total.mean + mean[x] * share};
                }
                *cell++ = total;
            }
        }
    }
};

} // namespace

Launch pool(const PoolProblem& pool, DType type) {
    return withType(type, [&]<class T>(T) { return launchOf<T>(Pool<T>{pool}, "rows, then columns"); });
}

Launch reduce(const ReduceProblem& reduce, DType type) {
    return withType(type, [&]<class T>(T) { return launchOf<T>(Reduce<T>{reduce}, "sums in f64"); });
}

Launch summary(const SummaryProblem& summary, DType type) {
    return withType(type, [&]<class T>(T) { return launchOf<T>(Summary<T>{summary}, "rows, then columns"); });
}

} // namespace convscope::cpu
