// The textbook's multiplications, straight from a tile's planes.

#include <vector>

#include "kernels/cpu/tiled_conv.h"

namespace convscope::cpu {
namespace {

template <class T>
Walk walkFor(const ConvProblem& conv) {
    if (slidesDown<T>(conv)) return Walk::Rows;
    const int halo = ConvTiles<T>::runsOf(conv.x).halo();
    const Simd<T> loops = simd<T>();
    const bool narrow = conv.x.output < 3 * loops.productWidth && conv.x.output % loops.lanes != 0 &&
                        7 * (conv.x.output + halo) <= 8 * roundUp(conv.x.output, loops.lanes);
    return narrow ? Walk::Packed : Walk::Filters;
}

template <class T>
class SumsByTaps {
    using Tile = typename ConvTiles<T>::Tile;
    Simd<T> loops_ = simd<T>();

public:
    SumsByTaps(const ConvProblem& conv, Walk way)
        : walk(way),
          tiles(conv, walk == Walk::Rows ? loops_.slideRows : 1,
                walk == Walk::Rows ? loops_.slideWidth : loops_.lanes, walk == Walk::Packed,
                /*bytes=*/384 << 10,
                /*stripLines=*/walk == Walk::Rows ? 6 : 12),
          conv_(conv),
          inPlanes_(listTaps(tiles.pitch, [&](int64_t plane, int, TapRuns::Run, TapRuns::Run) {
              return plane * tiles.planeStride;
          })) {
        // Going down rows that share their cache sets would push each out of the cache before its next use.
        // So might many channels, whose copy is well repaid in any case.
        const bool collides =
            (walk == Walk::Rows && conv.x.input * sizeof(T) % 2048 == 0) || conv.groupChannels() > 4;
        if (conv.x.stride > 1 || walk == Walk::Packed || collides) return;
        inPlace_ = listTaps(int64_t{conv.y.stride} * conv.x.input,
                            [&](int64_t, int channel, TapRuns::Run rows, TapRuns::Run columns) {
                                return channel * conv.inputArea() +
                                       int64_t{rows.firstTap} * conv.y.dilation * conv.x.input +
                                       columns.firstTap * conv.x.dilation;
                            });
    }

    int64_t scratchCount() const { return tiles.valuesInPlanes(); }

    /// The columns of a tile that are read in place, and where the first one's input starts.
    struct Loaded {
        int begin = 0, end = 0;
        const T* corner = nullptr;
    };

    Loaded load(const Tile& tile, const T* input, T* planes) const {
        // Strips that lie inside the map are read where they are.
        int begin = 0;
        while (begin < tile.width && !liesInside(tile, begin)) begin += tiles.stripAt(tile, begin);
        int end = begin;
        while (end < tile.width && liesInside(tile, end)) end += tiles.stripAt(tile, end);
        if (begin > 0) tiles.copy(tile, 0, begin, input, planes);
        if (end < tile.width) tiles.copy(tile, end, tile.width - end, input, planes);
        if (begin == end) return {};
        return {begin, end,
                tiles.mapsOf(tile, input) + int64_t{conv_.y.position(tile.top, 0)} * conv_.x.input +
                    conv_.x.position(tile.left + begin, 0)};
    }

