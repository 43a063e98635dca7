// 3×3 convolution of many channels by Winograd's F(2×2, 3×3), with 16 multiplications where the definition
// has 36.
//
// The output is cut into squares of 2×2, each of which reads 4×4 inputs. A transform turns those inputs into
// 16 terms, and another turns a filter into 16. Terms are multiplied one by one and summed over the channels,
// which makes 16 small matrix products. A third transform turns their 16 sums into the square.
//
// No output is computed from an input outside its window, so a NaN stays as local as it is in the definition.

#include "kernels/cuda/epilogue.cuh"
#include "kernels/reference/reference.h"

namespace convscope::cuda {

/// Applies a transform of lines to the columns of a square, and then to the rows.
template <int From, int To, class T, class Transform>
__device__ __forceinline__ Pack<T, To * To> transformed(const Pack<T, From * From>& square,
                                                        Transform transform) {
    Pack<T, To * From> half;
    Pack<T, To * To> result;
#pragma unroll
    for (int column = 0; column < From; ++column) {
        const Pack<T, To> line = transform([&](int row) { return square.at[row * From + column]; });
#pragma unroll
        for (int row = 0; row < To; ++row) half.at[row * From + column] = line.at[row];
    }
#pragma unroll
    for (int row = 0; row < To; ++row) {
        const Pack<T, To> line = transform([&](int column) { return half.at[row * From + column]; });
#pragma unroll
        for (int column = 0; column < To; ++column) result.at[row * To + column] = line.at[column];
    }
    return result;
}

/// Writes [group][tile of filters][channel][term][filter], filled up with zeros to whole tiles and steps.
template <class T>
__device__ __forceinline__ void winogradFilters(const WinogradPlan& plan, const Operands& operands,
                                                int64_t block) {
    const auto line = static_cast<int>(block * winogradWarps + warp());
    int group = line;
    const int channel = take(group, plan.paddedChannels);
    const int filter = take(group, plan.filterTiles) * winogradSide + lane();
    Pack<T, 9> taps{};
    if (channel < plan.groupChannels && filter < plan.groupFilters) {
        const T* source = operands.in<T>(1) +
                          (int64_t{group * plan.groupFilters + filter} * plan.groupChannels + channel) * 9;
#pragma unroll
        for (int i = 0; i < 9; ++i) taps.at[i] = __ldg(source + i);
    }
    const auto terms = transformed<3, 4>(taps, [](auto g) {
        return Pack<T, 4>{g(0), (g(0) + g(2) + g(1)) / 2, (g(0) + g(2) - g(1)) / 2, g(2)};
    });
    T* target = static_cast<T*>(operands.workspace) + int64_t{line} * winogradTerms * winogradSide + lane();
#pragma unroll
    for (int term = 0; term < winogradTerms; ++term) target[term * winogradSide] = terms.at[term];
}

/// A block takes 32 squares and 32 filters. To transform, a thread takes its lane's square; to multiply, 16
/// threads take each term, with 8×8 sums each.
template <class T>
class WinogradConv {
    using Quad = Pack<T, quad>;
    static constexpr int stepChannels = winogradWarps * sizeof(float) / sizeof(T);
    using Slab = Quad[stepChannels][winogradTerms][winogradSide / quad];
    union Shared {
        struct {
            Slab inputs;
            Slab filters[2];
        } step;
        /// For one filter to each warp. The extra quads spread them over the banks.
        Quad sums[winogradTerms][winogradWarps][winogradSide / quad + 2];
    };

public:
    static __device__ __forceinline__ void run(const WinogradPlan& plan, const Operands& operands,
                                               int64_t block) {
        __shared__ Shared shared;
        WinogradConv conv(plan, operands, static_cast<int>(block), shared);
        conv.sum();
        conv.write();
    }

private:
    __device__ WinogradConv(const WinogradPlan& plan, const Operands& operands, int block, Shared& shared)
        : plan_(plan), conv_(plan.conv), operands_(operands), shared_(shared) {
        filterTile_ = take(block, plan.filterTiles);
        group_ = take(block, plan.groups);
        image_ = block * winogradSide + lane();
        left_ = 2 * take(image_, plan.squaresAcross);
        top_ = 2 * take(image_, plan.squaresDown);
    }

