// Convolution, bias and activation in one pass, for any filter size.
//
// A block walks over the images tile by tile, bringing each to shared memory a few channels at a time. A
// thread keeps up to 64 sums in registers: some rows of a column or two, for some filters. So an input that
// it loads is used by every filter and by the taps above and below, and a weight by every row. Lanes stand
// side by side, so nothing depends on how the rows of an image are aligned.
//
// TapRuns turns strides into plain taps. Under dilation, a tile takes every nth row, so that its rows still
// share inputs.

#include "kernels/cuda/direct_stage.cuh"
#include "kernels/cuda/epilogue.cuh"

namespace convscope::cuda {

/// A thread's `Columns` lie a warp apart.
template <class T, int Filters, int Rows, int Columns>
class DirectConv {
public:
    __device__ DirectConv(const DirectConvPlan& plan, const Operands& operands, int block)
        : plan_(plan), conv_(plan.conv), operands_(operands) {
        tileFilter_ = take(block, plan.filterTiles) * plan.filterWarps * Filters;

        group_ = take(block, plan.groups);
        firstTile_ = block;

        filterWarp_ = uniformWarp();
        column_ = take(filterWarp_, plan.warpsAcross) * warpWidth + lane();
        row_ = take(filterWarp_, plan.warpsDown) * Rows;
    }

    __device__ __forceinline__ void run() {
        extern __shared__ Pack<float> shared[];
        const auto stageAt = [&](int firstPlane) {
            return Stage<T>(plan_, reinterpret_cast<T*>(shared), firstPlane);
        };
        const auto startStage = [&](int tileNumber, int firstPlane, bool withWeights) {
            const Tile tile = tileAt(tileNumber);
            stageAt(firstPlane).template copyInputs<warpWidth>(operands_.in<T>(0), tile);
            if (withWeights) stageAt(firstPlane).template copyWeights<Filters>(operands_.in<T>(1), tile);
            closeBatch();
        };
        const T laneBias = loadLaneBias();
        startStage(firstTile_, 0, true);
#pragma unroll 1
        for (int tile = firstTile_, plane = 0; tile < plan_.walkLength;) {
            awaitBatches();
            if (plane == 0) startSums(laneBias);
            if (filtersLeft() > 0) add(stageAt(plane));
            __syncthreads();

            const int summedTile = tile;
            plane += plan_.stagePlanes;
            if (plane >= plan_.planes) plane = 0, tile += plan_.walkers;
            // The next tile arrives while this one is written. If one stage holds all the weights, they stay.
            if (tile < plan_.walkLength) startStage(tile, plane, plan_.stagePlanes < plan_.planes);
            if (plane == 0 && filtersLeft() > 0) write(tileAt(summedTile));
        }
    }

private:
    static constexpr int warpWidth = Columns * warpLanes;
    /// Taps down that one pass takes. With one filter, only a long pass uses its inputs often enough.
    static constexpr int passTaps = Filters == 1 ? 12 : 8;

    __device__ int rowStep() const {
        return plan_.down.spacing.value;
    }
    __device__ int firstFilter() const {
        return group_ * plan_.groupFilters + tileFilter_ + filterWarp_ * Filters;
    }
    __device__ int filtersLeft() const {
        return plan_.groupFilters - tileFilter_ - filterWarp_ * Filters;
    }
    __device__ bool biasVaries() const {
        return conv_.epilogue.biasColumnStride != 0 && operands_.inputs[2] != nullptr;
    }
    __device__ T& sum(int filter, int row, int column) {
        return pieces_[((filter * Columns + column) * Rows + row) / pieceRows].at[row % pieceRows];
    }

    __device__ __forceinline__ Tile tileAt(int number) const {
        const int left = take(number, plan_.tilesAcross) * plan_.warpsAcross.value * warpWidth;
        int top = take(number, plan_.down.spacing);
        top += take(number, plan_.tilesDown) * plan_.warpsDown.value * Rows * rowStep();
        return {number, group_, tileFilter_, top, left};
    }

    /// Lane n keeps the bias of the warp's nth filter.
    __device__ __forceinline__ T loadLaneBias() const {
        if (operands_.inputs[2] == nullptr || biasVaries() || lane() >= min(Filters, filtersLeft())) return 0;
        return __ldg(operands_.in<T>(2) + (firstFilter() + lane()) * conv_.epilogue.biasRowStride);
    }

    __device__ __forceinline__ void startSums(T laneBias) {
#pragma unroll
        for (int filter = 0; filter < Filters; ++filter) {
            const T bias = __shfl_sync(~0U, laneBias, filter);
#pragma unroll
            for (int i = 0; i < Rows * Columns; ++i) sum(filter, i % Rows, i / Rows) = bias;
        }
    }

    __device__ __forceinline__ void add(const Stage<T>& stage) {
        stage.forEachRun(0, 1, [&](const typename Stage<T>::Planes& planes) {
            const T* inputs = planes.first + column_ * plan_.columnPitch + row_;
            const T* weights = planes.first + plan_.weightsOffset + filterWarp_ * plan_.weightWarpPitch;
#pragma unroll 1
            for (int taps = planes.down.taps; taps > 0;
                 taps -= passTaps, inputs += passTaps, weights += passTaps * Filters)
                addPass<1, passTaps>(taps, planes.across.taps, planes.count, inputs, weights);
        });
    }

