// Convolution, bias and activation in one pass, for any filter size.
//
// A block copies a tile of the input, with its border, to shared memory. Each thread then keeps up to 64 sums
// in registers, so that a value that it loads is used many times: by the taps beside it, by several filters
// and, where there are few filters, by the rows above and below. TapRuns turns strides and dilation into
// plain taps.

#include "kernels/cuda/common.cuh"

namespace convscope::cuda {

template <class T, int Filters, int Rows>
class DirectConv {
public:
    __device__ DirectConv(const DirectConvPlan& plan, const Operands& operands, unsigned block)
        : plan_(plan), conv_(plan.conv), operands_(operands) {
        const int firstInGroup = take(block, plan.filterTiles) * Filters;
        left_ = take(block, plan.tilesAcross) * tileWidth;
        top_ = take(block, plan.tilesDown) * tileHeight;
        group_ = take(block, conv_.groups);
        image_ = static_cast<int>(block);
        firstFilter_ = group_ * conv_.groupFilters() + firstInGroup;
        filters_ = min(Filters, conv_.groupFilters() - firstInGroup);
    }

    __device__ __forceinline__ void run() {
        extern __shared__ Quad<float> shared[];
        T* const planes = reinterpret_cast<T*>(shared);
        T* const weights = planes + plan_.stageChannels * plan_.planeSize;
        const int groupChannels = conv_.groupChannels();
        for (int first = 0; first < groupChannels; first += plan_.stageChannels) {
            const int channels = min(plan_.stageChannels, groupChannels - first);
            for (int down = 0; down < plan_.down.count; ++down) {
                for (int across = 0; across < plan_.across.count; ++across) {
                    const TapRuns::Run rows = plan_.down[down];
                    const TapRuns::Run columns = plan_.across[across];
                    __syncthreads();
                    copyPlanes(planes, first, channels, rows, columns);
                    copyWeights(weights, first, channels, rows, columns);
                    finishCopies();
                    addStage(planes, weights, channels, rows.taps, columns.taps);
                }
            }
        }
        write();
    }

private:
    static constexpr int bands = bandsFor(sizeof(T));
    static constexpr int bandHeight = convThreads / quadsAcross * Rows;
    static constexpr int tileHeight = bands * bandHeight;
    /// Weights in shared memory are [channel][pass][row][filter][tap].
    static constexpr int weightRow = Filters * passTaps;

    __device__ __forceinline__ void copyPlanes(T* planes, int firstChannel, int channels, TapRuns::Run rows,
                                               TapRuns::Run columns) const {
        constexpr int perLane = tileWidth / 32 + 1;
        const int lane = threadIdx.x % 32;
        int sourceColumn[perLane];
#pragma unroll
        for (int i = 0; i < perLane; ++i) {
            sourceColumn[i] = borderIndex(conv_.x.position(left_ + lane + 32 * i, columns.firstTap),
                                          conv_.x.input, conv_.border);
        }
        const bool copiesHalo = lane < columns.taps - 1;
        const T* maps = operands_.in<T>(0) +
                        (int64_t{image_} * conv_.channels + group_ * conv_.groupChannels() + firstChannel) *
                            conv_.inputArea();
        for (int row = threadIdx.x / 32; row < tileHeight + rows.taps - 1; row += convThreads / 32) {
            const int sourceRow =
                borderIndex(conv_.y.position(top_ + row, rows.firstTap), conv_.y.input, conv_.border);
            const T* source = maps + int64_t{max(sourceRow, 0)} * conv_.x.input;
            T* target = planes + row * plan_.pitch + lane;
#pragma unroll 1
            for (int channel = 0; channel < channels;
                 ++channel, source += conv_.inputArea(), target += plan_.planeSize) {
#pragma unroll
                for (int i = 0; i < perLane; ++i) {
                    if (i < perLane - 1 || copiesHalo) {
                        startCopy(target + 32 * i, source + max(sourceColumn[i], 0),
                                  (sourceRow | sourceColumn[i]) >= 0);
                    }
                }
            }
        }
    }

    __device__ __forceinline__ void copyWeights(T* weights, int firstChannel, int channels, TapRuns::Run rows,
                                                TapRuns::Run columns) const {
        const int filter = threadIdx.x / passTaps % Filters;
        const int channelSize = conv_.y.taps * conv_.x.taps;
        const T* filterStart = operands_.in<T>(1) +
                               int64_t{firstFilter_ + min(filter, filters_ - 1)} * conv_.filterSize() +
                               firstChannel * channelSize;
        for (int tap = threadIdx.x % passTaps; tap < columns.taps; tap += passTaps) {
            for (int row = threadIdx.x / weightRow; row < rows.taps; row += convThreads / weightRow) {
                const T* source = filterStart + (rows.firstTap + row * plan_.down.tapStep) * conv_.x.taps +
                                  columns.firstTap + tap * plan_.across.tapStep;
                T* target =
                    weights + (tap / passTaps * rows.taps + row) * weightRow + threadIdx.x % weightRow;
#pragma unroll 1
                for (int channel = 0; channel < channels; ++channel) {
                    startCopy(target + channel * plan_.weightsSize, source + channel * channelSize, true);
                }
            }
        }
    }

