#pragma once

#include <cstdint>

// What a kernel is asked to do, as plain structs that the CPU and the GPU both read.

#ifdef __CUDACC__
#define CONVSCOPE_SHARED __host__ __device__ __forceinline__
#else
#define CONVSCOPE_SHARED inline
#endif

namespace convscope {

template <class Integer>
CONVSCOPE_SHARED constexpr Integer ceilDiv(Integer value, int64_t divisor) {
    return (value + static_cast<Integer>(divisor) - 1) / static_cast<Integer>(divisor);
}

template <class Integer>
CONVSCOPE_SHARED constexpr Integer roundUp(Integer value, int64_t multiple) {
    return ceilDiv(value, multiple) * static_cast<Integer>(multiple);
}

enum class Function {
    Identity,
    Relu,
    LeakyRelu,
    Sigmoid,
    Tanh,
    Gelu,
    GeluTanh,
    Silu,
    HardSigmoid,
    HardSwish,
    Abs,
    Neg,
    Clamp,
    // The rest jump or have poles, so a rounding error before them cannot be bounded after them.
    // They run on their own, where they can be checked against their exact input.
    Sin,
    Cos,
    Tan,
    Floor,
    Ceil,
    Round,
    Exp,
    Log,
    Sqrt,
    Pow,
    Threshold,
    Erf,
};
constexpr Function lastFusable = Function::Clamp;
constexpr Function lastFunction = Function::Erf;

template <Function Value>
struct FunctionConstant {
    static constexpr Function value = Value;
};

/// Calls `generic` with `function` as a compile-time constant.
template <Function Last = lastFunction, class Generic>
CONVSCOPE_SHARED auto withFunction(Function function, Generic generic) {
    if constexpr (Last != Function::Identity) {
        if (function != Last)
            return withFunction<static_cast<Function>(static_cast<int>(Last) - 1)>(function, generic);
    }
    return generic(FunctionConstant<Last>{});
}

struct Activation {
    Function function = Function::Identity;
    /// The slope, exponent, threshold or lower limit.
    double first = 0;
    /// The offset or upper limit.
    double second = 0;
};

/// What follows a sum of products: activation((sum + bias) × scale).
/// In a convolution a row is a filter and a column is a position in the map.
struct Epilogue {
    int64_t biasRowStride = 0;
    int64_t biasColumnStride = 0;
    double scale = 1;
    Activation activation;
};

/// How f32 values may be multiplied. The last two use tensor cores, and only if the user has chosen them.
enum class Products {
    Full,
    /// Both factors are cut to 11 significant bits.
    Tf32,
    /// Each factor is the sum of two f16 values, which keeps 22 bits.
    Split,
};

enum class Border { Zero, Replicate, Reflect, Symmetric, Wrap };

/// The index that a position in or beyond an axis reads, or -1 for a zero.
CONVSCOPE_SHARED int borderIndex(int position, int size, Border border) {
    if (position >= 0 && position < size) return position;
    if (border == Border::Zero) return -1;
    if (border == Border::Replicate || size == 1) return position < 0 ? 0 : size - 1;
    const int period = border == Border::Wrap ? size : border == Border::Reflect ? 2 * size - 2 : 2 * size;
    const int phase = (position % period + period) % period;
    if (phase < size) return phase;
    return border == Border::Reflect ? period - phase : period - 1 - phase;
}

/// One direction of a sliding window.
struct Axis {
    int input = 1;
    int output = 1;
    int taps = 1;
    int stride = 1;
    int dilation = 1;
    int padBefore = 0;

    /// Where in the unpadded input a tap of an output lies.
    CONVSCOPE_SHARED int position(int outputIndex, int tap) const {
        return outputIndex * stride + tap * dilation - padBefore;
    }
    /// How much input, padding included, the outputs read.
    CONVSCOPE_SHARED int span() const { return (output - 1) * stride + (taps - 1) * dilation + 1; }
};

/// Inputs: N×C×H×W; weights K×(C/groups)×R×S; bias or null. Cross-correlation, as in ONNX.
struct ConvProblem {
    int batch = 1;
    int channels = 1;
    int filters = 1;
    int groups = 1;
    Axis y;
    Axis x;
    Border border = Border::Zero;
    Epilogue epilogue;
    Products products = Products::Full;
    /// Every filter has one channel, and is a column times a row.
    bool separable = false;

    CONVSCOPE_SHARED int groupChannels() const { return channels / groups; }
    CONVSCOPE_SHARED int groupFilters() const { return filters / groups; }
    CONVSCOPE_SHARED int filterSize() const { return groupChannels() * y.taps * x.taps; }
    CONVSCOPE_SHARED int64_t inputArea() const { return int64_t{y.input} * x.input; }
    CONVSCOPE_SHARED int64_t outputArea() const { return int64_t{y.output} * x.output; }
    CONVSCOPE_SHARED int64_t outputs() const { return outputArea() * filters * batch; }
    CONVSCOPE_SHARED int64_t terms() const { return filterSize(); }
};

/// NumPy's broadcasting of two operands: a stride of 0 repeats an operand along an axis.
struct Broadcast {
    static constexpr int maxRank = 8;
    struct Offsets {
        int64_t left, right;
    };

    int rank = 1;
    int64_t sizes[maxRank] = {1};
    int64_t leftStrides[maxRank] = {};
    int64_t rightStrides[maxRank] = {};

