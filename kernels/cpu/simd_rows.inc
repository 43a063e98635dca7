// Loops that pass over rows of values once.

/// Loads the first `count` lanes and reads no further. The other lanes are 1, which is in every function's
/// range.
template <class T>
HWY_INLINE Vec<T> loadFirst(const T* source, int64_t count) {
    if (count == lanes<T>) return hn::LoadU(Tag<T>(), source);
#if HWY_MEM_OPS_MIGHT_FAULT
    T values[lanes<T>];
    for (int lane = 0; lane < lanes<T>; ++lane) values[lane] = lane < count ? source[lane] : T(1);
    return hn::LoadU(Tag<T>(), values);
#else
    const auto wanted = hn::FirstN(Tag<T>(), count);
    return hn::IfThenElse(wanted, hn::MaskedLoad(wanted, Tag<T>(), source), hn::Set(Tag<T>(), T(1)));
#endif
}

template <class T>
HWY_INLINE void storeFirst(Vec<T> vector, T* target, int64_t count) {
    if (count == lanes<T>) return hn::StoreU(vector, Tag<T>(), target);
#if HWY_MEM_OPS_MIGHT_FAULT
    T values[lanes<T>];
    hn::StoreU(vector, Tag<T>(), values);
    std::memcpy(target, values, count * sizeof(T));
#else
    hn::BlendedStore(vector, hn::FirstN(Tag<T>(), count), Tag<T>(), target);
#endif
}

template <class T>
HWY_INLINE void partEvenAndOdd(Vec<T> first, Vec<T> second, Vec<T>& even, Vec<T>& odd) {
#if HWY_TARGET == HWY_SCALAR
    even = first;
    odd = second;
#else
    even = hn::ConcatEven(Tag<T>(), second, first);
    odd = hn::ConcatOdd(Tag<T>(), second, first);
#endif
}

/// Finishes values [begin, end) of a row. Streaming needs whole, aligned vectors.
template <class T, Function F, bool Stream>
HWY_INLINE void finishSpan(const Finish<T>& job, int row, int64_t begin, int64_t end) {
    const Tag<T> tag;
    const T* source = job.source + row * job.sourceStride;
    T* target = job.target + row * job.targetStride;
    const T* bias = job.bias == nullptr ? nullptr : job.bias + row * job.biasRowStride;
    const bool biasVaries = bias != nullptr && job.biasColumnStride != 0;
    const Vec<T> rowBias = hn::Set(tag, bias != nullptr ? *bias : T(-0.0)); // adding −0 changes nothing
    const Vec<T> scale = hn::Set(tag, job.scale);
    const Vec<T> first = hn::Set(tag, job.first);
    const Vec<T> second = hn::Set(tag, job.second);
    // The longer formulas are long chains, so several at once keep the processor busier.
    constexpr int together =
        ((F >= Function::Sigmoid && F <= Function::Silu) || F == Function::Exp) && sizeof(T) == 4 ? 3 : 0;
    // They also fill the processor's window, which then cannot reach ahead for the next loads.
    constexpr int ahead = 2048 / sizeof(T);
    int64_t at = begin;
    for (; together > 0 && !biasVaries && at + together * lanes<T> <= end; at += together * lanes<T>) {
        Vec<T> values[std::max(together, 1)];
        CONVSCOPE_UNROLL
        for (int v = 0; v < together; ++v) hwy::Prefetch(source + at + v * lanes<T> + ahead);
        CONVSCOPE_UNROLL
        for (int v = 0; v < together; ++v)
            values[v] = formula<F, Math<T>>((hn::LoadU(tag, source + at + v * lanes<T>) + rowBias) * scale,
                                            first, second);
        CONVSCOPE_UNROLL
        for (int v = 0; v < together; ++v)
            Stream ? hn::Stream(values[v], tag, target + at + v * lanes<T>)
                   : hn::StoreU(values[v], tag, target + at + v * lanes<T>);
    }
    for (; at < end; at += lanes<T>) {
        const int64_t count = Stream ? lanes<T> : std::min<int64_t>(lanes<T>, end - at);
        const Vec<T> sum =
            loadFirst(source + at, count) + (biasVaries ? loadFirst(bias + at, count) : rowBias);
        const Vec<T> value = formula<F, Math<T>>(sum * scale, first, second);
        if constexpr (Stream) {
            hn::Stream(value, tag, target + at);
        } else {
            storeFirst(value, target + at, count);
        }
    }
}

template <class T, Function F>
HWY_NOINLINE void finishCached(const Finish<T>& job, int row, int64_t begin, int64_t end) {
    finishSpan<T, F, false>(job, row, begin, end);
}

template <class T, Function F>
void finish(const Finish<T>& shared) {
    const Finish<T> job = shared; // a copy, which the compiler knows that no store can change
    constexpr int64_t line = 64 / sizeof(T);
    for (int row = 0; row < job.rows; ++row) {
        if (!job.stream) {
            finishCached<T, F>(shared, row, 0, job.count);
            continue;
        }
        // Only whole cache lines are streamed: a part of one would go to memory on its own, slowly.
        const auto into = static_cast<int64_t>(
            reinterpret_cast<uintptr_t>(job.target + row * job.targetStride) % 64 / sizeof(T));
        const int64_t head = job.continues || into == 0 ? -into : std::min(line - into, job.count);
        const int64_t tail = head + (job.count - head) / line * line;
        if (head > 0) finishCached<T, F>(shared, row, 0, head);
        finishSpan<T, F, true>(job, row, head, tail);
        if (tail == job.count) continue;
        if (job.goesOn) {
            T* const source = const_cast<T*>(job.source) + row * job.sourceStride;
            std::memcpy(source - line, source + job.count - line, 64);
        } else {
            finishCached<T, F>(shared, row, tail, job.count);
        }
    }
}

