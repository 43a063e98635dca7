#include "ui/panels/pane.h"

#include "engine/run/verify.h"
#include "ui/view/numbers.h"

namespace convscope {

Pane::Pane(ViewState& view, Worker& viewer, const QString& name)
    : view_(view), viewer_(viewer), canvas_(new MapCanvas(view, viewer)) {
    setObjectName(name);
    canvas_->setAccessibleName(fill(tr("Maps of %1"), name));
    title_->setText(name);
    title_->setProperty("heading", true);
    title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    readout_->setAlignment(Qt::AlignCenter);
    header_->setStretch(0, 1);
    header_->addStrut(26);
    QVBoxLayout* layout = cardLayout(this);
    layout->addLayout(header_);
    layout->addWidget(subtitle_);
    layout->addWidget(canvas_, 1);
    layout->addWidget(bar_);
    layout->addWidget(readout_);
    connect(&view, &ViewState::cursorMoved, this, &Pane::readValue);
}

void Pane::setLook(const Look& look) {
    if (look == canvas_->look()) return;
    canvas_->setLook(look);
    readValue();
}

void Pane::readValue() {
    const Look& look = canvas_->look();
    bar_->describe(look, view_.cursor().map);
    Spot spot = look.maps ? spotToRead() : Spot();
    if (!look.maps || spot.map >= look.maps->shape.maps || !look.maps->shape.bounds().contains(spot.pixel))
        return readout_->clear();

    spot.map -= spot.map % look.mapsInTile();
    viewer_.request(
        this, "value", Worker::Urgency::Now,
        [look, spot](Progress&) {
            const Tensor& tensor = look.maps->tensor;
            const int64_t index = spot.indexIn(look.maps->shape);
            if (!look.rgb)
                return indexText(tensor.shape(), index) + "  " +
                       valueText(gather(tensor, {index})[0], tensor.type());
            const int64_t area = look.maps->shape.area();
            const std::vector<double> rgb = gather(tensor, {index, index + area, index + 2 * area});
            return fill("[%1, %2]  %3  %4  %5", spot.pixel.y(), spot.pixel.x(), shortText(rgb[0], 5),
                        shortText(rgb[1], 5), shortText(rgb[2], 5));
        },
        [this](const QString& text) { readout_->setText(text); });
}

} // namespace convscope
