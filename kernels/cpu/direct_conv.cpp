// A task copies one tile of the input, with its border, into scratch that stays in the cache. The inner loops
// then need no bounds checks and, thanks to TapRuns, no strides.

#include <utility>
#include <vector>

#include "kernels/cpu/tasks.h"
#include "kernels/tap_runs.h"

namespace convscope::cpu {
namespace {

constexpr int64_t tileBytes = 320 << 10;
constexpr int stripBytes = 768;

TapRuns runsOf(const Axis& axis) {
    return TapRuns::of(axis, /*reach=*/1024, /*widestSpacing=*/32);
}

template <class T>
class DirectConv {
public:
    explicit DirectConv(const ConvProblem& conv)
        : conv_(conv),
          down_(runsOf(conv.y)),
          across_(runsOf(conv.x)),
          finish_(conv.epilogue, conv.outputs()),
          slides_(conv.groupFilters() < 3 && down_.spacing == 1 && down_.longest > 1),
          unitRows_(slides_ ? loops_.slideRows : 1),
          unitWidth_(slides_ ? loops_.slideWidth : loops_.productWidth) {
        chooseTile();
        listTaps();
    }

    bool slides() const { return slides_; }
    int64_t tasks() const { return tilesInMap() * filterParts_ * conv_.groups * conv_.batch; }
    int64_t scratchCount() const { return sumsCount + planeCount() * planeStride_; }

    void run(int64_t task, const Operands& operands, T* scratch) const {
        const Tile tile = tileOf(task);
        T* const sums = scratch;
        T* const planes = scratch + sumsCount;
        copyTile(tile, operands.in<T>(0), planes);

        T* const image = operands.out<T>() + tile.image * conv_.filters * conv_.outputArea();
        const int filterStep = slides_ ? 1 : evenPiece(tile.filters, loops_.productRows, 1);
        for (int y = 0; y < tile.rows; y += unitRows_) {
            for (int x = 0; x < tile.width; x += strip) {
                const int width = std::min(strip, tile.width - x);
                const int64_t position = int64_t{tile.top + y} * conv_.x.output + tile.left + x;
                for (int done = 0; done < tile.filters; done += filterStep) {
                    const int64_t filter = tile.firstFilter + done;
                    const int filters = std::min(filterStep, tile.filters - done);
                    sumStrip(operands.in<T>(1) + filter * conv_.filterSize(), filters,
                             planes + y * pitch_ + x, width, sums);
                    typename Finisher<T>::Block block{sums, strip, filters, width, filter, position};
                    if (slides_)
                        block = {sums,  strip,         std::min(unitRows_, tile.rows - y),
                                 width, filter,        position,
                                 0,     conv_.x.output};
                    finish_(block, image, conv_.outputArea(), operands.in<T>(2));
                }
            }
        }
    }

private:
    /// Sums are finished a strip at a time, so that writing one overlaps computing the next.
    static constexpr int strip = stripBytes / sizeof(T);
    static constexpr int sumsCount = 8 * strip;
    static constexpr int line = 64 / sizeof(T);

    struct Tile {
        int64_t image;
        int group, firstFilter, filters, top, left, rows, width;
    };

    int64_t planeCount() const { return int64_t{conv_.groupChannels()} * down_.count * across_.count; }
    int64_t tilesInMap() const {
        return int64_t{ceilDiv(conv_.y.output, tileRows_)} * ceilDiv(conv_.x.output, tileWidth_);
    }

    void chooseTile() {
        // As wide as leaves the tile several times taller than its halo: memory is fastest along rows.
        const int64_t planeBudget = tileBytes / int64_t{sizeof(T)} / planeCount();
        const int wantedRows = std::min(std::max(4 * down_.halo(), unitRows_), conv_.y.output) + down_.halo();
        const int64_t widest = planeBudget / wantedRows - across_.halo();
        tileWidth_ = widest >= conv_.x.output
                         ? roundUp(conv_.x.output, unitWidth_)
                         : evenPiece(conv_.x.output, widest, widest < strip ? 2 * unitWidth_ : strip);
        // An odd number of cache lines keeps rows and planes from competing for the same cache sets.
        pitch_ = (ceilDiv(tileWidth_ + across_.halo(), line) | 1) * line;

        const int64_t maps = int64_t{conv_.batch} * conv_.groups * ceilDiv(conv_.x.output, tileWidth_);
        const int64_t rowsToShare = ceilDiv(int64_t{conv_.y.output}, ceilDiv(wantedTasks(), maps));
        const int64_t rowsThatFit = std::max<int64_t>(planeBudget / pitch_ - down_.halo(), down_.halo());
        tileRows_ = evenPiece(conv_.y.output, std::min(rowsThatFit, rowsToShare), unitRows_);
        planeStride_ = ((tileRows_ + down_.halo()) * pitch_ / line | 1) * line;

        const int64_t parts = ceilDiv(wantedTasks(), tilesInMap() * conv_.batch * conv_.groups);
        partFilters_ =
            evenPiece(conv_.groupFilters(), ceilDiv(conv_.groupFilters(), parts), loops_.productRows);
        filterParts_ = ceilDiv(conv_.groupFilters(), partFilters_);
    }

