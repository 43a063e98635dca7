#include "engine/inspect/statistics.h"
#include "kernels/threads.h"

#include <algorithm>
#include <mutex>

namespace convscope {
namespace {

/// Calls `visit` with spans of the values, from several threads. A GPU's come over a piece at a time.
template <class Visit>
void forEachSpan(const Tensor& tensor, Visit visit) {
    constexpr int64_t pieceSize = 1 << 24;
    constexpr int64_t spanSize = 1 << 15;
    for (int64_t first = 0; first < tensor.count(); first += pieceSize) {
        const int64_t count = std::min(pieceSize, tensor.count() - first);
        const Tensor piece = tensor.slice(first, {count}).onHost();
        withType(piece.type(), [&]<class T>(T) {
            forPieces(count, spanSize, [&](int64_t at, int64_t end, int /*thread*/) {
                visit(piece.values<T>().subspan(at, end - at));
            });
        });
    }
}

template <class T>
Statistics statisticsOf(std::span<T> span) {
    const T* values = span.data();
    const auto count = static_cast<int>(span.size());
    int finite = 0;
    int nans = 0;
    int zeros = 0;
    T low = INFINITY;
    T high = -INFINITY;
    double sum = 0;
#pragma omp simd reduction(+ : finite, nans, zeros, sum) reduction(min : low) reduction(max : high)
    for (int at = 0; at < count; ++at) {
        const T value = values[at];
        const bool isFinite = std::abs(value) < T(INFINITY);
        finite += isFinite ? 1 : 0;
        nans += std::isnan(value) ? 1 : 0;
        zeros += value == 0 ? 1 : 0;
        sum += isFinite ? value : T(0);
        low = std::min(low, isFinite ? value : T(INFINITY));
        high = std::max(high, isFinite ? value : T(-INFINITY));
    }
    const double mean = sum / std::max(finite, 1);
    double squares = 0;
    double residue = 0; // what rounding took from the first sum
#pragma omp simd reduction(+ : squares, residue)
    for (int at = 0; at < count; ++at) {
        const double offset = std::abs(values[at]) < T(INFINITY) ? values[at] - mean : 0;
        squares += offset * offset;
        residue += offset;
    }
    return {finite,
            nans,
            count - finite - nans,
            zeros,
            low,
            high,
            mean + residue / std::max(finite, 1),
            std::sqrt(squares / std::max(finite, 1))};
}

/// Pools deviations about each part's own mean, which does not cancel as a sum of squares would.
void mergeInto(Statistics& total, const Statistics& part) {
    total.finite += part.finite;
    total.nans += part.nans;
    total.infinities += part.infinities;
    total.zeros += part.zeros;
    if (part.finite == 0) return;
    const double share = static_cast<double>(part.finite) / static_cast<double>(total.finite);
    const double gap = part.mean - total.mean;
    total.deviation =
        std::sqrt(std::lerp(total.deviation * total.deviation, part.deviation * part.deviation, share) +
                  share * (1 - share) * gap * gap);
    total.mean += share * gap;
    total.low = std::min(total.low, part.low);
    total.high = std::max(total.high, part.high);
}

} // namespace

Statistics Statistics::of(const Tensor& tensor, int bins) {
    Statistics total;
    std::mutex mutex;
    forEachSpan(tensor, [&](auto span) {
        const Statistics part = statisticsOf(span);
        const std::scoped_lock lock(mutex);
        mergeInto(total, part);
    });
    if (bins == 0 || total.finite == 0) return total;

    total.histogram.resize(bins);
    const double halfRange = total.high / 2 - total.low / 2; // halved, since the whole can overflow
    const double perHalfUnit = std::isnormal(halfRange) ? bins / halfRange : 0;
    forEachSpan(tensor, [&](auto span) {
        std::vector<int> counts(bins);
        for (const double value : span) {
            if (std::isfinite(value))
                ++counts[static_cast<int>(std::min(bins - 1.0, (value / 2 - total.low / 2) * perHalfUnit))];
        }
        const std::scoped_lock lock(mutex);
        for (int bin = 0; bin < bins; ++bin) total.histogram[bin] += counts[bin];
    });
    return total;
}

} // namespace convscope
