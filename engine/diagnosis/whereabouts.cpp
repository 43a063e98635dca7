#include <cmath>
#include <set>

#include "engine/core/error.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/inspect/difference.h"
#include "engine/inspect/summary.h"

namespace convscope {

QString whereabouts(const Tensor& ours, const Tensor& theirs, double allowed) {
    constexpr size_t fewMaps = 4;
    const Difference difference = Difference::of(ours, theirs);
    const MapShape shape(ours.shape());
    int64_t wrong = 0;
    int deepest = 0;
    std::set<int64_t> maps;
    for (int64_t index = 0, count = ours.count(); index < count; ++index) {
        if (std::abs(difference.values.at(index)) <= allowed) continue;
        const auto x = static_cast<int>(index % shape.width);
        const auto y = static_cast<int>(index / shape.width % shape.height);
        deepest = std::max(deepest, 1 + std::min({x, y, shape.width - 1 - x, shape.height - 1 - y}));
        if (maps.size() <= fewMaps) maps.insert(index / shape.area());
        ++wrong;
    }

    QString text = fill(QObject::tr("%1 of %2 values are too far off"), wrong, ours.count());
    if (4 * deepest <= std::min(shape.width, shape.height)) {
        text += deepest == 1 ? QObject::tr(", all on the edge")
                             : fill(QObject::tr(", all within %1 pixels of the edge"), deepest);
    }
    if (maps.size() <= fewMaps && std::cmp_less(maps.size(), shape.maps)) {
        QStringList numbers;
        for (const int64_t map : maps) numbers << toText(map);
        text += fill(maps.size() == 1 ? QObject::tr(", only in map %1") : QObject::tr(", only in maps %1"),
                     numbers.join(", "));
    }
    return text + fill(QObject::tr(". The worst is at %1, where ConvScope has %2 and the file has %3."),
                       indexText(ours.shape(), difference.worstIndex),
                       toText(ours.at(difference.worstIndex), 7),
                       toText(theirs.at(difference.worstIndex), 7));
}

} // namespace convscope
