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
    Simd<T> loops_ = simd<T>();

public:
    SumsByTaps(const ConvProblem& conv, Walk way)
        : walk(way),
          tiles(conv, walk == Walk::Rows ? loops_.slideRows : 1,
                walk == Walk::Rows ? loops_.slideWidth : loops_.lanes, walk == Walk::Packed, 256 << 10,
                strip),
          conv_(conv) {
        listTaps();
    }

    int64_t scratchCount() const { return tiles.valuesInPlanes(); }
    void load(const typename ConvTiles<T>::Tile& tile, const T* input, T* planes) const {
        tiles.copy(tile, input, planes);
    }

    bool sum(const Band<T>& band, int first, int count, Sink<T> sink) const {
        const T* weights = band.operands.template in<T>(1) + band.firstFilter * conv_.filterSize();
        const T* source = band.planes + band.top * tiles.pitch + first;
        for (int x = 0, width = 0; x < count; x += width, sink.target += width) {
            if (walk == Walk::Rows) {
                width = loops_.slideWidth;
                loops_.slide({weights, tiles.down.tapStep * conv_.x.taps, source + x, tiles.pitch,
                              columns_.data(), static_cast<int>(columns_.size()), sink});
            } else {
                width = loops_.nextWidth(count - x);
                loops_.product(
                    {weights, conv_.filterSize(), source + x, offsets_.data(), conv_.filterSize(), sink},
                    band.filters, width);
            }
        }
        return false;
    }

    /// Short, so that writes are spread out, and a multiple of every inner loop's width.
    static constexpr int strip = 6 * 64 / sizeof(T);
    Walk walk;
    ConvTiles<T> tiles;

private:
    /// Finds where each weight's input lies, relative to its output's place in the first plane.
    void listTaps() {
        const TapRuns& down = tiles.down;
        const TapRuns& across = tiles.across;
        if (walk != Walk::Rows) offsets_.resize(conv_.filterSize());
        tiles.forEachPlane([&](int64_t plane, int channel, TapRuns::Run rows, TapRuns::Run columns) {
            for (int x = 0; x < columns.taps; ++x) {
                const int64_t offset = plane * tiles.planeStride + x * across.spacing;
                const int weight = (channel * conv_.y.taps + rows.firstTap) * conv_.x.taps +
                                   columns.firstTap + x * across.tapStep;
                if (walk == Walk::Rows) columns_.push_back({offset, weight, rows.taps});
                for (int y = 0; walk != Walk::Rows && y < rows.taps; ++y) {
                    offsets_[weight + y * down.tapStep * conv_.x.taps] =
                        offset + y * down.spacing * tiles.pitch;
                }
            }
        });
    }

    ConvProblem conv_;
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
        return launchOf<T>(TiledConv<T, SumsByTaps<T>>(conv, {conv, walk}),
                           walk == Walk::Rows ? "direct, rows share inputs" : "direct, filters share inputs");
    });
}

} // namespace convscope::cpu