    /// Halves the range until the number of taps down is a constant, so that arrays stay in registers.
    template <int Fewest, int Most>
    __device__ __forceinline__ void addPass(int tapsDown, int tapsAcross, int channels, const T* inputs,
                                            const T* weights) {
        if constexpr (Fewest < Most) {
            constexpr int middle = (Fewest + Most) / 2;
            if (tapsDown <= middle)
                return addPass<Fewest, middle>(tapsDown, tapsAcross, channels, inputs, weights);
            return addPass<middle + 1, Most>(tapsDown, tapsAcross, channels, inputs, weights);
        } else {
#pragma unroll 1
            do {
                const T* inputColumn = inputs;
                const T* weightColumn = weights;
                int tapsLeft = tapsAcross;
#pragma unroll 1
                do {
                    addColumn<Most>(inputColumn, weightColumn);
                    inputColumn += plan_.tapPitch;
                    weightColumn += plan_.weightColumnPitch;
                } while (--tapsLeft > 0);
                inputs += plan_.channelPitch;
                weights += plan_.channelPitch;
            } while (--channels > 0);
        }
    }

    /// All the arithmetic is here: one column of taps slides down the input.
    template <int Taps>
    __device__ __forceinline__ void addColumn(const T* inputColumn, const T* weightColumn) {
        const auto weights = load<Taps * Filters>(weightColumn);
#pragma unroll
        for (int column = 0; column < Columns; ++column) {
            const auto inputs = load<Rows + Taps - 1>(inputColumn + column * warpLanes * plan_.columnPitch);
#pragma unroll
            for (int y = 0; y < Rows + Taps - 1; ++y) {
#pragma unroll
                for (int i = 0; i < Taps * Filters; ++i) {
                    const int row = y - i / Filters;
                    if (row >= 0 && row < Rows) sum(i % Filters, row, column) += weights.at[i] * inputs.at[y];
                }
            }
        }
    }

    template <int Count>
    static __device__ __forceinline__ auto load(const T* source) {
        return *reinterpret_cast<const Pack<T, roundUp(Count, Pack<T>::count)>*>(source);
    }

    __device__ __forceinline__ void write(const Tile& tile) {
        const int top = tile.top + row_ * rowStep();
        const int columns = conv_.x.output - tile.left - column_;
        if (top >= conv_.y.output) return;
        const int rows = quotient(conv_.y.output - top - 1, plan_.down.spacing) + 1;
        const int64_t position = int64_t{top} * conv_.x.output + tile.left + column_;

        if (biasVaries()) addBiases(position, rows, columns);
        Finisher<T>{conv_.epilogue}(pieces_);
        T* target = operands_.out<T>() +
                    (int64_t{tile.image} * conv_.filters + firstFilter()) * plan_.outputArea + position;
        // Most tiles are whole, and so are spared a test for each row.
        if (rows >= Rows) return store(target, Rows, columns);
        store(target, rows, columns);
    }

    __device__ __forceinline__ void addBiases(int64_t position, int rows, int columns) {
#pragma unroll
        for (int i = 0; i < Filters * Columns * Rows / pieceRows; ++i) {
            const int row = i * pieceRows % Rows;
            const int column = i * pieceRows / Rows % Columns * warpLanes;
            const int filter = i * pieceRows / Rows / Columns;
            if (filter >= filtersLeft() || column >= columns) continue;
            const int64_t first = (firstFilter() + filter) * conv_.epilogue.biasRowStride + position +
                                  row * plan_.outputPitch + column;
            pieces_[i] = withBiases(pieces_[i], operands_.in<T>(2) + first, plan_.outputPitch, rows - row);
        }
    }

    __device__ __forceinline__ void store(T* map, int rows, int columns) {
#pragma unroll
        for (int filter = 0; filter < Filters; ++filter, map += plan_.outputArea) {
            if (filter > 0 && filter >= filtersLeft()) break;
            T* target = map;
#pragma unroll
            for (int row = 0; row < Rows; ++row, target += plan_.outputPitch) {
                if (row >= rows) break;
#pragma unroll
                for (int column = 0; column < Columns; ++column) {
                    if (column * warpLanes < columns) target[column * warpLanes] = sum(filter, row, column);
                }
            }
        }
    }

    const DirectConvPlan& plan_;
    const ConvProblem& conv_;
    const Operands& operands_;
    /// What the block's tiles have in common, and the first of them.
    int group_, tileFilter_, firstTile_;
    /// Where this thread works in a tile.
    int filterWarp_, row_, column_;
    Piece<T> pieces_[Filters * Columns * Rows / pieceRows];
};

template <class T, int Filters, int Rows, int Columns>
__device__ __forceinline__ void directConv(const DirectConvPlan& plan, const Operands& operands,
                                           int64_t block) {
    DirectConv<T, Filters, Rows, Columns>(plan, operands, static_cast<int>(block)).run();
}

#define CONVSCOPE_DEFINE(T, type, filters, rows, columns, blocks)                                        \
    CONVSCOPE_KERNEL(direct##filters##x##rows##x##columns##_##type, (mostConvWarps * warpLanes, blocks), \
                     DirectConvPlan, directConv<T, filters, rows, columns>)
CONVSCOPE_DIRECT_KERNELS(CONVSCOPE_DEFINE)

} // namespace convscope::cuda
