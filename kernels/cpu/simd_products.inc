// The two loops that do nearly all the arithmetic. Each keeps as many sums in registers as will fit.

constexpr int productRows = registers / 4;
constexpr int productVectors = 3;

template <class T, int Rows>
void productOfRows(const Product<T>& job) {
    const Tag<T> tag;
    Vec<T> sums[Rows][productVectors];
    CONVSCOPE_UNROLL
    for (int row = 0; row < Rows; ++row) {
        CONVSCOPE_UNROLL
        for (int v = 0; v < productVectors; ++v) {
            sums[row][v] =
                job.resume ? hn::LoadU(tag, job.sums + row * job.sumStride + v * lanes<T>) : hn::Zero(tag);
        }
    }
    for (int term = 0; term < job.terms; ++term) {
        Vec<T> inputs[productVectors];
        const T* source = job.source + job.offsets[term];
        CONVSCOPE_UNROLL
        for (int v = 0; v < productVectors; ++v) inputs[v] = hn::LoadU(tag, source + v * lanes<T>);
        CONVSCOPE_UNROLL
        for (int row = 0; row < Rows; ++row) {
            const Vec<T> weight = hn::Set(tag, job.weights[row * job.weightStride + term]);
            CONVSCOPE_UNROLL
            for (int v = 0; v < productVectors; ++v)
                sums[row][v] = hn::MulAdd(weight, inputs[v], sums[row][v]);
        }
    }
    T* const target = job.sums;
    const int64_t stride = job.sumStride;
    CONVSCOPE_UNROLL
    for (int row = 0; row < Rows; ++row) {
        CONVSCOPE_UNROLL
        for (int v = 0; v < productVectors; ++v)
            hn::StoreU(sums[row][v], tag, target + row * stride + v * lanes<T>);
    }
}

template <class T, int Rows = productRows>
void product(const Product<T>& job, int rows) {
    if constexpr (Rows > 1) {
        if (rows < Rows) return product<T, Rows - 1>(job, rows);
    }
    productOfRows<T, Rows>(job);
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
    T* const target = job.sums;
    const int64_t stride = job.sumStride;
    CONVSCOPE_UNROLL
    for (int row = 0; row < slideRows; ++row) {
        CONVSCOPE_UNROLL
        for (int v = 0; v < slideVectors; ++v)
            hn::StoreU(sums[row][v], tag, target + row * stride + v * lanes<T>);
    }
}
