#include "ui/lab/roofline_page.h"

#include "ui/lab/charts.h"

namespace convscope {

RooflinePage::RooflinePage(Lab& lab) : LabPage(lab, tr("Measure the roofline"), tr("Roofline chart")) {
    controls_->addWidget(bytes_);
    addStudyChoice(false);
    remarks_->setObjectName("remarks");
    remarks_->setWordWrap(true);
    body_->addWidget(plot_, 1);
    body_->addWidget(remarks_);
    refresher_->follow(*bytes_, &QComboBox::activated);
}

QString RooflinePage::remarks() const {
    const QString bytes =
        countsRequests()
            ? tr("Bytes are modelled, not counted: every load of the naive and tiled kernels, the matrix of "
                 "im2col, and the least possible for the rest. Caches serve many of those loads, which lifts "
                 "a "
                 "kernel above the slope.")
            : tr("Bytes are modelled, not counted: each input read once and the output written once. A CPU's "
                 "caches can hold small work, which lifts it above the slope.");
    return fill(tr("The roofs are measured: a large copy sets the slope, and multiply-adds in registers the "
                   "top. A percentage is "
                   "a kernel's share of its roof. %1 Winograd, FFTs, separable filters and tensor cores can "
                   "pass the top, since "
                   "operations are counted by the textbook method."),
                bytes);
}

void RooflinePage::refresh() {
    Chart chart = study() != nullptr ? rooflineChart(lab_.shown(), *study(), countsRequests()) : Chart();
    chart.placeholder =
        lab_.showsThisPc()
            ? tr("Measure the roofline to find this PC's ceilings, and place each rung under them.")
            : tr("This recording has no ladder with ceilings.");
    plot_->setChart(std::move(chart));
    remarks_->setText(remarks());
}

} // namespace convscope
