#pragma once

#include "kernels/scalar_math.h"

// The definition of every problem: the textbook loop for one output. `cpu-naive` calls it for each output in
// turn, `cuda-naive` gives each output a thread, and verification calls it in f64 on a sample.
// T is the stored type and Real the type of the arithmetic.

namespace convscope::reference {

template <class Real>
struct Output {
    Real value;
    /// What rounding errors are relative to: for a sum, the sum of its terms' magnitudes.
    Real magnitude;

    CONVSCOPE_SHARED void add(Real term) {
        value += term;
        magnitude += std::fabs(term);
    }
};

template <Function Last, class Real>
CONVSCOPE_SHARED Output<Real> activated(const Activation& activation, Output<Real> x) {
    const Real value = scalar::activate<Last>(activation, x.value);
    if (activation.function == Function::Identity) return x;
    if (activation.function > lastFusable) return {value, std::fabs(value)};
    // No fusable function is steeper than 1.2, unless the user sets its slope.
    const bool sloped =
        activation.function == Function::LeakyRelu || activation.function == Function::HardSigmoid;
    const auto slope = static_cast<Real>(sloped ? std::fmax(1.0, std::fabs(activation.first)) : 1.2);
    return {value, std::fabs(value) + slope * x.magnitude};
}

template <class Real, class T>
CONVSCOPE_SHARED Output<Real> finished(Output<Real> sum, const Epilogue& epilogue, const T* bias, int64_t row,
                                       int64_t column) {
    if (bias != nullptr) sum.add(bias[row * epilogue.biasRowStride + column * epilogue.biasColumnStride]);
    const auto scale = static_cast<Real>(epilogue.scale);
    return activated<lastFusable, Real>(epilogue.activation,
                                        {sum.value * scale, sum.magnitude * std::fabs(scale)});
}

/// The input that a tap of an output meets, in one channel's map.
template <class T>
CONVSCOPE_SHARED T tapInput(const ConvProblem& conv, const T* map, int y, int x, int tapY, int tapX) {
    const int row = borderIndex(conv.y.position(y, tapY), conv.y.input, conv.border);
    const int column = borderIndex(conv.x.position(x, tapX), conv.x.input, conv.border);
    return row < 0 || column < 0 ? T(0) : map[int64_t{row} * conv.x.input + column];
}

template <class Real, class T>
CONVSCOPE_SHARED Output<Real> outputAt(const ConvProblem& conv, const Operands& operands, int64_t index) {
    const int64_t position = index % conv.outputArea();
    const int64_t filter = index / conv.outputArea() % conv.filters;
    const int64_t image = index / conv.outputArea() / conv.filters;
    const auto y = static_cast<int>(position / conv.x.output);
    const auto x = static_cast<int>(position % conv.x.output);
    const int64_t firstChannel = image * conv.channels + filter / conv.groupFilters() * conv.groupChannels();

    const T* weight = operands.in<T>(1) + filter * conv.filterSize();
    Output<Real> sum{0, 0};
    for (int channel = 0; channel < conv.groupChannels(); ++channel) {
        const T* map = operands.in<T>(0) + (firstChannel + channel) * conv.inputArea();
        for (int tapY = 0; tapY < conv.y.taps; ++tapY) {
            for (int tapX = 0; tapX < conv.x.taps; ++tapX) {
                sum.add(Real(tapInput(conv, map, y, x, tapY, tapX)) * Real(*weight++));
            }
        }
    }
    return finished(sum, conv.epilogue, operands.in<T>(2), filter, position);
}

template <class Real, class T>
CONVSCOPE_SHARED Output<Real> outputAt(const MatmulProblem& matmul, const Operands& operands, int64_t index) {
    const int64_t column = index % matmul.columns;
    const int64_t row = index / matmul.columns % matmul.rows;
    const Broadcast::Offsets matrix = matmul.batch.offsets(index / matmul.columns / matmul.rows);
    const T* left = operands.in<T>(0) + (matrix.left * matmul.rows + row) * matmul.depth;
    const T* right = operands.in<T>(1) + matrix.right * matmul.depth * matmul.columns + column;

    Output<Real> sum{0, 0};
    for (int64_t k = 0; k < matmul.depth; ++k) sum.add(Real(left[k]) * Real(right[k * matmul.columns]));
    return finished(sum, matmul.epilogue, operands.in<T>(2), row, column);
}

template <class Real, class T>
CONVSCOPE_SHARED Output<Real> outputAt(const UnaryProblem& unary, const Operands& operands, int64_t index) {
    const Real x = operands.in<T>(0)[index];
    return activated<lastFunction, Real>(unary.activation, {x, std::fmin(std::fabs(x), Real(4))});
}

template <class Real, class T>
CONVSCOPE_SHARED Output<Real> outputAt(const BinaryProblem& binary, const Operands& operands, int64_t index) {
    const Broadcast::Offsets at = binary.shape.offsets(index);
    const Real value = scalar::combine<scalar::Math<Real>, Real>(binary.op, operands.in<T>(0)[at.left],
                                                                 operands.in<T>(1)[at.right]);
    return activated<lastFusable, Real>(binary.activation, {value, std::fabs(value)});
}

template <class Real, class T>
CONVSCOPE_SHARED Output<Real> outputAt(const CopyProblem& copy, const Operands& operands, int64_t index) {
    return {operands.in<T>(0)[copy.sourceOf(index)], 0};
}

template <class Real, class T>
CONVSCOPE_SHARED Output<Real> outputAt(const JoinProblem& join, const Operands& operands, int64_t index) {
    const JoinProblem::Origin origin = join.sourceOf(index);
    return {(origin.input == 0 ? operands.in<T>(0) : operands.in<T>(1))[origin.index], 0};
}

template <class Real, class T>
CONVSCOPE_SHARED Output<Real> outputAt(const ResampleProblem& resample, const Operands& operands,
                                       int64_t index) {
    const int64_t row = index / resample.inner;
    const T* first =
        operands.in<T>(0) + row / resample.places * resample.length * resample.inner + index % resample.inner;
    const T* tap = operands.in<T>(1) + row % resample.places * resample.taps * 2;
    Output<Real> sum{-0.0, 0}; // adding to −0 changes nothing
    for (int count = 0; count < resample.taps; ++count, tap += 2)
        sum.add(Real(tap[0] < 0 ? T(resample.outside) : first[int64_t(tap[0]) * resample.inner]) * tap[1]);
    return sum;
}

/// A running sum, mean or maximum.
template <class Real>
struct Reducer {
    Reduction reduction;
    Output<Real> total{reduction == Reduction::Max ? Real(-INFINITY) : Real(0), 0};