    __device__ __forceinline__ void addStage(const T* planes, const T* weights, int channels, int rows,
                                             int columns) {
        planes += threadIdx.x / quadsAcross * Rows * plan_.pitch + threadIdx.x % quadsAcross * quad;
        for (int tap = 0; tap < columns; tap += passTaps, weights += rows * weightRow) {
            addPass<passTaps>(min(passTaps, columns - tap), planes + tap, weights, channels, rows);
        }
    }

    /// The number of taps is made a constant, so that every array below stays in registers.
    template <int Taps>
    __device__ __forceinline__ void addPass(int taps, const T* planes, const T* weights, int channels,
                                            int rows) {
        if constexpr (Taps > 1) {
            if (taps < Taps) return addPass<Taps - 1>(taps, planes, weights, channels, rows);
        }
#pragma unroll 1
        for (int channel = 0; channel < channels;
             ++channel, planes += plan_.planeSize, weights += plan_.weightsSize) {
#pragma unroll 1
            for (int inputRow = 0; inputRow < rows + Rows - 1; ++inputRow) {
                addInputRow<Taps>(planes + inputRow * plan_.pitch, weights, inputRow, rows);
            }
        }
    }

    template <int Taps>
    __device__ __forceinline__ void addInputRow(const T* inputs, const T* weights, int inputRow,
                                                int filterRows) {
        Quad<T> window[bands][ceilDiv(quad + Taps - 1, quad)];
#pragma unroll
        for (int band = 0; band < bands; ++band) load(window[band], inputs + band * bandHeight * plan_.pitch);
#pragma unroll
        for (int row = 0; row < Rows; ++row) {
            if (Rows > 1 && unsigned(inputRow - row) >= unsigned(filterRows)) continue;
#pragma unroll
            for (int filter = 0; filter < Filters; ++filter) {
                Quad<T> taps[ceilDiv(Taps, quad)];
                load(taps, weights + (inputRow - row) * weightRow + filter * passTaps);
#pragma unroll
                for (int tap = 0; tap < Taps; ++tap) {
#pragma unroll
                    for (int i = 0; i < bands * quad; ++i) {
                        const int band = i / quad;
                        const int x = i % quad;
                        sums_[filter][band][row].at[x] += taps[tap / quad].at[tap % quad] *
                                                          window[band][(x + tap) / quad].at[(x + tap) % quad];
                    }
                }
            }
        }
    }

    template <int Count>
    static __device__ __forceinline__ void load(Quad<T> (&quads)[Count], const T* source) {
#pragma unroll
        for (int i = 0; i < Count; ++i) quads[i] = reinterpret_cast<const Quad<T>*>(source)[i];
    }

    __device__ __forceinline__ void write() const {
        const QuadWriter<T, convThreads> writer(conv_.epilogue, operands_, conv_.x.output - left_,
                                                conv_.x.output);
        const int firstRow = top_ + threadIdx.x / quadsAcross * Rows;
        T* map = operands_.out<T>() + (int64_t{image_} * conv_.filters + firstFilter_) * conv_.outputArea();
#pragma unroll
        for (int filter = 0; filter < Filters; ++filter, map += conv_.outputArea()) {
            if (filter >= filters_) break;
            const T bias = writer.biasOf(firstFilter_ + filter);
#pragma unroll
            for (int i = 0; i < bands * Rows; ++i) {
                const int y = firstRow + i / Rows * bandHeight + i % Rows;
                const int64_t position = int64_t{y} * conv_.x.output + left_;
                if (y < conv_.y.output) {
                    writer.write(sums_[filter][i / Rows][i % Rows], bias, map + position,
                                 firstFilter_ + filter, position);
                }
            }
        }
    }

    const DirectConvPlan& plan_;
    const ConvProblem& conv_;
    const Operands& operands_;
    int image_, group_, firstFilter_, filters_, top_, left_;
    Quad<T> sums_[Filters][bands][Rows] = {};
};

template <class T, int Filters, int Rows>
__device__ __forceinline__ void directConv(const DirectConvPlan& plan, const Operands& operands,
                                           int64_t block) {
    DirectConv<T, Filters, Rows>(plan, operands, static_cast<unsigned>(block)).run();
}

CONVSCOPE_KERNEL(direct8x1_f32, (convThreads, 4), DirectConvPlan, directConv<float, 8, 1>)
CONVSCOPE_KERNEL(direct4x1_f32, (convThreads, 5), DirectConvPlan, directConv<float, 4, 1>)
CONVSCOPE_KERNEL(direct1x4_f32, (convThreads, 6), DirectConvPlan, directConv<float, 1, 4>)
CONVSCOPE_KERNEL(direct8x1_f64, (convThreads, 3), DirectConvPlan, directConv<double, 8, 1>)
CONVSCOPE_KERNEL(direct4x1_f64, (convThreads, 4), DirectConvPlan, directConv<double, 4, 1>)
CONVSCOPE_KERNEL(direct1x4_f64, (convThreads, 4), DirectConvPlan, directConv<double, 1, 4>)

} // namespace convscope::cuda
