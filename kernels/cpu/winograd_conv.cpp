// Winograd's F(2×2, 3×3). A 4×4 tile of the input and a 3×3 filter each become 16 points. Multiplied point by
// point and summed over the channels, they turn back into 2×2 outputs. The sums are 16 matrix products.
//
// Larger tiles would save more multiplications, but would carry a NaN into outputs whose window does not hold
// it.

#include <array>

#include "kernels/cpu/tasks.h"
#include "kernels/reference/reference.h"

namespace convscope::cpu {
namespace {

constexpr int points = 16;

/// Writes [filter][point][channel]. The last value of a filter's first point says whether a weight is
/// infinite.
template <class T>
struct FilterTransform {
    ConvProblem conv;

    static std::array<T, 4> spread(T g0, T g1, T g2) {
        return {g0, (g0 + g2 + g1) / 2, (g0 + g2 - g1) / 2, g2};
    }
    /// A row of points is padded, or the 16 of a filter would compete for one cache set.
    static int64_t pitch(const ConvProblem& conv) { return roundUp(conv.channels, 32) + 16; }

    int64_t tasks() const { return conv.filters; }
    int64_t scratchCount() const { return 0; }
    void run(Task task, const Operands& operands, T* /*scratch*/) const {
        const int64_t filter = task.index;
        const int64_t stride = pitch(conv);
        const T* g = operands.in<T>(1) + filter * conv.filterSize();
        T* const target = operands.out<T>() + filter * points * stride;
        target[stride - 1] =
            std::any_of(g, g + conv.filterSize(), [](T weight) { return std::isinf(weight); }) ? 1 : 0;
        for (int channel = 0; channel < conv.channels; ++channel, g += 9) {
            const std::array<T, 4> rows[] = {spread(g[0], g[1], g[2]), spread(g[3], g[4], g[5]),
                                             spread(g[6], g[7], g[8])};
            for (int column = 0; column < 4; ++column) {
                const std::array<T, 4> down = spread(rows[0][column], rows[1][column], rows[2][column]);
                for (int row = 0; row < 4; ++row) target[(4 * row + column) * stride + channel] = down[row];
            }
        }
    }
};

/// A unit of work is as many tiles as the inner loop is wide. They follow one another through rows and
/// images, so that small maps waste no lanes.
template <class T>
class WinogradConv {
public:
    explicit WinogradConv(const ConvProblem& conv) : conv_(conv), finish_(conv.epilogue, conv.outputs()) {
        for (int64_t channel = 0; channel < conv.channels; ++channel) offsets_.push_back(channel * width_);
    }

    int64_t tasks() const { return ceilDiv(units_, unitsInTask_); }
    int64_t scratchCount() const {
        return points * (inputStride_ + sumStride_) + 4 * sumStride_ + 4 * paddedRow_;
    }

    void run(Task task, const Operands& operands, T* scratch) const {
        for (int64_t unit = task.index * unitsInTask_;
             unit < std::min((task.index + 1) * unitsInTask_, units_); ++unit)
            runUnit(unit, operands, scratch);
    }

private:
    void runUnit(int64_t unit, const Operands& operands, T* scratch) const {
        const T* const filters = operands.in<T>(3);
        T* const inputs = scratch;
        T* const sums = inputs + points * inputStride_;
        T* const outputs = sums + points * sumStride_;
        const bool metHuge = transformInputs(unit, operands.in<T>(0), inputs, outputs + 4 * sumStride_);

        Prefetcher upcoming(inputOf(std::min(unit + 1, units_ - 1), operands.in<T>(0)),
                            int64_t{points} * ceilDiv(conv_.filters, loops_.productRows));
        const int64_t pitch = FilterTransform<T>::pitch(conv_);
        for (int first = 0; first < conv_.filters; first += loops_.productRows) {
            const int count = std::min(loops_.productRows, conv_.filters - first);
            for (int64_t point = 0; point < points; ++point) {
                loops_.product({filters + (first * int64_t{points} + point) * pitch,
                                points * pitch,
                                inputs + point * inputStride_,
                                offsets_.data(),
                                conv_.channels,
                                {sums + point * sumStride_, width_}},
                               count, width_);
                upcoming.step();
            }
            bool mayBeSpoilt = metHuge;
            for (int64_t filter = first; filter < first + count; ++filter)
                mayBeSpoilt |= filters[(filter * points + 1) * pitch - 1] != 0;
            for (int filter = 0; filter < count; ++filter)
                loops_.winogradOut(sums + filter * width_, sumStride_, outputs + filter * 4 * width_);
            forEachStretch(unit, [&](const Stretch& stretch) {
                for (int y = stretch.top; y < std::min(stretch.top + 2, conv_.y.output); ++y) {
                    const typename Finisher<T>::Block block{
                        outputs + 2 * ((y - stretch.top) * width_ + stretch.lane),
                        4 * width_,
                        count,
                        std::min(2 * stretch.tiles, conv_.x.output - stretch.left),
                        first,
                        int64_t{y} * conv_.x.output + stretch.left};
                    const int64_t image = stretch.image * conv_.filters * conv_.outputArea();
                    finish_(block, operands.out<T>() + image, conv_.outputArea(), operands.in<T>(2));
                    if (mayBeSpoilt) redoNonFinite(block, image, operands);
                }
            });
        }
    }