    /// Finds where each weight's input lies, relative to its output's place in the first plane.
    void listTaps() {
        if (!slides_) offsets_.resize(conv_.filterSize());
        forEachPlane([&](int64_t plane, int channel, TapRuns::Run rows, TapRuns::Run columns) {
            for (int across = 0; across < columns.taps; ++across) {
                const int64_t offset = plane * planeStride_ + across * across_.spacing;
                const int weight = (channel * conv_.y.taps + rows.firstTap) * conv_.x.taps +
                                   columns.firstTap + across * across_.tapStep;
                if (slides_) columns_.push_back({offset, weight, rows.taps});
                for (int down = 0; !slides_ && down < rows.taps; ++down) {
                    offsets_[weight + down * down_.tapStep * conv_.x.taps] =
                        offset + down * down_.spacing * pitch_;
                }
            }
        });
    }

    template <class Visit>
    void forEachPlane(Visit visit) const {
        int64_t plane = 0;
        for (int channel = 0; channel < conv_.groupChannels(); ++channel) {
            for (int down = 0; down < down_.count; ++down) {
                for (int across = 0; across < across_.count; ++across, ++plane) {
                    if (down_[down].taps > 0) visit(plane, channel, down_[down], across_[across]);
                }
            }
        }
    }

    Tile tileOf(int64_t task) const {
        const auto take = [&task](int64_t count) {
            return static_cast<int>(std::exchange(task, task / count) % count);
        };
        const int part = take(filterParts_) * partFilters_;
        const int left = take(ceilDiv(conv_.x.output, tileWidth_)) * tileWidth_;
        const int top = take(ceilDiv(conv_.y.output, tileRows_)) * tileRows_;
        const int group = take(conv_.groups);
        return {task,
                group,
                group * conv_.groupFilters() + part,
                std::min(partFilters_, conv_.groupFilters() - part),
                top,
                left,
                std::min(tileRows_, conv_.y.output - top),
                std::min(tileWidth_, conv_.x.output - left)};
    }

    void copyTile(const Tile& tile, const T* input, T* planes) const {
        const T* maps =
            input + (tile.image * conv_.channels + tile.group * conv_.groupChannels()) * conv_.inputArea();
        // The loops run on to whole units. What they find there is unused, but stale denormals would be slow.
        const int height = roundUp(tile.rows, unitRows_) + down_.halo();
        const int width = roundUp(tile.width, unitWidth_) + across_.halo();
        forEachPlane([&](int64_t plane, int channel, TapRuns::Run rows, TapRuns::Run columns) {
            for (int row = 0; row < height; ++row) {
                copyRow(loops_, conv_, maps + channel * conv_.inputArea(),
                        conv_.y.position(tile.top + row, rows.firstTap),
                        conv_.x.position(tile.left, columns.firstTap),
                        planes + plane * planeStride_ + row * pitch_, width);
            }
        });
    }

    void sumStrip(const T* weights, int filters, const T* source, int width, T* sums) const {
        for (int x = 0; x < width; x += unitWidth_) {
            if (slides_) {
                loops_.slide({weights, down_.tapStep * conv_.x.taps, source + x, pitch_, columns_.data(),
                              static_cast<int>(columns_.size()), sums + x, strip});
            } else {
                loops_.product({weights, conv_.filterSize(), source + x, offsets_.data(), conv_.filterSize(),
                                sums + x, strip},
                               filters);
            }
        }
    }

    Simd<T> loops_ = simd<T>();
    ConvProblem conv_;
    TapRuns down_;
    TapRuns across_;
    Finisher<T> finish_;
    bool slides_;
    int unitRows_;
    int unitWidth_;
    int tileRows_ = 0;
    int tileWidth_ = 0;
    int64_t pitch_ = 0;
    int64_t planeStride_ = 0;
    int partFilters_ = 0;
    int filterParts_ = 0;
    std::vector<int64_t> offsets_;
    std::vector<FilterColumn> columns_;
};

} // namespace

bool suitsDirectConv(const ConvProblem& conv) {
    const TapRuns down = runsOf(conv.y);
    const TapRuns across = runsOf(conv.x);
    const double smallestTile =
        1.0 * conv.groupChannels() * down.count * across.count * (2 * down.halo() + 1) * (across.halo() + 96);
    if (smallestTile > 4e6) return false;
    // Packing costs a copy for each tap, which only many filters repay; it wastes no lanes at a row's end.
    const int width = simd<float>().productWidth;
    const double wasted = 1.0 * roundUp(conv.x.output, width) / conv.x.output;
    return wasted < 1.1 + 12.0 / conv.groupFilters();
}

Launch directConv(const ConvProblem& conv, DType type) {
    return withType(type, [&]<class T>(T) {
        DirectConv<T> kernel(conv);
        const char* method = kernel.slides() ? "direct, rows share inputs" : "direct, filters share inputs";
        return launchOf<T>(std::move(kernel), method);
    });
}

} // namespace convscope::cpu
