#pragma once

#include "ui/lab/page.h"

namespace convscope {

/// The rungs against one size, drawn as they are measured.
class SweepPage : public LabPage {
    Q_OBJECT

public:
    explicit SweepPage(Lab& lab);

    void run() override;
    const lab::Study* study() const override { return lab_.shownStudy(true); }
    QString remarks() const override;

private:
    void refresh() override;
    lab::SweepAxis axis() const { return lab::axisInfos()[axis_->currentIndex()].axis; }

    QComboBox* axis_ = comboBox(tr("What to sweep over"), 0);
    QComboBox* limit_ = comboBox(tr("Drop a rung once one run takes longer than this"), 0);
    QComboBox* measure_ = comboBox(tr("What the chart shows"), 0, {tr("Time"), "GFLOP/s"});
    QLabel* findings_ = plainLabel();
};

} // namespace convscope
