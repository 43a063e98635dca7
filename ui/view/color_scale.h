#pragma once

#include <QColor>
#include <array>
#include <cmath>
#include <span>

#include "ui/model/maps.h"
#include "ui/model/view_state.h"

namespace convscope {

using ColorTable = std::array<QRgb, 256>;

/// A table for one-signed values and one for signed values. All are safe for colour-blind users.
struct ColorScheme {
    QString name;
    ColorTable sequential;
    ColorTable diverging;
    /// In neither table.
    QRgb nan;
    static constexpr QRgb infinity = 0xff00ffff;
};

const std::vector<ColorScheme>& colorSchemes();

/// The one place where a value becomes a colour.
class ColorScale {
public:
    ColorScale() : ColorScale(ValueRange{}, Style{}) {}
    /// Centred on zero if there are negative values.
    ColorScale(const ValueRange& range, const Style& style);
    /// Black to white, over 0..1 if the values are about there. Also for each channel of RGB.
    static ColorScale forPicture(const ValueRange& range, const Style& style);
    /// From the lowest value to the highest, whatever their signs.
    static ColorScale forLevels(const ValueRange& range, const Style& style);
    /// Over all of a few values.
    static ColorScale spanning(std::span<const double> values, const Style& style);

    double low() const { return low_; }
    double high() const { return high_; }
    /// Whether some values lie beyond an end, and share its colour.
    bool clipsLow() const { return clipsLow_; }
    bool clipsHigh() const { return clipsHigh_; }

    /// 0 to 255, for a finite value.
    int level(double value) const {
        const double place = (value / 2 - low_ / 2) * gain_;
        if (std::abs(place) > 1e9) return place > 0 ? 255 : 0;
        return static_cast<int>((std::abs(place) - std::abs(place - 255) + 255) /
                                2); // clamps without a branch
    }
    QRgb operator()(double value) const {
        if (std::isfinite(value)) return (*table_)[level(value)];
        return std::isnan(value) ? scheme_->nan : ColorScheme::infinity;
    }

private:
    void span(double low, double high, const ValueRange& range);

    const ColorScheme* scheme_;
    const ColorTable* table_;
    double low_ = 0;
    double high_ = 1;
    double gain_ = 0;
    bool clipsLow_ = false;
    bool clipsHigh_ = false;
};

/// Black or white, whichever reads on that colour.
QColor inkOn(QRgb background);

} // namespace convscope