template <class T>
typename Simd<T>::FinishFunction finisher(Function function) {
    return withFunction(function, [](auto constant) { return &finish<T, decltype(constant)::value>; });
}

template <class T>
void combineRow(Operator op, const T* left, int64_t leftStep, const T* right, int64_t rightStep, T* target,
                int64_t count) {
    const Vec<T> leftRepeated = hn::Set(Tag<T>(), *left);
    const Vec<T> rightRepeated = hn::Set(Tag<T>(), *right);
    for (int64_t at = 0; at < count; at += lanes<T>) {
        const int64_t width = std::min<int64_t>(lanes<T>, count - at);
        storeFirst(combine<Math<T>>(op, leftStep != 0 ? loadFirst(left + at, width) : leftRepeated,
                                    rightStep != 0 ? loadFirst(right + at, width) : rightRepeated),
                   target + at, width);
    }
}

template <class T>
void summarizeColumns(const T* source, int64_t stride, int rows, int count, T* low, T* high, T* mean) {
    const Tag<T> tag;
    const Vec<T> infinity = hn::Set(tag, std::numeric_limits<T>::infinity());
    const Vec<T> share = hn::Set(tag, T(1) / static_cast<T>(rows));
    // A few rows at a time, which is as many streams as the processor follows well.
    constexpr int band = 8;
    for (int top = 0; top < rows; top += band) {
        for (int at = 0; at < count; at += lanes<T>) {
            const int width = std::min(lanes<T>, count - at);
            Vec<T> lowest = top == 0 ? infinity : loadFirst(low + at, width);
            Vec<T> highest = top == 0 ? hn::Neg(infinity) : loadFirst(high + at, width);
            Vec<T> sum = top == 0 ? hn::Zero(tag) : loadFirst(mean + at, width);
            for (int row = top; row < std::min(top + band, rows); ++row) {
                const Vec<T> value = loadFirst(source + row * stride + at, width);
                if (at + 8 * lanes<T> < count) hwy::Prefetch(source + row * stride + at + 8 * lanes<T>);
                const auto finite = hn::Abs(value) < infinity;
                lowest = hn::IfThenElse(finite, hn::Min(lowest, value), lowest);
                highest = hn::IfThenElse(finite, hn::Max(highest, value), highest);
                sum = hn::MulAdd(value, share, sum);
            }
            storeFirst(lowest, low + at, width);
            storeFirst(highest, high + at, width);
            storeFirst(sum, mean + at, width);
        }
    }
}

#if HWY_TARGET != HWY_SCALAR
/// Lane i is source[First + i × Step], which is a fixed lane of one of `Step` vectors.
template <class T, int Step, int First>
HWY_INLINE Vec<T> everyNth(const T* source) {
    const Tag<T> tag;
    const hn::RebindToSigned<Tag<T>> whole;
    static constexpr auto places = [] {
        std::array<hwy::MakeSigned<T>, lanes<T>> all{};
        for (int lane = 0; lane < lanes<T>; ++lane) all[lane] = First + lane * Step;
        return all;
    }();
    const auto wanted = hn::LoadU(whole, places.data());
    const auto order = hn::IndicesFromVec(tag, hn::And(wanted, hn::Set(whole, lanes<T> - 1)));
    Vec<T> gathered = hn::TableLookupLanes(hn::LoadU(tag, source), order);
    CONVSCOPE_UNROLL
    for (int start = lanes<T>; start < Step * lanes<T>; start += lanes<T>) {
        gathered = hn::IfThenElse(hn::RebindMask(tag, wanted < hn::Set(whole, start)), gathered,
                                  hn::TableLookupLanes(hn::LoadU(tag, source + start), order));
    }
    return gathered;
}

constexpr int longestVectorStep = 8;

/// For more than a vector of values.
template <class T, int Step = 2>
void gatherVectors(const T* source, int step, T* target, int count) {
    if constexpr (Step < longestVectorStep) {
        if (step > Step) return gatherVectors<T, Step + 1>(source, step, target, count);
    }
    for (int64_t at = 0; at + lanes<T> < count; at += lanes<T>)
        hn::StoreU(everyNth<T, Step, 0>(source + at * Step), Tag<T>(), target + at);
    // The last vector is taken from further back, so that nothing is read beyond the last value.
    const int64_t last = count - lanes<T>;
    hn::StoreU(everyNth<T, Step, Step - 1>(source + last * Step - (Step - 1)), Tag<T>(), target + last);
}
#endif

template <class T>
void gather(const T* source, int step, T* target, int count) {
    const Tag<T> tag;
    int at = 0;
    if (step == 1) {
        for (; at + lanes<T> <= count; at += lanes<T>)
            hn::StoreU(hn::LoadU(tag, source + at), tag, target + at);
        return storeFirst(loadFirst(source + at, count - at), target + at, count - at);
    }
#if HWY_TARGET != HWY_SCALAR
    if (step <= longestVectorStep && count > lanes<T>) return gatherVectors(source, step, target, count);
#endif
    for (; at < count; ++at) target[at] = source[int64_t{at} * step];
}
