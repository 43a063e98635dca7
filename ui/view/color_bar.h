#pragma once

#include <QWidget>

#include "ui/view/map_layer.h"

namespace convscope {

/// The key to a canvas's colours.
class ColorBar : public QWidget {
    Q_OBJECT

public:
    ColorBar();

    /// `map` matters where each has a scale of its own.
    void describe(const Look& look, int64_t map);
    const std::optional<ColorScale>& scale() const { return scale_; }
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<ColorScale> scale_;
    bool hasNonFinite_ = false;
};

} // namespace convscope
