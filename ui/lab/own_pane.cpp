#include "ui/lab/own_pane.h"

#include "engine/lab/rungs.h"
#include "ui/panels/looks.h"
#include "ui/view/theme.h"

namespace convscope {

Look errorLook(const Lab& lab) {
    Style style = lab.bench().view.style();
    style.sortByResponse = false;
    return {lab.own()->error, nullptr, style};
}

OwnPane::OwnPane(Lab& lab) : Pane(lab.bench().view, lab.bench().viewer, lab::ownRung), lab_(lab) {
    showsError_->setCheckable(true);
    header().addLayout(row(
        {showsError_, time_, toolButton("×", tr("Close your kernel's column"), [this] { lab_.forgetOwn(); })},
        2));
    static_cast<QVBoxLayout*>(layout())->insertWidget(2, again_);
    connect(again_, &QPushButton::clicked, this, [this] {
        lab_.choose([](Lab::Choices& choices) { choices.stock.reset(); });
        lab_.runOwn();
    });
    connect(showsError_, &QToolButton::toggled, this, &OwnPane::refresh);
    connect(&lab, &Lab::ownChanged, this, &OwnPane::refresh);
    connect(&lab.runner(), &SoloRunner::changed, this,
            [this] { again_->setEnabled(!lab_.runner().isBusy()); });
    connect(&lab.bench().view, &ViewState::restyled, this, &OwnPane::refresh);
    connect(&lab.bench().results, &Results::leadingChanged, this, &OwnPane::refresh);
    hide();
}

void OwnPane::refresh() {
    setVisible(lab_.hasOwnColumn());
    if (isHidden()) return setLook({});
    const bool current = lab_.isOwnCurrent();
    again_->setVisible(!current);
    showsError_->setVisible(current);
    const lab::Timing timing = current ? lab_.own()->outcome.timing : lab::Timing();
    time_->setText(timing.isTimed() ? durationText(timing.compute.median) : QString());
    subtitle().setText(!current           ? tr("The step has changed.")
                       : timing.isTimed() ? lab::tickText(timing.verdict)
                                          : lab::untimedText(timing));
    subtitle().setStyleSheet(timing.verdict.passed() ? QString() : "color: " + theme().bad.name());
    subtitle().setToolTip(tipText(subtitle().text() + u'\n' + timing.method));
    canvas().setMessage(subtitle().text());
    if (!current) return setLook({});
    const Workbench& bench = lab_.bench();
    setLook(showsError_->isChecked()
                ? errorLook(lab_)
                : lookOf(bench, lab_.own()->step, lab_.own()->maps, bench.results.leading()));
}

} // namespace convscope
