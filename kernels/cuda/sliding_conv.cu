// One small square filter over one channel: the blurs and edge detectors of image processing.
//
// These do so little arithmetic for each pixel that the direct kernel's bookkeeping would be half of the
// time. Here the size is a constant and every weight has a register. A warp slides down a band of the image
// on its own. It reads each row once and adds it to all the output rows that it belongs to, the oldest of
// which is then done.

#include "kernels/cuda/epilogue.cuh"

namespace convscope::cuda {

template <class T, int Size>
class SlidingConv {
    using Quad = Pack<T, quad>;
    /// A row in shared memory has a quad of halo on each side, of which this much on the left is not needed.
    static constexpr int slack = quad - Size / 2;
    static constexpr int rowValues = slidingWidth + 2 * quad;
    /// Rows in shared memory: the one in use, and those on their way in. The quicker a row, the more it
    /// takes.
    static constexpr int ringRows = Size == 3 ? 8 : 4;

    struct WarpMemory {
        Quad ring[ringRows][rowValues / quad];
        Quad traded[warpLanes];
    };

public:
    static __device__ __forceinline__ void run(const SlidingConvPlan& plan, const Operands& operands,
                                               int64_t block) {
        __shared__ WarpMemory memory[slidingWarps];
        const int index = uniformWarp();
        const int64_t band = block * slidingWarps + index;
        if (band < plan.bands) SlidingConv(plan, operands, static_cast<int>(band), memory[index]).run();
    }

private:
    __device__ SlidingConv(const SlidingConvPlan& plan, const Operands& operands, int band,
                           WarpMemory& memory)
        : conv_(plan.conv), memory_(memory), finish_(conv_.epilogue) {
        int filter = take(band, plan.groupFilters);
        const int left = take(band, plan.bandsAcross) * slidingWidth;
        const int top = take(band, plan.bandsDown) * plan.bandRows;
        map_ = operands.in<T>(0) + band * conv_.inputArea();
        filter += take(band, plan.groups) * plan.groupFilters.value;
        output_ = operands.out<T>();
        offset_ = ((int64_t{band} * conv_.filters + filter) * conv_.y.output + top) * conv_.x.output + left;
        firstY_ = top - conv_.y.padBefore;
        inputRows_ = min(plan.bandRows, conv_.y.output - top) + Size - 1;
        width_ = conv_.x.output - left;
        storesPacks_ = conv_.x.output % quad == 0 && uintptr_t(output_) % packBytes == 0;

        const int firstX = left - conv_.x.padBefore - slack;
        const auto inside = [&](int x) { return isWithin(x, conv_.x.input); };
        // Rows can move in packs if each pack is aligned, and either inside the image or zero.
        const bool loadsPacks =
            conv_.x.input % quad == 0 && firstX % quad == 0 && uintptr_t(map_) % packBytes == 0 &&
            (conv_.border == Border::Zero || (inside(firstX) && inside(firstX + rowValues - 1)));
        packRows_ = loadsPacks ? max(min(conv_.y.input, firstY_ + inputRows_), 0) : 0;
        packX_ = firstX + quad + lane() * Pack<T>::count;
        packSource_ = map_ + int64_t{firstY_} * conv_.x.input + packX_;
#pragma unroll
        for (int i = 0; i <= quad; ++i)
            sourceColumns_[i] = sourceIndex(firstX + i * warpLanes + lane(), conv_.x.input, conv_.border);
        bias_ = operands.inputs[2] == nullptr
                    ? 0
                    : __ldg(operands.in<T>(2) + filter * conv_.epilogue.biasRowStride);
#pragma unroll
        for (int i = 0; i < Size * Size; ++i)
            weights_[i] = __ldg(operands.in<T>(1) + int64_t{filter} * Size * Size + i);
    }

    /// Tests in the loop would be a tenth of it, so the commonest case has a loop without them.
    __device__ __forceinline__ void run() {
        if (storesPacks_ && finish_.isIdle()) {
            Quad* target = reinterpret_cast<Quad*>(output_ + offset_) + lane();
            slide([&](const Quad& sums) {
                if (lane() * quad < width_) *target = sums;
                target += conv_.x.output / unsigned{quad};
            });
        } else {
            slide([&](const Quad& sums) { write(sums); });
        }
    }

