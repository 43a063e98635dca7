// The two loops that do nearly all the arithmetic. Each keeps as many sums in registers as will fit.

constexpr int productRows = registers / 4;
constexpr int productVectors = 3;

template <class T, bool Stream, int Rows, int Vectors>
HWY_INLINE void store(const Vec<T> (&sums)[Rows][Vectors], T* target, int64_t stride) {
    CONVSCOPE_UNROLL
    for (int row = 0; row < Rows; ++row, target += stride) {
        CONVSCOPE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
            Stream ? hn::Stream(sums[row][v], Tag<T>(), target + v * lanes<T>)
                   : hn::StoreU(sums[row][v], Tag<T>(), target + v * lanes<T>);
        }
    }
}

template <class T, int Rows, int Vectors>
HWY_INLINE void drain(Vec<T> (&sums)[Rows][Vectors], const Sink<T>& sink) {
    if (const T* bias = sink.bias) {
        CONVSCOPE_UNROLL
        for (int row = 0; row < Rows; ++row, bias += sink.biasStride) {
            CONVSCOPE_UNROLL
            for (auto& sum : sums[row]) sum = sum + hn::Set(Tag<T>(), *bias);
        }
    }
    if (sink.relu) {
        CONVSCOPE_UNROLL
        for (auto& row : sums) {
            CONVSCOPE_UNROLL
            for (auto& sum : row) sum = formula<Function::Relu, Math<T>>(sum, sum, sum);
        }
    }
    sink.stream ? store<T, true>(sums, sink.target, sink.stride)
                : store<T, false>(sums, sink.target, sink.stride);
}

/// tally += factor × sums. Its rows lie end to end.
template <class T, int Rows, int Vectors>
HWY_INLINE void addToTally(const Vec<T> (&sums)[Rows][Vectors], T factor, T* tally) {
    const Tag<T> tag;
    CONVSCOPE_UNROLL
    for (int row = 0; row < Rows; ++row) {
        CONVSCOPE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
            T* const place = tally + (row * productVectors + v) * lanes<T>;
            hn::StoreU(hn::MulAdd(hn::Set(tag, factor), sums[row][v], hn::LoadU(tag, place)), tag, place);
        }
    }
}

template <class T, int Rows, int Vectors>
void productBlock(const Product<T>& job) {
    const Tag<T> tag;
    Vec<T> sums[Rows][Vectors];
    const T* earlier = job.sums.target;
    CONVSCOPE_UNROLL
    for (int row = 0; row < Rows; ++row, earlier += job.sums.stride) {
        CONVSCOPE_UNROLL
        for (int v = 0; v < Vectors; ++v)
            sums[row][v] = job.resume ? hn::LoadU(tag, earlier + v * lanes<T>) : hn::Zero(tag);
    }
    const T* weights = job.weights;
    const int64_t weightStride = job.weightStride;
    const T* const source = job.source;
    const int64_t* offset = job.offsets;
    const auto* ahead = static_cast<const char*>(job.ahead);
    for (const Pause<T>* pause = job.tally.pauses;; ++pause) {
        const bool last = pause == job.tally.end;
        for (const int64_t* end = job.offsets + (last ? job.terms : pause->after); offset != end;
             ++offset, ++weights, ahead += job.aheadStep) {
            // Smaller blocks have no time to spare for more loads.
            CONVSCOPE_UNROLL
            for (int v = 1; v < Vectors && Rows >= productRows - 1; ++v) hwy::Prefetch(ahead + 64 * (v - 1));
            Vec<T> inputs[Vectors];
            CONVSCOPE_UNROLL
            for (int v = 0; v < Vectors; ++v) inputs[v] = hn::LoadU(tag, source + *offset + v * lanes<T>);
            CONVSCOPE_UNROLL
            for (int row = 0; row < Rows; ++row) {
                const Vec<T> weight = hn::Set(tag, weights[row * weightStride]);
                CONVSCOPE_UNROLL
                for (int v = 0; v < Vectors; ++v) sums[row][v] = hn::MulAdd(weight, inputs[v], sums[row][v]);
            }
        }
        if (last) break;
        addToTally(sums, pause->factor, job.tally.values);
    }
    drain<T>(sums, job.sums);
}

template <class T, int... Blocks>
void productOfSize(const Product<T>& job, int block, std::integer_sequence<int, Blocks...> /*all*/) {
    static constexpr void (*sizes[])(const Product<T>&) = {
        productBlock<T, Blocks / productVectors + 1, Blocks % productVectors + 1>...};
    sizes[block](job);
}

template <class T>
void product(const Product<T>& job, int rows, int width) {
    productOfSize(job, (rows - 1) * productVectors + (width - 1) / lanes<T>,
                  std::make_integer_sequence<int, productRows * productVectors>());
}

constexpr int slideRows = 7;
constexpr int slideVectors = registers / 16;

/// Goes down each filter column with a window of input rows in registers. A tap loads one new row, which
/// replaces the oldest, and uses all of them.
template <class T>
void slide(const Slide<T>& job) {
    const Tag<T> tag;
    Vec<T> sums[slideRows][slideVectors];
    CONVSCOPE_UNROLL
    for (auto& row : sums) {
        CONVSCOPE_UNROLL
        for (auto& sum : row) sum = hn::Zero(tag);
    }
    const Pause<T>* pause = job.tally.pauses;
    for (const FilterColumn* column = job.columns; column != job.columns + job.columnCount; ++column) {
        if (pause != job.tally.end && column == job.columns + pause->after)
            addToTally(sums, pause++->factor, job.tally.values);
        const T* source = job.source + column->sourceOffset;
        const T* weights = job.weights + column->weightOffset;
        Vec<T> window[slideRows][slideVectors];
        CONVSCOPE_UNROLL
        for (int row = 0; row < slideRows - 1; ++row, source += job.sourceStride) {
            CONVSCOPE_UNROLL
            for (int v = 0; v < slideVectors; ++v) window[row][v] = hn::LoadU(tag, source + v * lanes<T>);
        }
        for (int left = column->taps; left > 0; left -= slideRows) {
            // Unrolled over one turn of the window, so that which register holds which row is a constant.
            CONVSCOPE_UNROLL
            for (int turn = 0; turn < slideRows;
                 ++turn, source += job.sourceStride, weights += job.weightStep) {
                if (turn == left) break;
                const Vec<T> weight = hn::Set(tag, *weights);
                CONVSCOPE_UNROLL
                for (int v = 0; v < slideVectors; ++v) {
                    window[(turn + slideRows - 1) % slideRows][v] = hn::LoadU(tag, source + v * lanes<T>);
                    CONVSCOPE_UNROLL
                    for (int row = 0; row < slideRows; ++row) {
                        sums[row][v] = hn::MulAdd(weight, window[(turn + row) % slideRows][v], sums[row][v]);
                    }
                }
            }
        }
    }
    drain<T>(sums, job.sums);
}
