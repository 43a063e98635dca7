#include "ui/panels/histogram_panel.h"

#include "ui/view/theme.h"

namespace convscope {

HistogramPanel::HistogramPanel(Workbench& bench) : bench_(bench) {
    figures_->setObjectName("statistics");
    figures_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    figures_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    oneMap_->setCheckable(true);
    logarithmic_->setCheckable(true);
    logarithmic_->setChecked(true);
    auto* side = new QVBoxLayout;
    side->addLayout(row({oneMap_, logarithmic_, nullptr}));
    side->addLayout(row({names_, nullptr, figures_}), 1);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(8, 4, 12, 4);
    layout->addWidget(plot_, 3);
    layout->addLayout(side, 1);

    auto* refresher = new Refresher(this, [this] { refresh(); });
    refresher->follow(bench.view, &ViewState::cursorMoved);
    refresher->follow(bench.results, &Results::leadingChanged);
    refresher->follow(*oneMap_, &QToolButton::toggled);
    refresher->follow(*logarithmic_, &QToolButton::toggled);
}

void HistogramPanel::refresh() {
    const MapsPtr maps = bench_.results.leading();
    if (!maps) return;
    const int64_t map = oneMap_->isChecked() ? std::min(bench_.view.cursor().map, maps->shape.maps - 1) : -1;
    if (counted_.first.lock() == maps && counted_.second == map) return present();
    counted_ = {maps, map};
    bench_.analyst.request(
        this, {}, Worker::Urgency::Now,
        [maps, map](Progress&) {
            const Tensor values =
                map < 0 ? maps->tensor : maps->tensor.slice(map * maps->shape.area(), {maps->shape.area()});
            return Statistics::of(values, values.count() < 2000 ? 32 : 128);
        },
        [this](const Statistics& statistics) {
            statistics_ = statistics;
            present();
        });
}

void HistogramPanel::present() {
    const Statistics& s = statistics_;
    const int64_t total = s.finite + s.nans + s.infinities;
    const MapsPtr maps = counted_.first.lock();
    if (total == 0 || !maps) return;
    const auto ifFinite = [&](const QString& text) { return s.finite > 0 ? text : QString("–"); };
    names_->setText(QStringList{tr("Values"), tr("Range"), tr("Mean ± deviation"), tr("Zeros"),
                                tr("NaN, infinite"), tr("Dead maps")}
                        .join(u'\n'));
    figures_->setText(QStringList{
        toText(total), ifFinite(fill(tr("%1 to %2"), toText(s.low, 4), toText(s.high, 4))),
        ifFinite(fill("%1 ± %2", toText(s.mean, 4), toText(s.deviation, 3))),
        toText(100.0 * static_cast<double>(s.zeros) / static_cast<double>(total), 3) + u'%',
        fill("%1, %2", s.nans, s.infinities),
        fill(tr("%1 of %2"), std::ranges::count_if(maps->each, &ValueRange::isDead), maps->shape.maps)}
                          .join(u'\n'));

    // On the logarithmic axis, a count of 1 stands a little above the floor so that it can be seen.
    const bool logarithmic = logarithmic_->isChecked();
    const double floor = logarithmic ? -0.3 : 0;
    const auto bar = [&](double left, double width, int64_t count, const QColor& color) {
        return Chart::Box{
            {left, floor, width, (logarithmic ? std::log10(count) : static_cast<double>(count)) - floor},
            color};
    };
    Chart chart;
    if (logarithmic)
        chart.yText = [](double power) {
            return power == std::floor(power) ? toText(std::pow(10, power)) : QString();
        };
    const double width =
        s.high > s.low ? (s.high - s.low) / static_cast<double>(s.histogram.size()) : 1.0 / 32;
    for (size_t bin = 0; bin < s.histogram.size(); ++bin) {
        if (s.histogram[bin] > 0)
            chart.boxes.push_back(
                bar(s.low + static_cast<double>(bin) * width, 0.9 * width, s.histogram[bin], theme().blue));
    }
    double beyond = s.finite > 0 ? s.high : 0;
    for (const auto& [name, count, color] : {std::tuple(QString("NaN"), s.nans, theme().bad),
                                             std::tuple(QString("±∞"), s.infinities, theme().orange)}) {
        if (count == 0) continue;
        chart.boxes.push_back(bar(beyond += 4 * width, 2 * width, count, color));
        chart.legend.emplace_back(fill("%1: %2", name, count), color);
    }
    plot_->setChart(std::move(chart));
}

} // namespace convscope