    bool sum(const Band<T>& band, const Loaded& loaded, int first, int count, const Sink<T>& sink,
             int place) const {
        const T* weights = band.operands.template in<T>(1) + band.firstFilter * filterSize_;
        const bool inside = loaded.begin <= first && first < loaded.end;
        const Taps& taps = inside ? inPlace_ : inPlanes_;
        const T* source =
            (inside ? loaded.corner + (first - loaded.begin) : band.planes + first) + band.top * taps.pitch;
        // A job is filled in once, since doing so for each call takes a tenth of a small filter's time.
        if (walk == Walk::Rows) {
            Slide<T> job{weights,
                         tiles.down.tapStep * conv_.x.taps,
                         source,
                         taps.pitch,
                         taps.columns.data(),
                         static_cast<int>(taps.columns.size()),
                         sink};
            for (int x = 0; x < count; x += loops_.slideWidth) {
                job.source = source + x;
                job.sums.target = sink.target + place + x;
                loops_.slide(job);
            }
            return false;
        }
        Product<T> job{weights, filterSize_, source, taps.offsets.data(), filterSize_, sink};
        for (int x = 0, width = 0; x < count; x += width) {
            width = loops_.nextWidth(count - x);
            job.source = source + x;
            job.sums.target = sink.target + place + x;
            loops_.product(job, band.filters, width);
        }
        return false;
    }

    Walk walk;
    ConvTiles<T> tiles;

private:
    /// Where each weight's input lies, relative to its output's place in the first plane.
    struct Taps {
        int64_t pitch;
        std::vector<int64_t> offsets;
        std::vector<FilterColumn> columns;
    };

    /// `startOf` takes what `forEachPlane` gives.
    template <class StartOf>
    Taps listTaps(int64_t pitch, StartOf startOf) const {
        const TapRuns& down = tiles.down;
        const TapRuns& across = tiles.across;
        Taps taps{pitch, std::vector<int64_t>(walk == Walk::Rows ? 0 : conv_.filterSize())};
        tiles.forEachPlane([&](int64_t plane, int channel, TapRuns::Run rows, TapRuns::Run columns) {
            for (int x = 0; x < columns.taps; ++x) {
                const int64_t offset = startOf(plane, channel, rows, columns) + x * across.spacing;
                const int weight = (channel * conv_.y.taps + rows.firstTap) * conv_.x.taps +
                                   columns.firstTap + x * across.tapStep;
                if (walk == Walk::Rows) taps.columns.push_back({offset, weight, rows.taps});
                for (int y = 0; walk != Walk::Rows && y < rows.taps; ++y)
                    taps.offsets[weight + y * down.tapStep * conv_.x.taps] =
                        offset + y * down.spacing * pitch;
            }
        });
        return taps;
    }

    /// Whether the strip that starts at a tile's column `first` can be read in place.
    bool liesInside(const Tile& tile, int first) const {
        const auto fits = [](const Axis& axis, int begin, int count) {
            return axis.position(begin, 0) >= 0 &&
                   axis.position(begin + count - 1, axis.taps - 1) < axis.input;
        };
        return inPlace_.pitch > 0 &&
               fits(conv_.x, tile.left + first, roundUp(tiles.stripAt(tile, first), tiles.unitWidth())) &&
               fits(conv_.y, tile.top, tiles.copiedRows(tile) - tiles.down.halo());
    }

    ConvProblem conv_;
    int filterSize_ = conv_.filterSize();
    Taps inPlanes_;
    /// With a pitch of 0 if nothing is read in place.
    Taps inPlace_{};
};

} // namespace

bool suitsDirectConv(const ConvProblem& conv) {
    // A tile holds all of a group's channels, and must not outgrow the caches by far.
    const TapRuns down = ConvTiles<float>::runsOf(conv.y);
    const TapRuns across = ConvTiles<float>::runsOf(conv.x);
    const double planes = 1.0 * conv.groupChannels() * down.count * across.count;
    return planes * (2 * down.halo() + 1) * (across.halo() + std::min(conv.x.output, 96)) < 1e6 &&
           (conv.terms() > planes || (planes < 128 && conv.groupChannels() < 32));
}

Launch directConv(const ConvProblem& conv, DType type) {
    return withType(type, [&]<class T>(T) {
        const Walk walk = walkFor<T>(conv);
        return launchOf<T>(TiledConv<T, SumsByTaps<T>>(conv, {conv, walk}),
                           walk == Walk::Rows ? "direct, rows share inputs" : "direct, filters share inputs");
    });
}

} // namespace convscope::cpu