    static __device__ int term() { return threadIdx.x / 16; }
    // Each four lanes form a square. Shared memory serves them twice as fast as four in a line.
    static __device__ int filterQuad() { return lane() / 8 % 2 * 2 + lane() / 2 % 2; }
    static __device__ int squareQuad() { return lane() / 4 % 2 * 2 + lane() % 2; }

    /// A bit for each of this lane's 4×4 inputs that lies in an image.
    __device__ __forceinline__ unsigned presentInputs() const {
        unsigned columns = 0;
        unsigned rows = 0;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            if (isWithin(left_ - conv_.x.padBefore + i, conv_.x.input)) columns |= 1U << i;
            if (isWithin(top_ - conv_.y.padBefore + i, conv_.y.input)) rows |= 1U << 4 * i;
        }
        return image_ < conv_.batch ? rows * columns : 0;
    }

    __device__ __forceinline__ void sum() {
        const int warp = uniformWarp();
        const unsigned present = presentInputs();
        const T* corner =
            operands_.in<T>(0) +
            (int64_t{image_} * conv_.channels + group_ * plan_.groupChannels + warp) * plan_.inputArea +
            int64_t{top_ - conv_.y.padBefore} * conv_.x.input + (left_ - conv_.x.padBefore);
        constexpr int slabPacks = sizeof(Slab) / packBytes;
        const auto* filters = static_cast<const Pack<T>*>(operands_.workspace) + threadIdx.x +
                              int64_t{group_ * plan_.filterTiles.value + filterTile_} *
                                  (plan_.paddedChannels.value / stepChannels) * slabPacks;
        // The next step's inputs wait in registers. Beyond the last channel, old ones meet filters of zero.
        Pack<T, 16> inputs{};
        const auto startStep = [&](int channel) {
            auto* target =
                reinterpret_cast<Pack<T>*>(shared_.step.filters[channel / stepChannels & 1]) + threadIdx.x;
#pragma unroll
            for (int i = 0; i < slabPacks; i += winogradWarps * warpLanes) startCopy(target + i, filters + i);
            closeBatch();
            filters += slabPacks;
            if (warp < stepChannels && channel + warp < plan_.groupChannels) {
#pragma unroll
                for (int i = 0; i < 16; ++i) {
                    if ((present >> i & 1) != 0)
                        inputs.at[i] = __ldg(stepped(corner, conv_.x.input, i / 4) + i % 4);
                }
            }
            corner += stepChannels * plan_.inputArea;
        };

        startStep(0);
#pragma unroll 1
        for (int channel = 0; channel < plan_.groupChannels; channel += stepChannels) {
            const auto terms = transformed<4, 4>(inputs, [](auto d) {
                return Pack<T, 4>{d(0) - d(2), d(1) + d(2), d(2) - d(1), d(1) - d(3)};
            });
            if (stepChannels == winogradWarps || warp < stepChannels) {
#pragma unroll
                for (int i = 0; i < winogradTerms; ++i)
                    reinterpret_cast<T*>(shared_.step.inputs[warp][i])[lane()] = terms.at[i];
            }
            awaitBatches();
            if (channel + stepChannels < plan_.groupChannels) startStep(channel + stepChannels);
            multiply(shared_.step.filters[channel / stepChannels & 1]);
            __syncthreads();
        }
    }

    __device__ __forceinline__ void multiply(const Slab& filters) {
// Unrolled any further, it takes the registers in which the next inputs wait.
#pragma unroll 4
        for (int channel = 0; channel < stepChannels; ++channel) {
            const Quad* filterLine = filters[channel][term()] + filterQuad();
            const Quad* squareLine = shared_.step.inputs[channel][term()] + squareQuad();
            addOuterProduct(sums_, {filterLine[0], filterLine[4]}, {squareLine[0], squareLine[4]});
        }
    }