    CONVSCOPE_SHARED void add(Real value) {
        if (reduction == Reduction::Max) {
            total.value = scalar::greater(total.value, value);
        } else {
            total.add(value);
        }
    }
    CONVSCOPE_SHARED Output<Real> result(int64_t count) const {
        if (reduction != Reduction::Mean) return total;
        return {total.value / Real(count), total.magnitude / Real(count)};
    }
};

/// The positions of a pooling window that lie inside the input and its `margins`, a dilation apart.
struct Extent {
    int begin, end, step;

    CONVSCOPE_SHARED Extent(const Axis& axis, int output, PoolProblem::Margins margins = {})
        : begin(axis.position(output, 0)),
          end(axis.position(output, axis.taps - 1) + 1),
          step(axis.dilation) {
        if (begin < -margins.before) begin += roundUp(-margins.before - begin, step);
        if (end > axis.input + margins.after) end = axis.input + margins.after;
    }
    CONVSCOPE_SHARED int count() const { return end > begin ? ceilDiv(end - begin, step) : 0; }
};

template <class Real, class T>
CONVSCOPE_SHARED Output<Real> outputAt(const PoolProblem& pool, const Operands& operands, int64_t index) {
    const auto x = static_cast<int>(index % pool.x.output);
    const auto y = static_cast<int>(index / pool.x.output % pool.y.output);
    const Extent columns(pool.x, x);
    const Extent rows(pool.y, y);
    const T* map = operands.in<T>(0) + index / pool.x.output / pool.y.output * pool.y.input * pool.x.input;

    Reducer<Real> reducer{pool.reduction};
    for (int64_t row = rows.begin; row < rows.end; row += rows.step) {
        for (int column = columns.begin; column < columns.end; column += columns.step)
            reducer.add(map[row * pool.x.input + column]);
    }
    if (pool.reduction == Reduction::Max) return reducer.total;
    return reducer.result(int64_t{Extent(pool.y, y, pool.countedY).count()} *
                          Extent(pool.x, x, pool.countedX).count());
}

template <class Real, class T>
CONVSCOPE_SHARED Output<Real> outputAt(const ReduceProblem& reduce, const Operands& operands, int64_t index) {
    const T* first =
        operands.in<T>(0) + index / reduce.inner * reduce.length * reduce.inner + index % reduce.inner;
    Reducer<double> reducer{reduce.reduction};
    for (int64_t along = 0; along < reduce.length; ++along) reducer.add(first[along * reduce.inner]);
    const Output<double> result = reducer.result(reduce.length);
    return {Real(result.value), Real(result.magnitude)};
}

template <class T>
CONVSCOPE_SHARED Cell<T> cellAt(const SummaryProblem& summary, const T* maps, int64_t index) {
    const Axis across{summary.width, summary.columns, summary.factor, summary.factor, 1, -summary.left};
    const Axis down{summary.height, summary.rows, summary.factor, summary.factor, 1, -summary.top};
    const Extent columns(across, static_cast<int>(index % summary.columns));
    const Extent rows(down, static_cast<int>(index / summary.columns % summary.rows));
    const T* map = maps + index / summary.columns / summary.rows * summary.height * summary.width;
    const T share = T(1) / (T(rows.end - rows.begin) * T(columns.end - columns.begin));

    Cell<T> cell{T(INFINITY), T(-INFINITY), 0};
    for (int64_t row = rows.begin; row < rows.end; ++row) {
        T rowMean = 0;
        for (int column = columns.begin; column < columns.end; ++column) {
            const T value = map[row * summary.width + column];
            rowMean += value * share;
            if (std::fabs(value) < T(INFINITY)) {
                cell.low = std::fmin(cell.low, value);
                cell.high = std::fmax(cell.high, value);
            }
        }
        cell.mean += rowMean;
    }
    return cell;
}

} // namespace convscope::reference
