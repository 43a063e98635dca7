// Each activation and operator, written once for plain numbers, SIMD vectors and CUDA.
//
// M supplies the value type and its primitives. This file has no include guard, because a SIMD formula must
// be compiled again inside each instruction set's namespace. Every comparison is arranged so that NaN stays
// NaN.

template <class M, class V>
CONVSCOPE_SHARED V clampBetween(V x, V low, V high) {
    const V raised = M::select(x < low, low, x);
    return M::select(high < raised, high, raised);
}

template <class M, class V>
CONVSCOPE_SHARED V logistic(V x) {
    return M::of(1) / (M::of(1) + M::exp(M::neg(x)));
}

/// Highest power first.
template <class M, class V, class... Lower>
CONVSCOPE_SHARED V polynomial(V x, double highest, Lower... lower) {
    V sum = M::of(highest);
    ((sum = M::mulAdd(sum, x, M::of(lower))), ...);
    return sum;
}

/// For f32, where a library's erfc takes as long as a whole convolution: exp(−x²) times a minimax polynomial
/// in t = 1 / (1 + 0.3|x|), within 2e-8 relative before rounding.
template <class M, class V>
CONVSCOPE_SHARED V fittedErfc(V x) {
    const V t = M::reciprocal(M::mulAdd(M::abs(x), M::of(0.3), M::of(1)));
    const V tail = M::powerOfTwo(x * x * M::of(-1.4426950408889634)) * t *
                   polynomial<M>(t, -0.129539944, 0.485653108, -0.512481376, 0.547976991, -0.0948489956,
                                 0.21502153, 0.148311198, 0.17071978, 0.169187691);
    return M::select(x < M::of(0), M::of(2) - tail, tail);
}

/// For f32. Near 0, where 1 − erfc cancels, it is the start of Taylor's series.
template <class M, class V>
CONVSCOPE_SHARED V fittedErf(V x) {
    const V series = x * M::of(1.1283791670955126) *
                     polynomial<M>(x * x, -1.0 / 1320, 1.0 / 216, -1.0 / 42, 1.0 / 10, -1.0 / 3, 1);
    return M::select(M::abs(x) < M::of(0.5), series, M::of(1) - fittedErfc<M>(x));
}

/// `other`, unless `x` is NaN.
template <class M, class V>
CONVSCOPE_SHARED V unlessNan(V x, V other) {
    return M::select(x == x, other, x); // NOLINT(misc-redundant-expression)
}

template <Function F, class M, class V>
CONVSCOPE_SHARED V formula(V x, [[maybe_unused]] V first, [[maybe_unused]] V second) {
    [[maybe_unused]] const V zero = M::of(0);
    [[maybe_unused]] const V one = M::of(1);
    [[maybe_unused]] const V half = M::of(0.5);
    if constexpr (F == Function::Relu) x = M::select(x < zero, zero, x);
    if constexpr (F == Function::LeakyRelu) x = M::select(x < zero, first * x, x);
    if constexpr (F == Function::Sigmoid) x = logistic<M>(x);
    if constexpr (F == Function::Tanh) x = M::tanh(x);
    // The textbook forms, 1 + erf and 1 + tanh, cancel to nothing for negative x. These are equal and do not.
    if constexpr (F == Function::Gelu) x = half * x * M::erfc(x * M::of(-0.70710678118654752));
    if constexpr (F == Function::GeluTanh) {
        x = x * logistic<M>(x * (M::of(1.5957691216057308) + M::of(1.5957691216057308 * 0.044715) * x * x));
    }
    if constexpr (F == Function::Silu) x = x * logistic<M>(x);
    if constexpr (F == Function::HardSigmoid) x = clampBetween<M>(first * x + second, zero, one);
    if constexpr (F == Function::HardSwish) x = x * clampBetween<M>((x + M::of(3)) / M::of(6), zero, one);
    if constexpr (F == Function::Abs) x = M::abs(x);
    if constexpr (F == Function::Neg) x = M::neg(x);
    if constexpr (F == Function::Clamp) x = clampBetween<M>(x, first, second);
    if constexpr (F == Function::Sin) x = M::sin(x);
    if constexpr (F == Function::Cos) x = M::cos(x);
    if constexpr (F == Function::Tan) x = M::tan(x);
    if constexpr (F == Function::Floor) x = M::floor(x);
    if constexpr (F == Function::Ceil) x = M::ceil(x);
    if constexpr (F == Function::Round) x = M::round(x);
    if constexpr (F == Function::Exp) x = M::exp(x);
    if constexpr (F == Function::Log) x = M::log(x);
    if constexpr (F == Function::Sqrt) x = M::sqrt(x);
    if constexpr (F == Function::Pow) x = M::pow(x, first);
    if constexpr (F == Function::Threshold) x = M::select(first < x, one, unlessNan<M>(x, zero));
    if constexpr (F == Function::Erf) x = M::erf(x);
    return x;
}

template <class M, class V>
CONVSCOPE_SHARED V combine(Operator op, V left, V right) {
    switch (op) {
        case Operator::Add: return left + right;
        case Operator::Sub: return left - right;
        case Operator::Mul: return left * right;
        case Operator::Div: return left / right;
        case Operator::Rem: return M::fmod(left, right);
        case Operator::Prelu: return M::select(left < M::of(0), left * right, left);
        case Operator::Power: return M::pow(left, right);
        case Operator::Maximum: return unlessNan<M>(right, M::select(left < right, right, left));
        case Operator::Minimum: return unlessNan<M>(right, M::select(right < left, right, left));
        case Operator::Hypot: break;
    }
    return M::hypot(left, right);
}
