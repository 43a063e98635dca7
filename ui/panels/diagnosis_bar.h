#pragma once

#include "engine/diagnosis/diagnosis.h"
#include "ui/model/workbench.h"
#include "ui/view/widgets.h"

namespace convscope {

/// Says whether a file matches a step and, if not, why.
class DiagnosisBar : public QWidget {
    Q_OBJECT

public:
    explicit DiagnosisBar(Workbench& bench);

    /// Hides itself if there is no file.
    void examine(int step, const AssetPtr& file);

private:
    Workbench& bench_;
    QLabel* verdict_ = plainLabel();
    QLabel* details_ = plainLabel();
    QPushButton* adopt_ = new QPushButton(tr("Use these settings"));
    std::vector<Step> adjusted_;
};

} // namespace convscope
