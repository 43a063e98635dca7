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
    struct Tile {
        int64_t image;
        int group, firstFilter, filters, top, left, rows, width;
    };

    static TapRuns runsOf(const Axis& axis) {
        return TapRuns::of(axis, /*reach=*/1024, /*widestSpacing=*/32);
    }

    /// The inner loop makes blocks of unitRows×unitWidth. If `packed`, the rows of a plane lie end to end.
    ConvTiles(const ConvProblem& conv, int unitRows, int unitWidth, bool packed)
        : down(runsOf(conv.y)),
          across(runsOf(conv.x)),
          conv_(conv),
          unitRows_(unitRows),
          unitWidth_(packed ? 1 : unitWidth) {
        // As wide as leaves the tile several times taller than its halo: memory is fastest along rows.
        const int64_t planeBudget = tileBytes / int64_t{sizeof(T)} / planeCount();
        const int wantedRows = std::min(std::max(4 * down.halo(), unitRows), conv.y.output) + down.halo();
        const int64_t widest = planeBudget / wantedRows - across.halo();
        width_ = packed || widest >= conv.x.output ? roundUp(conv.x.output, unitWidth_)
                                                   : evenPiece(conv.x.output, widest, 6 * line);
        // An odd number of cache lines keeps rows and planes from competing for the same cache sets.
        pitch = packed ? width_ + across.halo() : (ceilDiv(width_ + across.halo(), line) | 1) * line;

        // A small map is shared out by its filters instead, since each of its tiles would need all the
        // weights.
        const int64_t maps = int64_t{conv.batch} * conv.groups * ceilDiv(conv.x.output, width_);
        const int64_t rowsToShare =
            std::max<int64_t>(ceilDiv(int64_t{conv.y.output}, ceilDiv(wantedTasks(), maps)), 256 / width_);
        const int64_t rowsThatFit = std::max<int64_t>(planeBudget / pitch - down.halo(), down.halo());
        rows_ = evenPiece(conv.y.output, std::min(rowsThatFit, rowsToShare), unitRows);
        planeStride = (ceilDiv((rows_ + down.halo()) * pitch, line) | 1) * line;

        const int64_t tiles = maps * ceilDiv(conv.y.output, rows_);
        partFilters_ = evenPiece(conv.groupFilters(),
                                 ceilDiv(conv.groupFilters(), ceilDiv(int64_t{threadCount()}, tiles)),
                                 loops_.productRows);
        count_ = tiles * ceilDiv(conv.groupFilters(), partFilters_);
    }

    int64_t count() const { return count_; }
    /// The last vector of the last row may be read past its end.
    int64_t valuesInPlanes() const { return planeCount() * planeStride + line; }

    Tile operator[](int64_t index) const {
        const auto next = [&index](int total, int size) {
            return static_cast<int>(take(index, ceilDiv(total, size))) * size;
        };
        const int part = next(conv_.groupFilters(), partFilters_);
        const int left = next(conv_.x.output, width_);
        const int top = next(conv_.y.output, rows_);
        const int group = next(conv_.groups, 1);
        return {index,
                group,
                group * conv_.groupFilters() + part,
                std::min(partFilters_, conv_.groupFilters() - part),
                top,
                left,
                std::min(rows_, conv_.y.output - top),
                std::min(width_, conv_.x.output - left)};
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

    void copy(const Tile& tile, const T* input, T* planes) const {
        // The loops run on to whole units. What they find there is unused, but stale denormals would be slow.
        const int height = roundUp(tile.rows, unitRows_) + down.halo();
        const int width = roundUp(tile.width, unitWidth_) + across.halo();
        forEachPlane([&](int64_t plane, int channel, TapRuns::Run rows, TapRuns::Run columns) {
            const T* map = mapsOf(tile, input) + channel * conv_.inputArea();
            const RowCopier<T> copyRow(loops_, conv_, conv_.x.position(tile.left, columns.firstTap), width);
            for (int row = 0; row < height; ++row) {
                copyRow(map, conv_.y.position(tile.top + row, rows.firstTap),
                        planes + plane * planeStride + row * pitch);
            }
        });
    }

    Prefetcher::Region inputOf(const Tile& tile, const T* input) const {
        const auto reach = [](const Axis& axis, int first, int count) {
            const int begin = std::clamp(axis.position(first, 0), 0, axis.input - 1);
            return std::pair(
                begin, std::clamp(axis.position(first + count - 1, axis.taps - 1), begin, axis.input - 1) +
                           1 - begin);
        };
        const auto [top, rows] = reach(conv_.y, tile.top, tile.rows);
        const auto [left, columns] = reach(conv_.x, tile.left, tile.width);
        constexpr int64_t bytes = sizeof(T);
        // A wide stride or dilation skips most of that rectangle.
        const bool dense = int64_t{rows} * columns * conv_.groupChannels() <= 2 * valuesInPlanes();
        return {mapsOf(tile, input) + int64_t{top} * conv_.x.input + left,
                columns * bytes,
                rows,
                conv_.x.input * bytes,
                dense ? conv_.groupChannels() : 0,
                conv_.inputArea() * bytes};
    }

    TapRuns down;
    TapRuns across;
    int64_t pitch = 0;
    int64_t planeStride = 0;

private:
    /// A quarter of a core's second-level cache, roughly: the next tile is on its way into it too.
    static constexpr int64_t tileBytes = 256 << 10;
    static constexpr int line = 64 / sizeof(T);

    int64_t planeCount() const { return int64_t{conv_.groupChannels()} * down.count * across.count; }
    const T* mapsOf(const Tile& tile, const T* input) const {
        return input + (tile.image * conv_.channels + tile.group * conv_.groupChannels()) * conv_.inputArea();
    }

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