    template <class Write>
    __device__ __forceinline__ void slide(Write write) {
#pragma unroll 1
        for (int row = 0; row < ringRows - 1; ++row) startRow(row);
        // sums[n] is the output row that has had n rows of taps.
        Quad sums[Size + 1] = {{bias_, bias_, bias_, bias_}};
#pragma unroll 1
        for (int row = 0; row < inputRows_; ++row) {
            awaitOwnBatches<ringRows - 2>();
            __syncwarp();
            const auto window =
                *reinterpret_cast<const Pack<T, 3 * quad>*>(&memory_.ring[row & (ringRows - 1)][lane()]);
            startRow(row + ringRows - 1);
#pragma unroll
            for (int down = Size - 1; down >= 0; --down) {
                sums[down + 1] = sums[down];
#pragma unroll
                for (int across = 0; across < Size; ++across) {
#pragma unroll
                    for (int x = 0; x < quad; ++x)
                        sums[down + 1].at[x] +=
                            weights_[down * Size + across] * window.at[slack + x + across];
                }
            }
            if (row >= Size - 1) write(sums[Size]);
        }
    }

    __device__ __forceinline__ void startRow(int row) {
        T* target = reinterpret_cast<T*>(memory_.ring[row & (ringRows - 1)]);
        if (isWithin(firstY_ + row, packRows_)) {
            const auto copyPack = [&](int x) {
                startCopy(reinterpret_cast<Pack<T>*>(target + quad + x) + lane(),
                          reinterpret_cast<const Pack<T>*>(packSource_ + x),
                          isWithin(packX_ + x, conv_.x.input));
            };
#pragma unroll
            for (int x = 0; x < slidingWidth; x += warpLanes * Pack<T>::count) copyPack(x);
            if (lane() * Pack<T>::count < 2 * quad)
                copyPack(lane() * Pack<T>::count < quad ? -quad : slidingWidth - quad);
        } else if (row < inputRows_) {
            const int y = sourceIndex(firstY_ + row, conv_.y.input, conv_.border);
            const T* source = map_ + int64_t{y} * conv_.x.input;
#pragma unroll
            for (int i = 0; i <= quad; ++i) {
                if (i < quad || lane() < 2 * quad)
                    startCopy(target + i * warpLanes + lane(), stepped(source, sourceColumns_[i]),
                              (y | sourceColumns_[i]) >= 0);
            }
        }
        packSource_ += conv_.x.input;
        closeBatch();
    }

    __device__ __forceinline__ void write(Quad sums) {
        Quad values[] = {sums};
        finish_(values);

        if (storesPacks_) {
            if (lane() * quad < width_) reinterpret_cast<Quad*>(output_ + offset_)[lane()] = *values;
        } else {
            // The lanes trade values, so that each of their single stores still covers neighbouring
            // addresses.
            memory_.traded[lane()] = *values;
            __syncwarp();
#pragma unroll
            for (int i = 0; i < quad; ++i) {
                const int x = lane() + i * warpLanes;
                if (x < width_) output_[offset_ + x] = reinterpret_cast<const T*>(memory_.traded)[x];
            }
        }
        offset_ += conv_.x.output;
    }

    const ConvProblem& conv_;
    WarpMemory& memory_;
    Finisher<T> finish_;
    const T* map_;
    T* output_;
    int64_t offset_;
    int firstY_, inputRows_, width_;
    bool storesPacks_;
    /// Rows of the image above this one are copied in packs, of which this lane's first is at `packX_`.
    int packRows_, packX_;
    const T* packSource_;
    /// What this lane copies from each of the other rows.
    int sourceColumns_[quad + 1];
    T bias_;
    T weights_[Size * Size];
};

#define CONVSCOPE_DEFINE(size)                                                                \
    CONVSCOPE_KERNEL(sliding##size##_f32, (slidingWarps * warpLanes, slidingBlocks(size, 4)), \
                     SlidingConvPlan, SlidingConv<float, size>::run)                          \
    CONVSCOPE_KERNEL(sliding##size##_f64, (slidingWarps * warpLanes, slidingBlocks(size, 8)), \
                     SlidingConvPlan, SlidingConv<double, size>::run)
CONVSCOPE_DEFINE(3)
CONVSCOPE_DEFINE(5)
CONVSCOPE_DEFINE(7)
CONVSCOPE_DEFINE(9)

} // namespace convscope::cuda
