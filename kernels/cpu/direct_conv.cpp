// Convolution straight from tiles of the input. While a thread computes one tile, it fetches the next and
// writes out what it has finished, a few cache lines at a time, so that memory and arithmetic are busy
// together.

#include <vector>

#include "kernels/cpu/conv_tiles.h"

namespace convscope::cpu {
namespace {

enum class Walk {
    /// Several filters along one row.
    Filters,
    /// One filter along several rows.
    Rows,
    /// Several filters along rows that lie end to end, so that a narrow map wastes few lanes.
    Packed,
};

template <class T>
Walk walkFor(const ConvProblem& conv) {
    const TapRuns down = ConvTiles<T>::runsOf(conv.y);
    const int halo = ConvTiles<T>::runsOf(conv.x).halo();
    const Simd<T> loops = simd<T>();
    if (conv.groupFilters() < 3 && down.spacing == 1 && down.longest > 1 &&
        2 * conv.x.output > loops.slideWidth)
        return Walk::Rows;
    const bool narrow = conv.x.output < 3 * loops.productWidth && conv.x.output % loops.lanes != 0 &&
                        7 * (conv.x.output + halo) <= 8 * roundUp(conv.x.output, loops.lanes);
    return narrow ? Walk::Packed : Walk::Filters;
}

template <class T>
class DirectConv {
public:
    DirectConv(const ConvProblem& conv, Walk walk)
        : conv_(conv),
          walk_(walk),
          tiles_(conv, walk == Walk::Rows ? loops_.slideRows : 1,
                 walk == Walk::Rows ? loops_.slideWidth : loops_.lanes, walk == Walk::Packed),
          finish_(conv.epilogue, conv.outputs()) {
        listTaps();
    }

    int64_t tasks() const { return tiles_.count(); }
    int64_t scratchCount() const { return sumsCount + tiles_.valuesInPlanes(); }

    void run(Task task, const Operands& operands, T* scratch) const {
        const Tile tile = tiles_[task.index];
        T* const planes = scratch + sumsCount;
        tiles_.copy(tile, operands.in<T>(0), planes);

        const int rowStep = walk_ == Walk::Rows     ? loops_.slideRows
                            : walk_ == Walk::Packed ? evenPiece(tile.rows, sumStride / tiles_.pitch, 1)
                                                    : 1;
        const int filterStep = walk_ == Walk::Rows ? 1 : evenPiece(tile.filters, loops_.productRows, 1);
        const int64_t strips = int64_t{ceilDiv(tile.rows, rowStep)} * ceilDiv(tile.filters, filterStep) *
                               (walk_ == Walk::Packed ? 1 : ceilDiv(tile.width, strip));
        Prefetcher upcoming(tiles_.inputOf(tiles_[task.next], operands.in<T>(0)), strips);
        for (int y = 0; y < tile.rows; y += rowStep) {
            for (int done = 0; done < tile.filters; done += filterStep) {
                const Band band{operands,
                                tile,
                                planes + y * tiles_.pitch,
                                scratch + line,
                                tile.top + y,
                                std::min(rowStep, tile.rows - y),
                                tile.firstFilter + done,
                                std::min(filterStep, tile.filters - done)};
                walk_ == Walk::Packed ? runPacked(band, upcoming) : runStrips(band, upcoming);
            }
        }
    }

private:
    using Tile = typename ConvTiles<T>::Tile;
    using Block = typename Finisher<T>::Block;

    /// Some rows of a tile, for some filters.
    struct Band {
        const Operands& operands;
        const Tile& tile;
        const T* source;
        T* sums;
        int top, rows;
        int64_t firstFilter;
        int filters;
    };

    static constexpr int line = 64 / sizeof(T);
    /// Short, so that writes are spread out, and a multiple of every inner loop's width.
    static constexpr int strip = 6 * line;
    static constexpr int sumStride = 25 * line;
    static constexpr int sumsCount = 8 * sumStride + 2 * line;

    /// Finds where each weight's input lies, relative to its output's place in the first plane.
    void listTaps() {
        const TapRuns& down = tiles_.down;
        const TapRuns& across = tiles_.across;
        if (walk_ != Walk::Rows) offsets_.resize(conv_.filterSize());
        tiles_.forEachPlane([&](int64_t plane, int channel, TapRuns::Run rows, TapRuns::Run columns) {
            for (int x = 0; x < columns.taps; ++x) {
                const int64_t offset = plane * tiles_.planeStride + x * across.spacing;
                const int weight = (channel * conv_.y.taps + rows.firstTap) * conv_.x.taps +
                                   columns.firstTap + x * across.tapStep;
                if (walk_ == Walk::Rows) columns_.push_back({offset, weight, rows.taps});
                for (int y = 0; walk_ != Walk::Rows && y < rows.taps; ++y) {
                    offsets_[weight + y * down.tapStep * conv_.x.taps] =
                        offset + y * down.spacing * tiles_.pitch;
                }
            }
        });
    }

