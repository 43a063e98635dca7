// Kernels that put values in other places.

#include <span>

#include "kernels/cpu/tasks.h"

namespace convscope::cpu {
namespace {

/// Gives `fill` one run of outputs after another. It returns how many it wrote, at most those that are left.
template <class T, class Fill>
struct Runs {
    int64_t outputs;
    Fill fill;

    int64_t tasks() const { return ceilDiv(outputs, valuesPerTask); }
    int64_t scratchCount() const { return 0; }
    void run(Task task, const Operands& operands, T* /*scratch*/) const {
        const int64_t end = std::min((task.index + 1) * valuesPerTask, outputs);
        for (int64_t index = task.index * valuesPerTask; index < end;)
            index += fill(operands, index, end - index);
    }
};

template <class T, class Fill>
Launch launchRuns(int64_t outputs, Fill fill) {
    return launchOf<T>(Runs<T, Fill>{outputs, fill}, "one pass");
}

/// Where the axis is the innermost, each output has taps of its own.
template <class T>
int64_t resampleAcross(const ResampleProblem& resample, const Operands& operands, int64_t index,
                       int64_t left) {
    const int64_t place = index % resample.places;
    const int64_t count = std::min(resample.places - place, left);
    const T* const source = operands.in<T>(0) + index / resample.places * resample.length;
    const T* tap = operands.in<T>(1) + place * resample.taps * 2;
    for (T& target : std::span(operands.out<T>() + index, count)) {
        T sum = -0.0;
        for (int done = 0; done < resample.taps; ++done, tap += 2)
            sum += (tap[0] < 0 ? T(resample.outside) : source[static_cast<int64_t>(tap[0])]) * tap[1];
        target = sum;
    }
    return count;
}

/// Elsewhere a whole row shares its taps.
template <class T>
int64_t resampleRows(const ResampleProblem& resample, const Operands& operands, int64_t index, int64_t left) {
    const int64_t row = index / resample.inner;
    const int64_t count = std::min(resample.inner - index % resample.inner, left);
    const T* const first =
        operands.in<T>(0) + row / resample.places * resample.length * resample.inner + index % resample.inner;
    const T* tap = operands.in<T>(1) + row % resample.places * resample.taps * 2;
    T* const target = operands.out<T>() + index;
    std::fill_n(target, count, T(-0.0));
    for (int done = 0; done < resample.taps; ++done, tap += 2) {
        const T weight = tap[1];
        if (tap[0] < 0) {
            for (T& value : std::span(target, count)) value += T(resample.outside) * weight;
            continue;
        }
        const T* const source = first + static_cast<int64_t>(tap[0]) * resample.inner;
#pragma omp simd
        for (int64_t at = 0; at < count; ++at) target[at] += source[at] * weight;
    }
    return count;
}

/// The last two axes go together, since the last is often short.
template <class T>
int64_t copyRows(const CopyProblem& copy, const Operands& operands, int64_t index, int64_t left) {
    const int last = copy.shape.rank - 1;
    const int64_t width = copy.shape.sizes[last];
    const int64_t step = copy.shape.rightStrides[last];
    const int64_t count = std::min(width - index % width, left);
    const int64_t height = last > 0 && count == width ? copy.shape.sizes[last - 1] : 1;
    const int64_t rows = std::min(height - index / width % height, left / count);
    const int64_t rowStep = last > 0 ? copy.shape.rightStrides[last - 1] : 0;
    const T* const source = operands.in<T>(0) + copy.sourceOf(index);
    T* const target = operands.out<T>() + index;
    if (step == 1) {
        for (int64_t row = 0; row < rows; ++row)
            std::copy_n(source + row * rowStep, count, target + row * count);
        return rows * count;
    }
    // A few columns at a time, so that a transposition uses whole cache lines on both sides.
    constexpr int64_t band = 16;
    for (int64_t start = 0; start < count; start += band) {
        for (int64_t row = 0; row < rows; ++row) {
            for (int64_t at = start; at < std::min(start + band, count); ++at)
                target[row * count + at] = source[row * rowStep + at * step];
        }
    }
    return rows * count;
}

template <class T>
int64_t joinRun(const JoinProblem& join, const Operands& operands, int64_t index, int64_t left) {
    const JoinProblem::Origin origin = join.sourceOf(index);
    const int64_t length = origin.input == 0 ? join.leftLength : join.rightLength;
    const int64_t count = std::min(length - origin.index % length, left);
    std::copy_n(operands.in<T>(origin.input) + origin.index, count, operands.out<T>() + index);
    return count;
}

} // namespace

Launch copy(const CopyProblem& copy, DType type) {
    return withType(
        type, [&]<class T>(T) { return launchRuns<T>(copy.outputs(), std::bind_front(copyRows<T>, copy)); });
}

Launch join(const JoinProblem& join, DType type) {
    return withType(
        type, [&]<class T>(T) { return launchRuns<T>(join.outputs(), std::bind_front(joinRun<T>, join)); });
}

Launch resample(const ResampleProblem& resample, DType type) {
    return withType(type, [&]<class T>(T) {
        return launchRuns<T>(
            resample.outputs(),
            std::bind_front(resample.inner == 1 ? resampleAcross<T> : resampleRows<T>, resample));
    });
}

} // namespace convscope::cpu
