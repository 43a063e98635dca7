// The transforms of Winograd's F(2×2, 3×3), with a channel or a filter in each lane.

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
void spreadFilters(const T* taps, int channels, int depth, T* points, int64_t stride) {
    const Tag<T> tag;
    const Vec<T> half = hn::Set(tag, T(0.5));
    const auto spreadThree = [half](Vec<T> g0, Vec<T> g1, Vec<T> g2, Vec<T>(&four)[4]) HWY_ATTR {
        const Vec<T> ends = (g0 + g2) * half;
        four[0] = g0;
        four[1] = hn::MulAdd(g1, half, ends);
        four[2] = hn::NegMulAdd(g1, half, ends);
        four[3] = g2;
    };
    for (int channel = 0; channel < channels; ++channel, taps += 9 * depth, points += depth) {
        for (int at = 0; at < depth; at += lanes<T>) {
            Vec<T> across[3][4];
            CONVSCOPE_UNROLL
            for (int row = 0; row < 3; ++row) {
                const T* g = taps + 3 * row * depth + at;
                spreadThree(hn::LoadU(tag, g), hn::LoadU(tag, g + depth), hn::LoadU(tag, g + 2 * depth),
                            across[row]);
            }
            CONVSCOPE_UNROLL
            for (int column = 0; column < 4; ++column) {
                Vec<T> down[4];
                spreadThree(across[0][column], across[1][column], across[2][column], down);
                CONVSCOPE_UNROLL
                for (int row = 0; row < 4; ++row)
                    hn::StoreU(down[row], tag, points + (4 * row + column) * stride + at);
            }
        }
    }
}

template <class T>
void spreadTiles(const T* pixels, int64_t rowStride, int tiles, int depth, T* points, int64_t stride) {
    const Tag<T> tag;
    for (int tile = 0; tile < tiles; ++tile, pixels += 2 * depth, points += depth) {
        for (int at = 0; at < depth; at += lanes<T>) {
            Vec<T> across[4][4];
            CONVSCOPE_UNROLL
            for (int row = 0; row < 4; ++row) {
                const T* d = pixels + row * rowStride + at;
                spreadFour(hn::LoadU(tag, d), hn::LoadU(tag, d + depth), hn::LoadU(tag, d + 2 * depth),
                           hn::LoadU(tag, d + 3 * depth), across[row]);
            }
            CONVSCOPE_UNROLL
            for (int column = 0; column < 4; ++column) {
                Vec<T> down[4];
                spreadFour(across[0][column], across[1][column], across[2][column], across[3][column], down);
                CONVSCOPE_UNROLL
                for (int row = 0; row < 4; ++row)
                    hn::StoreU(down[row], tag, points + (4 * row + column) * stride + at);
            }
        }
    }
}

template <class T>
bool foldTiles(const T* points, int64_t stride, int tiles, int depth, T* pixels, int64_t rowStride) {
    const Tag<T> tag;
    Vec<T> total = hn::Zero(tag);
    for (int tile = 0; tile < tiles; ++tile, points += depth, pixels += 2 * depth) {
        for (int at = 0; at < depth; at += lanes<T>) {
            Vec<T> down[4][2];
            CONVSCOPE_UNROLL
            for (int column = 0; column < 4; ++column) {
                const T* top = points + column * stride + at;
                foldFour(hn::LoadU(tag, top), hn::LoadU(tag, top + 4 * stride),
                         hn::LoadU(tag, top + 8 * stride), hn::LoadU(tag, top + 12 * stride), down[column]);
            }
            CONVSCOPE_UNROLL
            for (int row = 0; row < 2; ++row) {
                Vec<T> pair[2];
                foldFour(down[0][row], down[1][row], down[2][row], down[3][row], pair);
                hn::StoreU(pair[0], tag, pixels + row * rowStride + at);
                hn::StoreU(pair[1], tag, pixels + row * rowStride + depth + at);
                total = total + (pair[0] + pair[1]);
            }
        }
    }
    return !hn::AllTrue(tag, hn::IsFinite(total));
}
