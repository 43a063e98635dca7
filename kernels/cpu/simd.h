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

/// After so many terms, an inner loop adds `factor` times its sums so far to a tally.
template <class T>
struct Pause {
    int after;
    T factor;
};

/// A second result that an inner loop can make on its way, in rows of productWidth values.
template <class T>
struct Tally {
    const Pause<T>* pauses = nullptr;
    const Pause<T>* end = nullptr;
    T* values = nullptr;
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
    Tally<T> tally = {};
    /// Add to the sums that are there.
    bool resume = false;
    /// Memory that will be wanted soon, and how many bytes of it to ask for with each term, up to 128.
    const void* ahead = offsets;
    int64_t aheadStep = 0;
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
    /// Its terms are columns.
    Tally<T> tally = {};
};

/// A row of pixels of one vector of channels, each with its own filter:
/// sums[pixel] = Σ over t of weights[t] × source[offsets[t] + pixel × sourceStep].
template <class T>
struct Depthwise {
    const T* weights;
    const T* source;
    int64_t sourceStep;
    const int64_t* offsets;
    int taps;
    /// Rounded up to a multiple of depthwisePixels.
    int pixels;
    T* sums;
};
/// Enough sums to keep the multipliers busy. Networks' maps are mostly multiples of it.
constexpr int depthwisePixels = 7;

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
    void (*depthwise)(const Depthwise<T>&);
    FinishFunction (*finisher)(Function);
    /// A step is 1, or 0 to repeat a value.
    void (*combine)(Operator, const T* left, int64_t leftStep, const T* right, int64_t rightStep, T* target,
                    int64_t count);
    /// Takes `rows` rows into a Cell for each column, held as three arrays.
    void (*summarizeColumns)(const T* source, int64_t stride, int rows, int count, T* low, T* high, T* mean);
    /// target[i] = source[i × step].
    void (*gather)(const T* source, int step, T* target, int count);
    /// target[column][row] = source[row][column]. Zeros fill the rest of each target row's last vector.
    void (*transpose)(const T* source, int64_t sourceStride, int rows, int columns, T* target,
                      int64_t targetStride);
    /// Winograd's transforms of pixels that are `depth` values long, a multiple of the lanes. Each of a
    /// tile's or a filter's 16 points is such a pixel too, and they lie `stride` apart.
    void (*spreadFilters)(const T* taps, int channels, int depth, T* points, int64_t stride);
    void (*spreadTiles)(const T* pixels, int64_t rowStride, int tiles, int depth, T* points, int64_t stride);
    /// Returns whether a result is not finite.
    bool (*foldTiles)(const T* points, int64_t stride, int tiles, int depth, T* pixels, int64_t rowStride);
    /// The inputs of `count` pairs of outputs, at each of F(2, taps)'s points. It reads and writes whole
    /// vectors.
    void (*spreadPairs)(const T* source, int taps, int count, T* points, int64_t stride);
    /// Fills the sink from `place` on, in turn from two blocks with rows of productWidth. Returns whether a
    /// value is not finite.
    bool (*joinPairs)(const T* firsts, const T* seconds, int rows, int count, const Sink<T>& sink, int place);
    /// Makes streamed writes visible to other threads.
    void (*flush)();

    /// How many of the sums that are `left` to give to the next product. Four vectors go as two and two,
    /// since one alone would leave the multipliers waiting.
    int nextWidth(int left) const {
        return left <= productWidth           ? left
               : left <= productWidth + lanes ? productWidth - lanes
                                              : productWidth;
    }
};

/// For the best instruction set that this processor has.
template <class T>
Simd<T> simd();

/// The instruction sets that are both built in and supported, best first.
std::vector<std::string> simdTargets();
/// Makes `simd` use one of them, so that tests can cover each. An empty name restores the best.
void useSimdTarget(const std::string& name);

} // namespace convscope::cpu
