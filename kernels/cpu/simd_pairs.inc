// The transforms of Winograd's F(2, r) along a row, with a pair of outputs in each lane.

/// Adds factor × value to a sum, which starts with the first factor that is not zero. So an input that a
/// point does not depend on cannot reach it, not even as NaN.
template <class T, int Taps, int Point, int Input = Taps, bool Started = false>
HWY_INLINE Vec<T> spreadPoint(const Vec<T> (&inputs)[Taps + 1], Vec<T> sum) {
    if constexpr (Input < 0) {
        return sum;
    } else {
        constexpr auto factor = static_cast<T>(pairs::inputFactors(Taps, Point)[Input]);
        if constexpr (factor != 0) {
            sum = Started ? hn::MulAdd(hn::Set(Tag<T>(), factor), inputs[Input], sum) : inputs[Input];
        }
        return spreadPoint < T, Taps, Point, Input - 1, Started || factor != 0 > (inputs, sum);
    }
}

template <class T, int... Points>
void spreadPairsAt(const T* source, int count, T* points, int64_t stride,
                   std::integer_sequence<int, Points...> /*all*/) {
    constexpr int taps = sizeof...(Points) - 1;
    for (int pair = 0; pair < count; pair += lanes<T>) {
        Vec<T> inputs[taps + 1];
        Vec<T> unused;
        CONVSCOPE_UNROLL
        for (int at = 0; at <= taps; at += 2)
            partEvenAndOdd<T>(hn::LoadU(Tag<T>(), source + 2 * pair + at),
                              hn::LoadU(Tag<T>(), source + 2 * pair + at + lanes<T>), inputs[at],
                              at < taps ? inputs[at + 1] : unused);
        (hn::StoreU(spreadPoint<T, taps, Points>(inputs, inputs[0]), Tag<T>(),
                    points + Points * stride + pair),
         ...);
    }
}

template <class T, int Taps = pairs::mostTaps>
void spreadPairs(const T* source, int taps, int count, T* points, int64_t stride) {
    if constexpr (Taps > 1) {
        if (taps < Taps) return spreadPairs<T, Taps - 1>(source, taps, count, points, stride);
    }
    spreadPairsAt(source, count, points, stride, std::make_integer_sequence<int, Taps + 1>());
}

template <class T>
bool joinPairs(const T* firsts, const T* seconds, int rows, int count, const Sink<T>& shared, int place) {
    const Tag<T> tag;
    Sink<T> sink = shared; // a copy, which the compiler knows that no store can change
    sink.target += place;
    Vec<T> total = hn::Zero(tag);
    for (int row = 0; row < rows; ++row) {
        T* const target = sink.target;
        for (int pair = 0; pair < count; pair += lanes<T>, sink.target += 2 * lanes<T>) {
            const int at = row * productVectors * lanes<T> + pair;
            const Vec<T> first = hn::LoadU(tag, firsts + at);
            const Vec<T> second = hn::LoadU(tag, seconds + at);
            total = total + (first + second);
            T inOrder[2 * lanes<T>];
            hn::StoreInterleaved2(first, second, tag, inOrder);
            Vec<T> outputs[1][2] = {{hn::LoadU(tag, inOrder), hn::LoadU(tag, inOrder + lanes<T>)}};
            drain<T>(outputs, sink);
        }
        sink.target = target + sink.stride;
        if (sink.bias != nullptr) sink.bias += sink.biasStride;
    }
    return !hn::AllTrue(tag, hn::IsFinite(total));
}