    /// The sums pass through shared memory, so that each thread gets all the terms of its square, for one
    /// filter at a time.
    __device__ __forceinline__ void write() {
        constexpr int rounds = winogradSide / winogradWarps;
        Quad squares[rounds];
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
            if (round > 0) __syncthreads();
#pragma unroll
            for (int i = 0; i < 4; ++i)
                shared_.sums[term()][filterQuad() * 2 + i / 2][squareQuad() + i % 2 * 4] =
                    sums_[round * 2 + i / 2][i % 2];
            __syncthreads();
            Pack<T, 16> terms;
#pragma unroll
            for (int i = 0; i < winogradTerms; ++i)
                terms.at[i] = reinterpret_cast<const T*>(shared_.sums[i][warp()])[lane()];
            squares[round] = transformed<4, 2>(terms, [](auto m) {
                return Pack<T, 2>{m(0) + m(1) + m(2), m(1) - m(2) - m(3)};
            });
        }
        if (image_ >= conv_.batch) return;

        const auto filterOf = [&](int round) {
            return filterTile_ * winogradSide + round / 2 * 16 + warp() / 2 * quad + round % 2 * 2 +
                   warp() % 2;
        };
        const int64_t first =
            (int64_t{image_} * conv_.filters + group_ * plan_.groupFilters) * plan_.outputArea +
            int64_t{top_} * conv_.x.output + left_;
        const auto indexOf = [&](int round, int i) {
            return first + filterOf(round) * plan_.outputArea + i / 2 * conv_.x.output + i % 2;
        };
        const auto exists = [&](int round, int i) {
            return filterOf(round) < plan_.groupFilters && top_ + i / 2 < conv_.y.output &&
                   left_ + i % 2 < conv_.x.output;
        };
        unsigned notFinite = 0;
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
            const T* bias = operands_.in<T>(2);
            const T added = bias == nullptr || !exists(round, 0)
                                ? 0
                                : __ldg(bias + (group_ * plan_.groupFilters + filterOf(round)) *
                                                   conv_.epilogue.biasRowStride);
#pragma unroll
            for (int i = 0; i < quad; ++i) {
                if (!isfinite(squares[round].at[i])) notFinite |= 1U << (round * quad + i);
                squares[round].at[i] += added;
            }
        }
        Finisher<T>{conv_.epilogue}(squares);
#pragma unroll
        for (int i = 0; i < rounds * quad; ++i) {
            if (exists(i / quad, i % quad))
                operands_.out<T>()[indexOf(i / quad, i % quad)] = squares[i / quad].at[i % quad];
        }
        // The transforms subtract infinity from itself, and can overflow where the definition does not.
#pragma unroll 1
        for (int i = 0; notFinite >> i != 0; ++i) {
            if ((notFinite >> i & 1) == 0 || !exists(i / quad, i % quad)) continue;
            const int64_t index = indexOf(i / quad, i % quad);
            operands_.out<T>()[index] = reference::outputAt<T, T>(conv_, operands_, index).value;
        }
    }

    const WinogradPlan& plan_;
    const ConvProblem& conv_;
    const Operands& operands_;
    Shared& shared_;
    int filterTile_, group_;
    /// Where this lane's square starts in the output.
    int image_, top_, left_;
    Quad sums_[2 * quad][2] = {};
};

CONVSCOPE_KERNELS(filters, (winogradWarps * warpLanes), WinogradPlan, winogradFilters)
CONVSCOPE_KERNEL(winograd_f32, (winogradWarps * warpLanes, 2), WinogradPlan, WinogradConv<float>::run)
CONVSCOPE_KERNEL(winograd_f64, (winogradWarps * warpLanes, 1), WinogradPlan, WinogradConv<double>::run)

} // namespace convscope::cuda
