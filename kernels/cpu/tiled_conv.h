#pragma once

#include "kernels/cpu/conv_tiles.h"
#include "kernels/cpu/winograd.h"

// Convolution from tiles of the input. While a thread computes one tile, it fetches the next and writes out
// what it has finished, a few cache lines at a time, so that memory and arithmetic are busy together.

namespace convscope::cpu {

enum class Walk {
    /// Several filters along one row.
    Filters,
    /// One filter along several rows.
    Rows,
    /// Several filters along rows that lie end to end, so that a narrow map wastes few lanes.
    Packed,
};

/// Whether there are too few filters to share inputs, and rows can instead.
template <class T>
bool slidesDown(const ConvProblem& conv) {
    const TapRuns down = ConvTiles<T>::runsOf(conv.y);
    return conv.groupFilters() < (down.longest < 9 ? 3 : 6) && down.spacing == 1 && down.longest > 1 &&
           2 * conv.x.output > simd<T>().slideWidth;
}

/// Some rows of a tile, for some filters.
template <class T>
struct Band {
    const Operands& operands;
    const typename ConvTiles<T>::Tile& tile;
    T* planes;

    /// In the tile.
    int top, rows;
    int64_t firstFilter;
    int filters;
};

/// `Sums` does the arithmetic. It has the `tiles`, its `walk` and `scratchCount()`. `load` fills that scratch
/// from a tile. `sum` takes what `load` returned, and makes `count` sums of each of a band's rows from column
/// `first` on. It puts them in the sink from `place` on, and returns whether they may need to be redone.
template <class T, class Sums>
class TiledConv {
public:
    TiledConv(const ConvProblem& conv, Sums sums)
        : conv_(conv), sums_(std::move(sums)), finish_(conv.epilogue, conv.outputs()) {}

    int64_t tasks() const { return sums_.tiles.count(); }
    int64_t scratchCount() const { return sumsCount + sums_.scratchCount(); }

    void run(Task task, const Operands& operands, T* scratch) const {
        const ConvTiles<T>& tiles = sums_.tiles;
        const Walk walk = sums_.walk;
        const Tile tile = tiles[task.index];
        T* const planes = scratch + sumsCount;

        const int rowStep = walk == Walk::Rows     ? loops_.slideRows
                            : walk == Walk::Packed ? evenPiece(tile.rows, sumStride / tiles.pitch, 1)
                                                   : 1;
        const int filterStep = walk == Walk::Rows ? 1 : evenPiece(tile.filters, loops_.productRows, 1);
        const int64_t strips = int64_t{ceilDiv(tile.rows, rowStep)} * ceilDiv(tile.filters, filterStep) *
                               (walk == Walk::Packed ? 1 : std::max(tile.width / tiles.strip, 1));
        Visit visit{sums_.load(tile, operands.in<T>(0), planes), scratch + line,
                    operands.out<T>() + tile.image * conv_.filters * conv_.outputArea(),
                    Prefetcher(tiles.inputOf(tiles[task.next], operands.in<T>(0)), strips)};

        for (int y = 0; y < tile.rows; y += rowStep) {
            for (int done = 0; done < tile.filters; done += filterStep) {
                const Band<T> band{operands,
                                   tile,
                                   planes,
                                   y,
                                   std::min(rowStep, tile.rows - y),
                                   tile.firstFilter + done,
                                   std::min(filterStep, tile.filters - done)};
                walk == Walk::Packed ? runPacked(band, visit) : runStrips(band, visit);
            }
        }
    }

private:
    using Tile = typename ConvTiles<T>::Tile;
    using Block = typename Finisher<T>::Block;

    /// What lasts for the whole of a tile.
    struct Visit {
        typename Sums::Loaded loaded;
        T* sums;
        T* image;
        Prefetcher upcoming;
        std::optional<bool> overflows;
    };

    static constexpr int line = 64 / sizeof(T);
    static constexpr int sumStride = 25 * line;
    static constexpr int sumsCount = 8 * sumStride + 2 * line;

    bool overflows(const Band<T>& band, Visit& visit) const {
        if (!visit.overflows)
            visit.overflows =
                mayOverflow<T>(conv_, band.operands, band.tile, band.tile.firstFilter, band.tile.filters);
        return *visit.overflows;
    }

    void runStrips(const Band<T>& band, Visit& visit) const {
        const Tile& tile = band.tile;
        const T* bias = band.operands.template in<T>(2);
        const bool downRows = sums_.walk == Walk::Rows;

        Block block{visit.sums,
                    sumStride,
                    downRows ? band.rows : band.filters,
                    0,
                    band.firstFilter,
                    int64_t{tile.top + band.top} * conv_.x.output + tile.left,
                    downRows ? 0 : 1,
                    downRows ? conv_.x.output : 0};
        std::optional<Sink<T>> direct = finish_.sinkFor(block, visit.image, conv_.outputArea(), bias);
        if (downRows && band.rows < loops_.slideRows) direct.reset();
        for (int x = 0, width = 0; x < tile.width; x += width, block.firstColumn += width) {
            width = sums_.tiles.stripAt(tile, x);
            visit.upcoming.step();
            if (direct && (width == sums_.tiles.strip || width % sums_.tiles.unitWidth() == 0) &&
                !(sums_.sum(band, visit.loaded, x, width, *direct, x) && overflows(band, visit)))
                continue;
            block.count = width;
            block.continues = x > 0 && !direct;
            block.goesOn = x + width < tile.width;
            if (sums_.sum(band, visit.loaded, x, width, {visit.sums, sumStride}, 0) && overflows(band, visit))
                redoNonFinite<T>(conv_, band.operands, tile.image, block);
            finish_(block, visit.image, conv_.outputArea(), bias);
        }
    }

    void runPacked(const Band<T>& band, Visit& visit) const {
        const int64_t pitch = sums_.tiles.pitch;
        visit.upcoming.step();
        sums_.sum(band, visit.loaded, 0, static_cast<int>((band.rows - 1) * pitch) + conv_.x.output,
                  {visit.sums, sumStride}, 0);
        for (int filter = 0; filter < band.filters; ++filter) {
            // The sums that straddle two rows are dropped, which leaves the rest as they lie in the output.
            T* const sums = visit.sums + filter * sumStride;
            for (int row = 1; row < band.rows; ++row)
                loops_.gather(sums + row * pitch, 1, sums + row * conv_.x.output, conv_.x.output);
        }
        finish_({visit.sums, sumStride, band.filters, int64_t{band.rows} * conv_.x.output, band.firstFilter,
                 int64_t{band.tile.top + band.top} * conv_.x.output},
                visit.image, conv_.outputArea(), band.operands.template in<T>(2));
    }

    Simd<T> loops_ = simd<T>();
    ConvProblem conv_;
    Sums sums_;
    Finisher<T> finish_;
};

} // namespace convscope::cpu
