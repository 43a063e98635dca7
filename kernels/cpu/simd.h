#pragma once

#include <string>
#include <vector>

#include "kernels/problem.h"

namespace convscope::cpu {

/// Where a block of sums goes. The commonest epilogue can be applied on the way, straight from the registers.
template <class T>
struct Sink {
    T* target;
    int64_t stride;
    /// One for each row, or null.
    const T* bias = nullptr;
    int64_t biasStride = 0;
    bool relu = false;
    /// Needs aligned rows.
    bool stream = false;
};

/// A block of sums of products: sums[row][i] = Σ over t of weights[row][t] × source[offsets[t] + i].
/// A convolution's rows are filters and its offsets are taps; a matmul's offsets are rows of B.
template <class T>
struct Product {
    const T* weights;
    int64_t weightStride;
    const T* source;
    const int64_t* offsets;
    int terms;
    Sink<T> sums;
    /// Add to the sums that are there.
    bool resume = false;
};

/// One column of a filter, with taps in consecutive rows of the source.
struct FilterColumn {
    int64_t sourceOffset;
    int weightOffset;
    int taps;
};

/// Several rows of one filter's sums. With a single filter there are no other filters to share a loaded
/// input with, so the rows above and below share it instead.
template <class T>
struct Slide {
    const T* weights;
    int weightStep;
    const T* source;
    int64_t sourceStride;
    const FilterColumn* columns;
    int columnCount;
    Sink<T> sums;
};

/// target[i] = activation((source[i] + bias) × scale), for some rows.
template <class T>
struct Finish {
    const T* source;
    int64_t sourceStride;
    T* target;
    int64_t targetStride;
    int rows;
    int64_t count;
    /// Or null. The column stride is 0 or 1.
    const T* bias;
    int64_t biasRowStride;
    int64_t biasColumnStride;
    T scale, first, second;
    /// Write past the caches, for results that would not stay in them.
    bool stream;
    /// For rows that come in pieces of whole cache lines' length. So that only whole lines are streamed, a
    /// piece that goes on leaves the values of its last, partial line unwritten. It copies them to just
    /// before `source`, where the piece that continues it finds them.
    bool continues, goesOn;
};

/// The inner loops for one instruction set. Everything around them is plain C++.
template <class T>
struct Simd {
    using FinishFunction = void (*)(const Finish<T>&);

    const char* name;
    int lanes;
    int productRows, productWidth;
    int slideRows, slideWidth;
    /// Fills up to productRows rows of up to productWidth sums, and may fill the rest of their last vector.
    void (*product)(const Product<T>&, int rows, int width);
    /// Fills slideRows rows of slideWidth sums.
    void (*slide)(const Slide<T>&);
    FinishFunction (*finisher)(Function);
    /// A step is 1, or 0 to repeat a value.
    void (*combine)(Operator, const T* left, int64_t leftStep, const T* right, int64_t rightStep, T* target,
                    int64_t count);
    /// Takes `rows` rows into a Cell for each column, held as three arrays.
    void (*summarizeColumns)(const T* source, int64_t stride, int rows, int count, T* low, T* high, T* mean);
    /// target[i] = source[i × step].
    void (*gather)(const T* source, int step, T* target, int count);
    /// Winograd's transform of `tiles` overlapping 4×4 tiles, two columns apart, into 16 rows `stride` apart.
    /// It reads and writes up to whole vectors. Returns whether it met a value that is infinite or nearly so.
    bool (*winogradIn)(const T* const* rows, int tiles, T* points, int64_t stride);
    /// The way back, for productWidth tiles, into two rows of twice that length, end to end.
    void (*winogradOut)(const T* points, int64_t stride, T* rows);
    /// Makes streamed writes visible to other threads.
    void (*flush)();
};

/// For the best instruction set that this processor has.
template <class T>
Simd<T> simd();

/// The instruction sets that are both built in and supported, best first.
std::vector<std::string> simdTargets();
/// Makes `simd` use one of them, so that tests can cover each. An empty name restores the best.
void useSimdTarget(const std::string& name);

} // namespace convscope::cpu
