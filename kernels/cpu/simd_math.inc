// The formulas' primitives for vectors. A fast approximation serves the lanes within its range, and the C
// library serves the others, so that no lane's result depends on its neighbours.

template <class T>
struct Math {
    using V = Vec<T>;
    using Mask = hn::Mask<Tag<T>>;
    using Exact = scalar::Math<T>;
    static constexpr Tag<T> tag{};
    static constexpr bool narrow = sizeof(T) == 4;
    /// Reducing an angle by multiples of π loses digits near the zeros unless multiply-add is fused.
    static constexpr double fastAngles = narrow && HWY_NATIVE_FMA ? 64 : 1;

    static HWY_INLINE V of(double value) { return hn::Set(tag, static_cast<T>(value)); }
    static HWY_INLINE V select(Mask condition, V yes, V no) { return hn::IfThenElse(condition, yes, no); }
    static HWY_INLINE V neg(V x) { return hn::Neg(x); }
    static HWY_INLINE V abs(V x) { return hn::Abs(x); }
    static HWY_INLINE V sqrt(V x) { return hn::Sqrt(x); }
    // Highway's portable rounding goes through integers, which loses the sign of zero and large values.
    static constexpr bool roundsNatively = HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4;
    static HWY_INLINE V floor(V x) { return roundsNatively ? hn::Floor(x) : eachLane(Exact::floor, x); }
    static HWY_INLINE V ceil(V x) { return roundsNatively ? hn::Ceil(x) : eachLane(Exact::ceil, x); }
    static HWY_INLINE V round(V x) { return roundsNatively ? hn::Round(x) : eachLane(Exact::round, x); }

    static HWY_INLINE V exp(V x) {
        if constexpr (!narrow || !HWY_NATIVE_FMA) return generalExp(x);
        // x × log2(e) in two parts, of which the fused multiply-add keeps every bit.
        constexpr double log2e = 1.4426950408889634;
        const V shifted = hn::MulAdd(x, of(log2e), of(roundingShift));
        const V rest = hn::MulAdd(x, of(log2e - static_cast<float>(log2e)),
                                  hn::MulAdd(x, of(log2e), of(roundingShift) - shifted));
        const V quick = power(shifted, rest);
        const Mask inRange = abs(x) < of(87);
        return HWY_LIKELY(hn::AllTrue(tag, inRange)) ? quick : select(inRange, quick, generalExp(x));
    }
    static HWY_INLINE V log(V x) { return where(isNormal(x), hn::Log(tag, x), Exact::log, x); }
    static HWY_INLINE V sin(V x) { return where(abs(x) < of(fastAngles), hn::Sin(tag, x), Exact::sin, x); }
    static HWY_INLINE V cos(V x) { return where(abs(x) < of(fastAngles), hn::Cos(tag, x), Exact::cos, x); }
    static HWY_INLINE V tan(V x) {
        return where(abs(x) < of(fastAngles), hn::Sin(tag, x) / hn::Cos(tag, x), Exact::tan, x);
    }
    static HWY_INLINE V fmod(V x, V y) { return eachLane(Exact::fmod, x, y); }

    static HWY_INLINE V pow(V x, V y) {
        if (hn::AllTrue(tag, y == of(2))) return x * x;
        return eachLane(Exact::pow, x, y);
    }

    static HWY_INLINE V hypot(V x, V y) {
        const V square = hn::MulAdd(x, x, y * y);
        const Mask safe = hn::Or(isNormal(square), abs(x) + abs(y) == of(0));
        return hn::AllTrue(tag, safe) ? sqrt(square)
                                      : select(safe, sqrt(square), eachLane(Exact::hypot, x, y));
    }

    /// In f32, a minimax ratio of polynomials on |x| ≤ 9, within 2.2e-8. Beyond, tanh rounds to ±1.
    static HWY_INLINE V tanh(V x) {
        if constexpr (!narrow) return where(abs(x) < of(300), hn::Tanh(tag, x), Exact::tanh, x);
        const V square = x * x;
        const V ratio =
            x * polynomial<Math>(square, 1.34196435e-8, 2.06611351e-5, 3.49898837e-3, 0.133839738, 1) /
            polynomial<Math>(square, 7.80465675e-7, 3.29102574e-4, 2.58901771e-2, 0.467172953, 1);
        const Mask saturated = hn::Or(of(81) < square, of(1) < abs(ratio));
        return select(saturated, hn::CopySign(of(1), x), ratio);
    }

    static HWY_INLINE V erf(V x) { return narrow ? fittedErf<Math>(x) : eachLane(Exact::erf, x); }
    static HWY_INLINE V erfc(V x) { return narrow ? fittedErfc<Math>(x) : eachLane(Exact::erfc, x); }
    static HWY_INLINE V mulAdd(V a, V b, V c) { return hn::MulAdd(a, b, c); }
    static HWY_INLINE V reciprocal(V x) { return of(1) / x; }

    /// For f32 and x ≤ 0. It gives 0 where the result would be subnormal.
    static HWY_INLINE V powerOfTwo(V x) {
        const V shifted = x + of(roundingShift);
        return hn::IfThenZeroElse(x < of(-126), power(shifted, x - (shifted - of(roundingShift))));
    }

private:
    /// Adding this to an f32 rounds it to a whole n, and leaves the exponent field of 2ⁿ in the low bits.
    static constexpr double roundingShift = 0x1.8p23 + 127;

    /// 2ⁿ × 2^rest for |rest| ≤ 1/2, by a minimax polynomial within 1e-7.
    static HWY_INLINE V power(V shifted, V rest) {
        const V whole =
            hn::BitCast(tag, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<Tag<T>>(), shifted)));
        return whole * polynomial<Math>(rest, 1.32647423e-3, 9.67151798e-3, 5.55073376e-2, 0.24022242,
                                        0.693146978, 1);
    }

    static HWY_INLINE V generalExp(V x) {
        const Mask overflows = of(narrow ? 89 : 710) < x;
        return where(hn::Or(overflows, x < of(narrow ? 89 : 700)),
                     select(overflows, of(INFINITY), hn::Exp(tag, x)), Exact::exp, x);
    }

    static HWY_INLINE Mask isNormal(V x) {
        return hn::And(of(std::numeric_limits<T>::min()) < x, x < of(std::numeric_limits<T>::max()));
    }

    static HWY_INLINE V where(Mask inRange, V fast, T (*exact)(T), V x) {
        return HWY_LIKELY(hn::AllTrue(tag, inRange)) ? fast : select(inRange, fast, eachLane(exact, x));
    }

    static HWY_INLINE V eachLane(T (*exact)(T), V x) {
        T values[lanes<T>];
        hn::StoreU(x, tag, values);
        for (T& value : values) value = exact(value);
        return hn::LoadU(tag, values);
    }

    static HWY_INLINE V eachLane(T (*exact)(T, T), V x, V y) {
        T left[lanes<T>];
        T right[lanes<T>];
        hn::StoreU(x, tag, left);
        hn::StoreU(y, tag, right);
        for (int lane = 0; lane < lanes<T>; ++lane) left[lane] = exact(left[lane], right[lane]);
        return hn::LoadU(tag, left);
    }
};
