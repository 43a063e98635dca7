#include "ui/model/view_state.h"

#include <algorithm>

namespace convscope {

Spot ViewState::clamped(Spot spot) const {
    return {
        std::clamp<int64_t>(spot.map, 0, shape_.maps - 1),
        {std::clamp(spot.pixel.x(), 0, shape_.width - 1), std::clamp(spot.pixel.y(), 0, shape_.height - 1)}};
}

QPointF ViewState::fractionOf(const Spot& spot) const {
    return {(spot.pixel.x() + 0.5) / shape_.width, (spot.pixel.y() + 0.5) / shape_.height};
}

void ViewState::setShape(const MapShape& shape) {
    if (shape == shape_) return;
    const QPointF fraction = fractionOf(cursor_);
    shape_ = shape;
    cursor_ = clamped(
        {cursor_.map,
         {static_cast<int>(fraction.x() * shape.width), static_cast<int>(fraction.y() * shape.height)}});
    if (focus_ >= shape.maps) focus_ = -1;
    page_ = 0;
    look(zoom_, centre_);
    emit restyled();
    emit cursorMoved();
}

void ViewState::look(double zoom, QPointF centre) {
    zoom_ = std::clamp(zoom, 1.0, std::max(std::max(shape_.width, shape_.height) / 2.0, 1.0));
    centre_ = zoom_ == 1 ? QPointF(0.5, 0.5)
                         : QPointF(std::clamp(centre.x(), 0.0, 1.0), std::clamp(centre.y(), 0.0, 1.0));
    emit moved();
}

void ViewState::zoomBy(double factor) {
    look(zoom_ * factor, pinned_ ? fractionOf(cursor_) : centre_);
}

void ViewState::reveal(const Spot& spot) {
    constexpr double pixelsAcross = 6;
    pin(spot);
    if (shape_.maps > 1) setFocus(spot.map);
    look(std::max(shape_.width, shape_.height) / pixelsAcross, fractionOf(cursor_));
}

void ViewState::setFocus(int64_t map) {
    focus_ = std::clamp<int64_t>(map, -1, shape_.maps - 1);
    if (focus_ >= 0) cursor_.map = focus_;
    emit restyled();
    emit cursorMoved();
}

void ViewState::setPage(int page) {
    page_ = page;
    emit restyled();
}

void ViewState::hover(const Spot& spot) {
    if (pinned_ || clamped(spot) == cursor_) return;
    cursor_ = clamped(spot);
    emit cursorMoved();
}

void ViewState::pin(const Spot& spot) {
    cursor_ = clamped(spot);
    pinned_ = true;
    if (focus_ >= 0 && focus_ != cursor_.map) setFocus(cursor_.map);
    emit cursorMoved();
}

void ViewState::unpin() {
    pinned_ = false;
    emit cursorMoved();
}

void ViewState::step(int across, int down) {
    pin({cursor_.map, cursor_.pixel + QPoint(across, down)});
    const QPointF offset = (fractionOf(cursor_) - centre_) * zoom_;
    if (std::max(std::abs(offset.x()), std::abs(offset.y())) > 0.4) look(zoom_, fractionOf(cursor_));
}

void ViewState::advance() {
    const QPoint next =
        Spot::at((Spot{0, cursor_.pixel}.indexIn(shape_) + 1) % shape_.area(), shape_).pixel - cursor_.pixel;
    step(next.x(), next.y());
}

void ViewState::setStyle(const Style& style) {
    if (std::exchange(style_, style) != style) emit restyled();
}

QJsonObject ViewState::toJson() const {
    return {{"zoom", zoom_},
            {"centre_x", centre_.x()},
            {"centre_y", centre_.y()},
            {"focus", qint64{focus_}},
            {"pinned", pinned_ ? QJsonValue(qint64{cursor_.indexIn(shape_)}) : QJsonValue()},
            {"scheme", style_.scheme},
            {"shared_scale", style_.sharedScale},
            {"clip_outliers", style_.clipOutliers},
            {"sort", style_.sortByResponse},
            {"over_input", style_.overInput},
            {"rgb", style_.rgb ? QJsonValue(*style_.rgb) : QJsonValue()}};
}

void ViewState::restore(const QJsonObject& json) {
    setStyle({json["scheme"].toInt(style_.scheme), json["shared_scale"].toBool(true),
              json["clip_outliers"].toBool(true), json["sort"].toBool(), json["over_input"].toBool(),
              json["rgb"].isBool() ? std::optional(json["rgb"].toBool()) : std::nullopt});
    setFocus(json["focus"].toInteger(-1));
    if (json["pinned"].isDouble()) {
        pin(Spot::at(json["pinned"].toInteger(), shape_));
    } else {
        unpin();
    }
    look(json["zoom"].toDouble(1), {json["centre_x"].toDouble(0.5), json["centre_y"].toDouble(0.5)});
}

} // namespace convscope