    CONVSCOPE_SHARED int64_t count() const {
        int64_t product = 1;
        for (int axis = 0; axis < rank; ++axis) product *= sizes[axis];
        return product;
    }
    CONVSCOPE_SHARED Offsets offsets(int64_t index) const {
        Offsets result{0, 0};
        for (int axis = rank - 1; axis > 0; index /= sizes[axis--]) {
            result.left += index % sizes[axis] * leftStrides[axis];
            result.right += index % sizes[axis] * rightStrides[axis];
        }
        return {result.left + index * leftStrides[0], result.right + index * rightStrides[0]};
    }
};

/// Inputs: rows×depth; depth×columns; bias or null. The batch's strides count whole matrices.
struct MatmulProblem {
    Broadcast batch;
    int rows = 1;
    int columns = 1;
    int depth = 1;
    Epilogue epilogue;
    Products products = Products::Full;

    CONVSCOPE_SHARED int64_t outputs() const { return batch.count() * rows * columns; }
    CONVSCOPE_SHARED int64_t terms() const { return depth; }
};

struct UnaryProblem {
    int64_t count = 1;
    Activation activation;

    CONVSCOPE_SHARED int64_t outputs() const { return count; }
    CONVSCOPE_SHARED int64_t terms() const { return 1; }
};

enum class Operator { Add, Sub, Mul, Div, Rem, Hypot, Prelu, Power, Maximum, Minimum };

struct BinaryProblem {
    Operator op = Operator::Add;
    Broadcast shape;
    Activation activation;

    CONVSCOPE_SHARED int64_t outputs() const { return shape.count(); }
    CONVSCOPE_SHARED int64_t terms() const { return 1; }
};

/// Walks its input from `first` on, with the right-hand strides of `shape`: a transposition, slice or repeat.
struct CopyProblem {
    Broadcast shape;
    int64_t first = 0;

    CONVSCOPE_SHARED int64_t sourceOf(int64_t index) const { return first + shape.offsets(index).right; }
    CONVSCOPE_SHARED int64_t outputs() const { return shape.count(); }
    CONVSCOPE_SHARED int64_t terms() const { return 1; }
};

/// Each row of the output is a row of the first input and then one of the second.
struct JoinProblem {
    int64_t rows = 1;
    int64_t leftLength = 1;
    int64_t rightLength = 1;

    struct Origin {
        int input;
        int64_t index;
    };
    CONVSCOPE_SHARED Origin sourceOf(int64_t index) const {
        const int64_t row = index / (leftLength + rightLength);
        const int64_t along = index - row * (leftLength + rightLength);
        return along < leftLength ? Origin{0, row * leftLength + along}
                                  : Origin{1, row * rightLength + along - leftLength};
    }
    CONVSCOPE_SHARED int64_t outputs() const { return rows * (leftLength + rightLength); }
    CONVSCOPE_SHARED int64_t terms() const { return 1; }
};

/// Gives the middle axis of outer×length×inner `places` places, each a weighted sum of `taps` of the old
/// ones. The second input is a places×taps×2 table of positions and weights. A position of -1 reads
/// `outside`.
struct ResampleProblem {
    int64_t outer = 1;
    int64_t length = 1;
    int64_t inner = 1;
    int64_t places = 1;
    int taps = 1;
    double outside = 0;

    CONVSCOPE_SHARED int64_t outputs() const { return outer * places * inner; }
    CONVSCOPE_SHARED int64_t terms() const { return taps; }
};

enum class Reduction { Sum, Mean, Max };

/// Padding takes no part in a maximum, and in a mean only as far as it is `counted`, as zeros.
struct PoolProblem {
    struct Margins {
        int before = 0;
        int after = 0;
    };

    Reduction reduction = Reduction::Max;
    int64_t maps = 1;
    Axis y;
    Axis x;
    Margins countedY;
    Margins countedX;

    CONVSCOPE_SHARED int64_t outputs() const { return maps * y.output * x.output; }
    CONVSCOPE_SHARED int64_t terms() const { return int64_t{y.taps} * x.taps; }
};

/// Reduces the middle axis of outer×length×inner. Sums are kept in f64, since they can be millions long.
struct ReduceProblem {
    Reduction reduction = Reduction::Sum;
    int64_t outer = 1;
    int64_t length = 1;
    int64_t inner = 1;

    CONVSCOPE_SHARED int64_t outputs() const { return outer * inner; }
    CONVSCOPE_SHARED int64_t terms() const { return length; }
};

/// Shrinks a part of some maps for display. Each cell covers factor×factor values, or fewer at an edge.
struct SummaryProblem {
    int maps = 1;
    int height = 1;
    int width = 1;
    int top = 0;
    int left = 0;
    int rows = 1;
    int columns = 1;
    int factor = 1;

    CONVSCOPE_SHARED int64_t outputs() const { return int64_t{maps} * rows * columns; }
};

template <class T>
struct Cell {
    /// Of the finite values; low > high if there are none.
    T low, high;
    /// Of all the values, so a NaN or an infinity shows.
    T mean;
};

/// Addresses on the device that runs the kernel.
struct Operands {
    /// A problem has up to three. The fourth is for what one launch of a kernel hands to its next.
    const void* inputs[4] = {};
    void* output = nullptr;
    void* workspace = nullptr;

    template <class T>
    CONVSCOPE_SHARED const T* in(int which) const {
        return static_cast<const T*>(inputs[which]);
    }
    template <class T>
    CONVSCOPE_SHARED T* out() const {
        return static_cast<T*>(output);
    }
};

} // namespace convscope