    /// Gives each row of the sink `count` sums, from place `first` of the band's source on.
    void sum(const Band& band, int first, int count, Sink<T> sink) const {
        const T* weights = band.operands.template in<T>(1) + band.firstFilter * conv_.filterSize();
        const T* source = band.source + first;
        if (walk_ == Walk::Rows) {
            for (int x = 0; x < count; x += loops_.slideWidth, sink.target += loops_.slideWidth) {
                loops_.slide({weights, tiles_.down.tapStep * conv_.x.taps, source + x, tiles_.pitch,
                              columns_.data(), static_cast<int>(columns_.size()), sink});
            }
            return;
        }
        // Four vectors go as two and two, since one alone would leave the multipliers waiting.
        const int step = evenPiece(count, loops_.productWidth, loops_.lanes);
        for (int x = 0; x < count; x += step, sink.target += step) {
            loops_.product(
                {weights, conv_.filterSize(), source + x, offsets_.data(), conv_.filterSize(), sink},
                band.filters, std::min(step, count - x));
        }
    }

    T* imageOf(const Band& band) const {
        return band.operands.template out<T>() + band.tile.image * conv_.filters * conv_.outputArea();
    }

    void write(const Band& band, const Block& block) const {
        finish_(block, imageOf(band), conv_.outputArea(), band.operands.template in<T>(2));
    }

    void runStrips(const Band& band, Prefetcher& upcoming) const {
        const bool downRows = walk_ == Walk::Rows;
        Block block{band.sums,
                    sumStride,
                    downRows ? band.rows : band.filters,
                    0,
                    band.firstFilter,
                    int64_t{band.top} * conv_.x.output + band.tile.left,
                    downRows ? 0 : 1,
                    downRows ? conv_.x.output : 0};
        std::optional<Sink<T>> direct =
            finish_.sinkFor(block, imageOf(band), conv_.outputArea(), band.operands.template in<T>(2));
        if (downRows && band.rows < loops_.slideRows) direct.reset();
        for (int x = 0; x < band.tile.width; x += strip, block.firstColumn += strip) {
            const int width = std::min(strip, band.tile.width - x);
            upcoming.step();
            if (direct && width == strip) {
                sum(band, x, width, *direct);
                direct->target += strip;
                continue;
            }
            sum(band, x, width, {band.sums, sumStride});
            block.count = width;
            block.continues = x > 0 && !direct;
            block.goesOn = x + width < band.tile.width;
            write(band, block);
        }
    }

    void runPacked(const Band& band, Prefetcher& upcoming) const {
        upcoming.step();
        sum(band, 0, static_cast<int>((band.rows - 1) * tiles_.pitch) + conv_.x.output,
            {band.sums, sumStride});
        for (int filter = 0; filter < band.filters; ++filter) {
            // The sums that straddle two rows are dropped, which leaves the rest as they lie in the output.
            T* const sums = band.sums + filter * sumStride;
            for (int row = 1; row < band.rows; ++row)
                loops_.gather(sums + row * tiles_.pitch, 1, sums + row * conv_.x.output, conv_.x.output);
        }
        write(band, {band.sums, sumStride, band.filters, int64_t{band.rows} * conv_.x.output,
                     band.firstFilter, int64_t{band.top} * conv_.x.output});
    }

    Simd<T> loops_ = simd<T>();
    ConvProblem conv_;
    Walk walk_;
    ConvTiles<T> tiles_;
    Finisher<T> finish_;
    std::vector<int64_t> offsets_;
    std::vector<FilterColumn> columns_;
};

} // namespace

bool suitsDirectConv(const ConvProblem& conv) {
    // A tile holds all of a group's channels, and must not outgrow the caches by far.
    const TapRuns down = ConvTiles<float>::runsOf(conv.y);
    const TapRuns across = ConvTiles<float>::runsOf(conv.x);
    const double planes = 1.0 * conv.groupChannels() * down.count * across.count;
    return planes * (2 * down.halo() + 1) * (across.halo() + std::min(conv.x.output, 96)) < 1e6 &&
           (conv.terms() > planes || planes < 128);
}

Launch directConv(const ConvProblem& conv, DType type) {
    return withType(type, [&]<class T>(T) {
        const Walk walk = walkFor<T>(conv);
        return launchOf<T>(DirectConv<T>(conv, walk),
                           walk == Walk::Rows ? "direct, rows share inputs" : "direct, filters share inputs");
    });
}

} // namespace convscope::cpu
