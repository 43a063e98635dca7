#pragma once

#include <QComboBox>

#include "engine/inspect/statistics.h"
#include "ui/model/workbench.h"
#include "ui/view/plot.h"
#include "ui/view/widgets.h"

namespace convscope {

/// The distribution of all the result's values, or of the map at the cursor.
class HistogramPanel : public QWidget {
    Q_OBJECT

public:
    explicit HistogramPanel(Workbench& bench);

private:
    void refresh();
    void present();

    Workbench& bench_;
    QToolButton* oneMap_ = toolButton(tr("This map"), tr("Count only the map at the cursor"));
    QToolButton* logarithmic_ =
        toolButton(tr("Log counts"), tr("Use a logarithmic count axis, on which rare values show"));
    Plot* plot_ = new Plot(tr("Histogram"));
    QLabel* names_ = mutedLabel();
    QLabel* figures_ = plainLabel();
    std::pair<std::weak_ptr<const Maps>, int64_t> counted_;
    Statistics statistics_;
};

} // namespace convscope
