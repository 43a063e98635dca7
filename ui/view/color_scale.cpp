#include "ui/view/color_scale.h"

#include <QImage>
#include <QObject>

namespace convscope {
namespace {

ColorTable tableNamed(const QString& name) {
    const QImage strip(":/colormaps/" + name + ".png");
    ColorTable table{};
    for (int level = 0; level < std::ssize(table); ++level) table[level] = strip.pixel(level, 0);
    return table;
}

const ColorTable& greyTable() {
    static const ColorTable table = [] {
        ColorTable greys{};
        for (int level = 0; level < std::ssize(greys); ++level) greys[level] = qRgb(level, level, level);
        return greys;
    }();
    return table;
}

} // namespace

const std::vector<ColorScheme>& colorSchemes() {
    constexpr QRgb green = 0xff00ff40;
    constexpr QRgb magenta = 0xffff00ff;
    static const std::vector<ColorScheme> schemes{
        {QObject::tr("Magma, dark zero"), tableNamed("magma"), tableNamed("berlin"), green},
        {QObject::tr("Viridis, light zero"), tableNamed("viridis"), tableNamed("rdbu"), magenta},
        {QObject::tr("Cividis, light zero"), tableNamed("cividis"), tableNamed("rdbu"), magenta},
        {QObject::tr("Grey"), greyTable(), greyTable(), magenta}};
    return schemes;
}

ColorScale::ColorScale(const ValueRange& range, const Style& style)
    : scheme_(&colorSchemes()[std::clamp<ptrdiff_t>(style.scheme, 0, std::ssize(colorSchemes()) - 1)]),
      table_(&scheme_->sequential) {
    const double low = style.clipOutliers ? range.usualLow : range.low;
    const double high = style.clipOutliers ? range.usualHigh : range.high;
    if (range.low < 0) {
        table_ = &scheme_->diverging;
        const double reach = std::max(std::abs(low), std::abs(high));
        span(-reach, reach, range);
    } else {
        span(low < high / 4 || low == high ? 0 : low, high > 0 ? high : 1, range);
    }
}

ColorScale ColorScale::forPicture(const ValueRange& range, const Style& style) {
    ColorScale scale(range, style);
    scale.table_ = &greyTable();
    if (range.looksLikePhoto() || (range.low >= 0 && range.high <= 1 && range.high > 0.25))
        scale.span(0, 1, range);
    return scale;
}

ColorScale ColorScale::forLevels(const ValueRange& range, const Style& style) {
    ColorScale scale(range, style);
    scale.table_ = &scale.scheme_->sequential;
    if (range.low < 0)
        scale.span(range.usualLow, range.usualHigh > range.usualLow ? range.usualHigh : range.usualLow + 1,
                   range);
    return scale;
}

ColorScale ColorScale::spanning(std::span<const double> values, const Style& style) {
    ValueRange range;
    for (const double value : values) {
        if (!std::isfinite(value)) continue;
        range.usualLow = range.low = std::min(range.low, value);
        range.usualHigh = range.high = std::max(range.high, value);
    }
    return {range, style};
}

void ColorScale::span(double low, double high, const ValueRange& range) {
    low_ = low;
    high_ = high;
    gain_ = std::min(256 / (high / 2 - low / 2), 1e308); // halved, since the whole width can overflow
    clipsLow_ = range.low < low;
    clipsHigh_ = range.high > high;
}

QColor inkOn(QRgb background) {
    return qGray(background) > 135 ? Qt::black : Qt::white;
}

} // namespace convscope
