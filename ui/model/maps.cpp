#include "ui/model/maps.h"

#include <algorithm>
#include <cmath>

#include "engine/core/error.h"

namespace convscope {
namespace {

/// About one for each pixel of a pane, so that most views need nothing finer.
constexpr double overviewCells = 500'000;
constexpr int64_t sampledCells = 16'384;
constexpr int64_t mostMaps = 1 << 22;

struct Extremes {
    std::vector<double> lows;
    std::vector<double> highs;

    void setUsualOf(ValueRange& range) {
        range.usualLow = range.low;
        range.usualHigh = range.high;
        const auto outliers = static_cast<ptrdiff_t>(lows.size() / 200);
        if (outliers == 0) return;
        std::nth_element(lows.begin(), lows.begin() + outliers, lows.end());
        std::nth_element(highs.begin(), highs.begin() + outliers, highs.end(), std::greater<>());
        if (lows[outliers] >= highs[outliers]) return; // the outliers are all there is, as in an impulse
        range.usualLow = lows[outliers];
        range.usualHigh = highs[outliers];
    }
};

template <class T>
ValueRange rangeOf(std::span<const Cell<T>> cells, int64_t samples, Extremes& pooled) {
    T low = INFINITY;
    T high = -INFINITY;
    bool allFinite = true;
    for (const Cell<T>& cell : cells) {
        low = std::min(low, cell.low);
        high = std::max(high, cell.high);
        allFinite &= std::abs(cell.mean) < T(INFINITY);
    }
    ValueRange range{low <= high ? low : 0, low <= high ? high : 0};
    range.hasNonFinite = !allFinite;

    Extremes own;
    const size_t step = cells.size() / samples | 1; // odd, so that it does not keep to a few columns
    for (size_t at = 0; at < cells.size(); at += step) {
        if (!std::isfinite(cells[at].mean)) continue;
        own.lows.push_back(cells[at].low);
        own.highs.push_back(cells[at].high);
        range.mean += cells[at].mean;
        range.response += (std::abs(cells[at].low) + std::abs(cells[at].high)) / 2;
    }
    range.mean /= std::max<double>(own.lows.size(), 1);
    range.response /= std::max<double>(own.lows.size(), 1);
    pooled.lows.insert(pooled.lows.end(), own.lows.begin(), own.lows.end());
    pooled.highs.insert(pooled.highs.end(), own.highs.begin(), own.highs.end());
    own.setUsualOf(range);
    return range;
}

} // namespace

MapsPtr Maps::of(const Tensor& tensor) {
    Maps maps{tensor, MapShape(tensor.shape())};
    const MapShape& shape = maps.shape;
    if (shape.maps > mostMaps)
        fail(QObject::tr("A %1 tensor has %2 maps, and at most %3 can be shown."), tensor.shape(), shape.maps,
             mostMaps);
    int factor =
        std::max(1, static_cast<int>(std::sqrt(static_cast<double>(tensor.count()) / overviewCells)));
    const auto cells = [&] {
        return static_cast<double>(shape.maps * ceilDiv(shape.height, factor) * ceilDiv(shape.width, factor));
    };
    while (cells() > 4 * overviewCells && factor < std::max(shape.height, shape.width))
        factor *= 2; // long, thin maps
    maps.overview = Summary(tensor, 0, static_cast<int>(shape.maps), shape.bounds(), factor);

    Extremes pooled;
    for (int64_t map = 0; map < shape.maps; ++map) {
        maps.overview.visitCells(map, [&](auto span) {
            maps.each.push_back(rangeOf(span, ceilDiv(sampledCells, shape.maps), pooled));
        });
        const ValueRange& range = maps.each.back();
        maps.all.low = map == 0 ? range.low : std::min(maps.all.low, range.low);
        maps.all.high = map == 0 ? range.high : std::max(maps.all.high, range.high);
        maps.all.mean += range.mean / static_cast<double>(shape.maps);
        maps.all.hasNonFinite |= range.hasNonFinite;
    }
    pooled.setUsualOf(maps.all);
    return std::make_shared<const Maps>(std::move(maps));
}

} // namespace convscope
