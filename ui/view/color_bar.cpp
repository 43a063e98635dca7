#include "ui/view/color_bar.h"

#include "engine/core/text.h"
#include "ui/view/numbers.h"
#include "ui/view/theme.h"

namespace convscope {

ColorBar::ColorBar() {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setAccessibleName(tr("Colour scale"));
    setToolTip(tr("The colour scale. ≤ or ≥ means that a few outliers lie beyond that end."));
}

void ColorBar::describe(const Look& look, int64_t map) {
    scale_ = look.maps ? std::optional(look.scaleOf(std::min(map, look.maps->shape.maps - 1))) : std::nullopt;
    hasNonFinite_ = look.maps && look.maps->all.hasNonFinite;
    if (scale_) setAccessibleDescription(fill(tr("From %1 to %2"), scale_->low(), scale_->high()));
    update();
}

QSize ColorBar::sizeHint() const {
    return {10 * em(this), em(this)};
}

void ColorBar::paintEvent(QPaintEvent* /*event*/) {
    if (!scale_) return;
    QPainter painter(this);
    painter.setFont(scaledFont(font(), 0.85));
    QRect rest = rect();
    const auto label = [&](const QString& text, bool onLeft, std::optional<QRgb> swatch = std::nullopt) {
        const int width = painter.fontMetrics().horizontalAdvance(text) + 8;
        const QRect box(onLeft ? rest.left() : rest.right() + 1 - width, 0, width, height());
        if (swatch) painter.fillRect(box.adjusted(1, 1, -1, -1), QColor(*swatch));
        painter.setPen(swatch ? inkOn(*swatch) : theme().muted);
        painter.drawText(box, Qt::AlignCenter, text);
        rest.adjust(onLeft ? width : 0, 0, onLeft ? 0 : -width, 0);
    };
    if (hasNonFinite_) {
        label("∞", false, (*scale_)(INFINITY));
        label("NaN", false, (*scale_)(NAN));
    }
    label((scale_->clipsLow() ? "≤ " : "") + toText(scale_->low(), 3), true);
    label((scale_->clipsHigh() ? "≥ " : "") + toText(scale_->high(), 3), false);
    rest.adjust(0, height() / 4, 0, -height() / 4);
    for (int x = 0; x < rest.width(); ++x) {
        painter.fillRect(
            rest.left() + x, rest.top(), 1, rest.height(),
            QColor((*scale_)(std::lerp(scale_->low(), scale_->high(), (x + 0.5) / rest.width()))));
    }
    if (scale_->low() == -scale_->high())
        painter.fillRect(rest.center().x(), 1, 1, height() - 2, theme().muted);
}

} // namespace convscope
