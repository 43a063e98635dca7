#pragma once

#include "ui/lab/page.h"

namespace convscope {

/// A ladder's rungs under the ceilings of the devices that ran them.
class RooflinePage : public LabPage {
    Q_OBJECT

public:
    explicit RooflinePage(Lab& lab);

    void run() override { lab_.runLadder(true); }
    const lab::Study* study() const override { return lab_.shownStudy(false); }
    QString remarks() const override;

private:
    void refresh() override;
    bool countsRequests() const { return bytes_->currentIndex() == 1; }

    QComboBox* bytes_ = comboBox(tr("How bytes are modelled"), 0,
                                 {tr("Bytes: the least possible"), tr("Bytes: as each kernel asks")});
    QLabel* remarks_ = mutedLabel();
};

} // namespace convscope
