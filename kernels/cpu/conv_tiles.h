#pragma once

#include "kernels/cpu/tasks.h"
#include "kernels/tap_runs.h"

namespace convscope::cpu {

/// Cuts a convolution into tiles, and copies a tile's input, with its border, into planes that stay in the
/// cache: one plane for each channel and pair of tap runs. Inner loops then need no bounds checks and no
/// strides.
template <class T>
class ConvTiles {
public:
    struct Tile : Patch {
        int group, firstFilter, filters;
    };

    static TapRuns runsOf(const Axis& axis) {
        return TapRuns::of(axis, /*reach=*/1024, /*widestSpacing=*/32);
    }

    /// The inner loop makes blocks of unitRows×unitWidth. If `packed`, the rows of a plane lie end to end.
    /// The planes take about `bytes`.
    ConvTiles(const ConvProblem& conv, int unitRows, int unitWidth, bool packed, int64_t bytes,
              int stripLines)
        : down(runsOf(conv.y)),
          across(runsOf(conv.x)),
          strip(stripLines * line),
          conv_(conv),
          unitRows_(unitRows),
          unitWidth_(packed ? 1 : unitWidth) {
        // As wide as leaves the tile several times taller than its halo: memory is fastest along rows.
        const int64_t planeBudget = bytes / int64_t{sizeof(T)} / planeCount();
        const int wantedRows = std::min(std::max(4 * down.halo(), unitRows), conv.y.output) + down.halo();
        const int64_t widest = planeBudget / wantedRows - across.halo();
        width_ = packed || widest >= conv.x.output ? roundUp(conv.x.output, unitWidth_)
                                                   : evenPiece(conv.x.output, widest, strip);
        pitch = packed ? width_ + across.halo() : oddLines<T>(width_ + across.halo());

        // A small map is shared out by its filters instead, since each of its tiles would need all the
        // weights.
        const int64_t maps = int64_t{conv.batch} * conv.groups * ceilDiv(conv.x.output, width_);
        const int64_t rowsToShare =
            std::max<int64_t>(ceilDiv(int64_t{conv.y.output}, ceilDiv(wantedTasks(), maps)), 256 / width_);
        const int64_t rowsThatFit = std::max<int64_t>(planeBudget / pitch - down.halo(), down.halo());
        rows_ = evenPiece(conv.y.output, std::min(rowsThatFit, rowsToShare), unitRows);
        planeStride = oddLines<T>((rows_ + down.halo()) * pitch);

        const int64_t tiles = maps * ceilDiv(conv.y.output, rows_);
        partFilters_ = evenPiece(conv.groupFilters(),
                                 ceilDiv(conv.groupFilters(), ceilDiv(int64_t{threadCount()}, tiles)),
                                 loops_.productRows);
        count_ = tiles * ceilDiv(conv.groupFilters(), partFilters_);
    }

    int64_t count() const { return count_; }
    /// Of the largest tile.
    int rows() const { return rows_; }
    int width() const { return width_; }
    int unitWidth() const { return unitWidth_; }
    int copiedRows(const Patch& tile) const { return roundUp(tile.rows, unitRows_) + down.halo(); }
    /// The last strip takes in what would be too narrow to be made quickly on its own.
    int stripAt(const Patch& tile, int x) const {
        return 3 * (tile.width - x) <= 4 * strip ? tile.width - x : strip;
    }
    /// The last vector of the last row may be read past its end.
    int64_t valuesInPlanes() const { return planeCount() * planeStride + line; }

    Tile operator[](int64_t index) const {
        const int part = takePiece(index, conv_.groupFilters(), partFilters_);
        const int left = takePiece(index, conv_.x.output, width_);
        const int top = takePiece(index, conv_.y.output, rows_);
        const int group = takePiece(index, conv_.groups, 1);
        return {{index, top, left, std::min(rows_, conv_.y.output - top),
                 std::min(width_, conv_.x.output - left)},
                group,
                group * conv_.groupFilters() + part,
                std::min(partFilters_, conv_.groupFilters() - part)};
    }

    /// Calls `visit(plane, channel, run down, run across)`.
    template <class Visit>
    void forEachPlane(Visit visit) const {
        int64_t plane = 0;
        for (int channel = 0; channel < conv_.groupChannels(); ++channel) {
            for (int y = 0; y < down.count; ++y) {
                for (int x = 0; x < across.count; ++x, ++plane) {
                    if (down[y].taps > 0) visit(plane, channel, down[y], across[x]);
                }
            }
        }
    }

    const T* mapsOf(const Tile& tile, const T* input) const {
        return input + (tile.image * conv_.channels + tile.group * conv_.groupChannels()) * conv_.inputArea();
    }

    /// Copies what `count` columns of a tile's outputs read, from column `first` on.
    void copy(const Tile& tile, int first, int count, const T* input, T* planes) const {
        // The loops run on to whole units. What they find there is unused, but stale denormals would be slow.
        const int height = copiedRows(tile);
        const int width = roundUp(count, unitWidth_) + across.halo();
        forEachPlane([&](int64_t plane, int channel, TapRuns::Run rows, TapRuns::Run columns) {
            const T* map = mapsOf(tile, input) + channel * conv_.inputArea();
            const RowCopier<T> copyRow(loops_, conv_, conv_.x.position(tile.left + first, columns.firstTap),
                                       width);
            for (int row = 0; row < height; ++row) {
                copyRow(map, conv_.y.position(tile.top + row, rows.firstTap),
                        planes + plane * planeStride + row * pitch + first);
            }
        });
    }

    Prefetcher::Region inputOf(const Tile& tile, const T* input) const {
        Prefetcher::Region region = inputRegion(conv_, mapsOf(tile, input), conv_.groupChannels(), tile);
        // A wide stride or dilation skips most of that rectangle.
        if (region.rowBytes * region.rows * region.planes > 2 * valuesInPlanes() * int64_t{sizeof(T)})
            region.planes = 0;
        return region;
    }

    TapRuns down;
    TapRuns across;
    /// The outputs of a row that are made at a time: few, so that writes are spread out, and a multiple of
    /// the inner loop's width.
    int strip;
    int64_t pitch = 0;
    int64_t planeStride = 0;

private:
    static constexpr int line = 64 / sizeof(T);

    int64_t planeCount() const { return int64_t{conv_.groupChannels()} * down.count * across.count; }

    Simd<T> loops_ = simd<T>();
    ConvProblem conv_;
    int unitRows_;
    int unitWidth_;
    int rows_ = 0;
    int width_ = 0;
    int partFilters_ = 0;
    int64_t count_ = 0;
};

} // namespace convscope::cpu