    /// Tiles side by side in one image.
    struct Stretch {
        int64_t image;
        int top, left, lane, tiles;
    };

    template <class Visit>
    void forEachStretch(int64_t unit, Visit visit) const {
        for (int64_t tile = unit * width_, end = std::min(tile + width_, tiles_); tile < end;) {
            const auto across = static_cast<int>(tile % across_);
            const auto count = static_cast<int>(std::min<int64_t>(across_ - across, end - tile));
            visit(Stretch{tile / across_ / down_, 2 * static_cast<int>(tile / across_ % down_), 2 * across,
                          static_cast<int>(tile - unit * width_), count});
            tile += count;
        }
    }

    /// Of a unit's first stretch, which on a wide map is all of it.
    Prefetcher::Region inputOf(int64_t unit, const T* input) const {
        const int64_t tile = unit * width_;
        const int top = std::clamp(conv_.y.position(2 * static_cast<int>(tile / across_ % down_), 0), 0,
                                   conv_.y.input - 1);
        const int left =
            std::clamp(conv_.x.position(2 * static_cast<int>(tile % across_), 0), 0, conv_.x.input - 1);
        constexpr int64_t bytes = sizeof(T);
        return {input + tile / across_ / down_ * conv_.channels * conv_.inputArea() +
                    int64_t{top} * conv_.x.input + left,
                std::min(2 * width_ + 2, conv_.x.input - left) * bytes,
                std::min(4, conv_.y.input - top),
                conv_.x.input * bytes,
                conv_.channels,
                conv_.inputArea() * bytes};
    }

    bool transformInputs(int64_t unit, const T* input, T* inputs, T* padded) const {
        bool metHuge = false;
        // Channel by channel, since a stretch's last vector spills into the place of whatever comes next.
        for (int channel = 0; channel < conv_.channels; ++channel) {
            forEachStretch(unit, [&](const Stretch& stretch) {
                const T* map = input + (stretch.image * conv_.channels + channel) * conv_.inputArea();
                const int x = conv_.x.position(stretch.left, 0);
                const int length = 2 * roundUp(stretch.tiles, loops_.lanes) + 2;
                const T* rows[4];
                for (int row = 0; row < 4; ++row) {
                    const int y = conv_.y.position(stretch.top, row);
                    const bool inside = y >= 0 && y < conv_.y.input && x >= 0 && x + length <= conv_.x.input;
                    if (!inside) RowCopier<T>(loops_, conv_, x, length)(map, y, padded + row * paddedRow_);
                    rows[row] = inside ? map + int64_t{y} * conv_.x.input + x : padded + row * paddedRow_;
                }
                metHuge |= loops_.winogradIn(rows, stretch.tiles, inputs + channel * width_ + stretch.lane,
                                             inputStride_);
            });
        }
        return metHuge;
    }

    /// The transforms subtract inputs from each other, which turns an infinity into NaN. Such outputs are
    /// summed directly.
    void redoNonFinite(const typename Finisher<T>::Block& block, int64_t image,
                       const Operands& operands) const {
        for (int row = 0; row < block.rows; ++row) {
            for (int64_t at = 0; at < block.count; ++at) {
                const int64_t index =
                    image + (block.firstRow + row) * conv_.outputArea() + block.firstColumn + at;
                if (!std::isfinite(block.sums[row * block.sumStride + at]))
                    operands.out<T>()[index] = reference::outputAt<T, T>(conv_, operands, index).value;
            }
        }
    }

    Simd<T> loops_ = simd<T>();
    ConvProblem conv_;
    Finisher<T> finish_;
    int width_ = loops_.productWidth;
    int across_ = ceilDiv(conv_.x.output, 2);
    int down_ = ceilDiv(conv_.y.output, 2);
    int64_t tiles_ = int64_t{conv_.batch} * down_ * across_;
    int64_t units_ = ceilDiv(tiles_, width_);
    int64_t unitsInTask_ = std::clamp<int64_t>(units_ / wantedTasks() / 4, 1, 32);
    int64_t inputStride_ = (conv_.channels + int64_t{1}) * width_;
    int64_t sumStride_ = int64_t{loops_.productRows} * width_;
    int64_t paddedRow_ = 3 * int64_t{width_} + 2;
    std::vector<int64_t> offsets_;
};

} // namespace

bool coversWinogradConv(const ConvProblem& conv) {
    const auto isPlain = [](const Axis& axis) {
        return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1;
    };
    return isPlain(conv.y) && isPlain(conv.x) && conv.groups == 1;
}

bool suitsWinogradConv(const ConvProblem& conv) {
    // Enough channels to repay the tiles' transforms, and enough tiles to repay the filters'.
    return conv.channels >= 12 && conv.filters >= 12 && conv.outputArea() * conv.batch >= 160 * threadCount();
}

Launch winogradConv(const ConvProblem& conv, DType type) {
    return withType(type, [&]<class T>(T) {
        const int64_t bytes = FilterTransform<T>::pitch(conv) * points * conv.filters * sizeOf(type);
        Launch launch = feeding(launchOf<T>(FilterTransform<T>{conv}, {}), bytes,
                                launchOf<T>(WinogradConv<T>(conv), "Winograd F(2×2, 3×3)"), 3);
        launch.spreadsError = true;
        return launch;
    });
}

} // namespace convscope::cpu
