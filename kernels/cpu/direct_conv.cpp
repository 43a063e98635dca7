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

    void load(const Tile& tile, const T* input, T* planes) const {
        // Strips that lie inside the map are read where they are.
        int begin = 0;
        while (begin < tile.width && !liesInside(tile, begin)) begin += tiles.stripAt(tile, begin);
        int end = begin;
        while (end < tile.width && liesInside(tile, end)) end += tiles.stripAt(tile, end);
        if (begin > 0) tiles.copy(tile, 0, begin, input, planes);
        if (end < tile.width) tiles.copy(tile, end, tile.width - end, input, planes);
    }

    bool sum(const Band<T>& band, int first, int count, Sink<T> sink) const {
        const T* weights = band.operands.template in<T>(1) + band.firstFilter * conv_.filterSize();
        const bool inside = liesInside(band.tile, first);
        const Taps& taps = inside ? inPlace_ : inPlanes_;
        const T* corner = inside ? tiles.mapsOf(band.tile, band.operands.template in<T>(0)) +
                                       int64_t{conv_.y.position(band.tile.top, 0)} * conv_.x.input +
                                       conv_.x.position(band.tile.left, 0)
                                 : band.planes;
        const T* source = corner + band.top * taps.pitch + first;
        for (int x = 0, width = 0; x < count; x += width, sink.target += width) {
            if (walk == Walk::Rows) {
                width = loops_.slideWidth;
                loops_.slide({weights, tiles.down.tapStep * conv_.x.taps, source + x, taps.pitch,
                              taps.columns.data(), static_cast<int>(taps.columns.size()), sink});
            } else {
                width = loops_.nextWidth(count - x);
                loops_.product(
                    {weights, conv_.filterSize(), source + x, taps.offsets.data(), conv_.filterSize(), sink},
                    band.filters, width);
            }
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
