#include "ui/lab/sweep_page.h"

#include "ui/lab/charts.h"

namespace convscope {

using namespace lab;

SweepPage::SweepPage(Lab& lab) : LabPage(lab, tr("Run the sweep"), tr("Sweep chart")) {
    for (const AxisInfo& info : axisInfos()) axis_->addItem(info.title);
    for (const double seconds : {0.1, 0.5, 2.0, 10.0})
        limit_->addItem(fill(tr("Drop past %1 s"), seconds), seconds);
    limit_->setCurrentIndex(1);
    for (QWidget* control : {axis_, limit_, measure_}) controls_->addWidget(control);
    addStudyChoice(true);
    findings_->setObjectName("findings");
    findings_->setWordWrap(true);
    findings_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    body_->addWidget(plot_, 1);
    body_->addWidget(findings_);
    for (QComboBox* box : {axis_, measure_}) refresher_->follow(*box, &QComboBox::activated);
    // Choosing an axis also brings up a sweep over it, if there is one.
    connect(axis_, &QComboBox::activated, this, [this] {
        for (const Study& each : lab_.shown().studies) {
            if (each.axis == axis())
                lab_.choose([&](Lab::Choices& choices) { choices.sweep = each.title(); });
        }
    });
}

void SweepPage::run() {
    lab_.runSweep(axis(), limit_->currentData().toDouble());
}

QString SweepPage::remarks() const {
    return study() != nullptr ? sweepFindings(*study(), lab_.choices().reading.memory).join("  ") : QString();
}

void SweepPage::refresh() {
    Chart chart = study() != nullptr
                      ? sweepChart(*study(), lab_.choices().reading, measure_->currentIndex() == 1)
                      : Chart();
    const Workload work = sweepable(lab_.work(), axis(), lab_.bench().document.experiment().precision());
    if (study() == nullptr) {
        chart.placeholder = lab_.showsThisPc()
                                ? fill(tr("Run the sweep to time %1, as n grows."), work.describe(axis()))
                                : tr("This recording has no sweep.");
    }
    plot_->setChart(std::move(chart));
    findings_->setText(remarks());
}

} // namespace convscope
