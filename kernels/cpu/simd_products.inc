// The two loops that do nearly all the arithmetic. Each keeps as many sums in registers as will fit.

template <class T, bool Relu, bool Stream, int Rows, int Vectors>
HWY_INLINE void drainAs(const Vec<T> (&sums)[Rows][Vectors], const Sink<T> sink) {
    const Tag<T> tag;
    CONVSCOPE_UNROLL
    for (int row = 0; row < Rows; ++row) {
        const Vec<T> bias = hn::Set(tag, sink.bias != nullptr ? sink.bias[row * sink.biasStride] : T(-0.0));
        CONVSCOPE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
            const Vec<T> value = formula < Relu ? Function::Relu : Function::Identity,
                         Math < T >> (sums[row][v] + bias, bias, bias);
            T* const target = sink.target + row * sink.stride + v * lanes<T>;
            Stream ? hn::Stream(value, tag, target) : hn::StoreU(value, tag, target);
        }
    }
}

template <class T, int Rows, int Vectors>
HWY_INLINE void drain(const Vec<T> (&sums)[Rows][Vectors], const Sink<T>& sink) {
    if (sink.relu)
        return sink.stream ? drainAs<T, true, true>(sums, sink) : drainAs<T, true, false>(sums, sink);
    sink.stream ? drainAs<T, false, true>(sums, sink) : drainAs<T, false, false>(sums, sink);
}

constexpr int productRows = registers / 4;
constexpr int productVectors = 3;

template <class T, int Rows, int Vectors>
void productBlock(const Product<T>& job) {
    const Tag<T> tag;
    Vec<T> sums[Rows][Vectors];
    CONVSCOPE_UNROLL
    for (int row = 0; row < Rows; ++row) {
        CONVSCOPE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
            sums[row][v] = job.resume ? hn::LoadU(tag, job.sums.target + row * job.sums.stride + v * lanes<T>)
                                      : hn::Zero(tag);
        }
    }
    for (int term = 0; term < job.terms; ++term) {
        Vec<T> inputs[Vectors];
        const T* source = job.source + job.offsets[term];
        CONVSCOPE_UNROLL
        for (int v = 0; v < Vectors; ++v) inputs[v] = hn::LoadU(tag, source + v * lanes<T>);
        CONVSCOPE_UNROLL
        for (int row = 0; row < Rows; ++row) {
            const Vec<T> weight = hn::Set(tag, job.weights[row * job.weightStride + term]);
            CONVSCOPE_UNROLL
            for (int v = 0; v < Vectors; ++v) sums[row][v] = hn::MulAdd(weight, inputs[v], sums[row][v]);
        }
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
    for (const FilterColumn* column = job.columns; column != job.columns + job.columnCount; ++column) {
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
