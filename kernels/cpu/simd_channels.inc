// Loops for small maps, with a channel or a filter in each lane.

/// Parting even lanes from odd ones moves one bit of a value's column into its row. Done once for each bit,
/// that swaps the two.
template <class T, int Bits = std::bit_width(unsigned{lanes<T>}) - 1>
HWY_INLINE void transposeSquare([[maybe_unused]] Vec<T> (&square)[lanes<T>]) {
    if constexpr (Bits > 0) {
        Vec<T> parted[lanes<T>];
        CONVSCOPE_UNROLL
        for (int row = 0; row < lanes<T> / 2; ++row)
            partEvenAndOdd<T>(square[2 * row], square[2 * row + 1], parted[row], parted[lanes<T> / 2 + row]);
        CONVSCOPE_UNROLL
        for (int row = 0; row < lanes<T>; ++row) square[row] = parted[row];
        transposeSquare<T, Bits - 1>(square);
    }
}

template <class T>
HWY_INLINE void transposeBlock(const T* source, int64_t sourceStride, int rows, int columns, T* target,
                               int64_t targetStride) {
    Vec<T> square[lanes<T>];
    CONVSCOPE_UNROLL
    for (int row = 0; row < lanes<T>; ++row, source += sourceStride)
        square[row] = row < rows ? loadFirst(source, columns) : hn::Zero(Tag<T>());
    transposeSquare<T>(square);
    CONVSCOPE_UNROLL
    for (int column = 0; column < lanes<T>; ++column, target += targetStride) {
        if (column < columns) hn::StoreU(square[column], Tag<T>(), target);
    }
}

template <class T>
void transpose(const T* source, int64_t sourceStride, int rows, int columns, T* target,
               int64_t targetStride) {
    for (int row = 0; row < rows; row += lanes<T>) {
        for (int column = 0; column < columns; column += lanes<T>) {
            const T* from = source + row * sourceStride + column;
            T* const to = target + column * targetStride + row;
            if (row + lanes<T> <= rows && column + lanes<T> <= columns) {
                transposeBlock(from, sourceStride, lanes<T>, lanes<T>, to, targetStride);
            } else {
                transposeBlock(from, sourceStride, rows - row, std::min(lanes<T>, columns - column), to,
                               targetStride);
            }
        }
    }
}

template <class T>
void depthwise(const Depthwise<T>& job) {
    const Tag<T> tag;
    for (int first = 0; first < job.pixels; first += depthwisePixels) {
        Vec<T> sums[depthwisePixels];
        CONVSCOPE_UNROLL
        for (auto& sum : sums) sum = hn::Zero(tag);
        for (int tap = 0; tap < job.taps; ++tap) {
            const Vec<T> weights = hn::LoadU(tag, job.weights + tap * lanes<T>);
            const T* source = job.source + first * job.sourceStep + job.offsets[tap];
            CONVSCOPE_UNROLL
            for (int pixel = 0; pixel < depthwisePixels; ++pixel)
                sums[pixel] =
                    hn::MulAdd(weights, hn::LoadU(tag, source + pixel * job.sourceStep), sums[pixel]);
        }
        CONVSCOPE_UNROLL
        for (int pixel = 0; pixel < depthwisePixels; ++pixel)
            hn::StoreU(sums[pixel], tag, job.sums + (first + pixel) * lanes<T>);
    }
}
