// The transforms of Winograd's F(2×2, 3×3), with a tile in each lane.

/// Bᵀd, along one axis.
template <class V>
HWY_INLINE void spreadFour(V d0, V d1, V d2, V d3, V (&points)[4]) {
    points[0] = d0 - d2;
    points[1] = d1 + d2;
    points[2] = d2 - d1;
    points[3] = d1 - d3;
}

/// Aᵀm, along one axis. Neither output takes anything from outside its own window.
template <class V>
HWY_INLINE void foldFour(V m0, V m1, V m2, V m3, V (&outputs)[2]) {
    outputs[0] = m0 + m1 + m2;
    outputs[1] = m1 - m2 - m3;
}

template <class T>
HWY_INLINE void loadEvenAndOdd(const T* source, Vec<T>& even, Vec<T>& odd) {
    const Tag<T> tag;
    even = hn::LoadU(tag, source);
    odd = hn::LoadU(tag, source + lanes<T>);
#if HWY_TARGET != HWY_SCALAR
    const Vec<T> low = even;
    even = hn::ConcatEven(tag, odd, low);
    odd = hn::ConcatOdd(tag, odd, low);
#endif
}

template <class T>
bool winogradIn(const T* const* rows, int tiles, T* points, int64_t stride) {
    const Tag<T> tag;
    const Vec<T> huge = hn::Set(tag, std::numeric_limits<T>::max() * T(1e-8));
    auto metHuge = hn::FirstN(tag, 0);
    for (int tile = 0; tile < tiles; tile += lanes<T>) {
        Vec<T> across[4][4];
        CONVSCOPE_UNROLL
        for (int row = 0; row < 4; ++row) {
            Vec<T> d[4];
            loadEvenAndOdd(rows[row] + 2 * tile, d[0], d[1]);
            loadEvenAndOdd(rows[row] + 2 * tile + 2, d[2], d[3]);
            CONVSCOPE_UNROLL
            for (const Vec<T> value : d) metHuge = hn::Or(metHuge, huge < hn::Abs(value));
            spreadFour(d[0], d[1], d[2], d[3], across[row]);
        }
        CONVSCOPE_UNROLL
        for (int column = 0; column < 4; ++column) {
            Vec<T> down[4];
            spreadFour(across[0][column], across[1][column], across[2][column], across[3][column], down);
            CONVSCOPE_UNROLL
            for (int row = 0; row < 4; ++row)
                hn::StoreU(down[row], tag, points + (4 * row + column) * stride + tile);
        }
    }
    return !hn::AllFalse(tag, metHuge);
}

template <class T>
void winogradOut(const T* points, int64_t stride, T* rows) {
    const Tag<T> tag;
    constexpr int tiles = productVectors * lanes<T>;
    for (int tile = 0; tile < tiles; tile += lanes<T>) {
        Vec<T> down[4][2];
        CONVSCOPE_UNROLL
        for (int column = 0; column < 4; ++column) {
            const T* top = points + column * stride + tile;
            foldFour(hn::LoadU(tag, top), hn::LoadU(tag, top + 4 * stride), hn::LoadU(tag, top + 8 * stride),
                     hn::LoadU(tag, top + 12 * stride), down[column]);
        }
        CONVSCOPE_UNROLL
        for (int row = 0; row < 2; ++row) {
            Vec<T> pair[2];
            foldFour(down[0][row], down[1][row], down[2][row], down[3][row], pair);
            hn::StoreInterleaved2(pair[0], pair[1], tag, rows + 2 * (row * tiles + tile));
        }
    }
}
