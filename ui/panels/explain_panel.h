#pragma once

#include "ui/model/workbench.h"
#include "ui/panels/parts_view.h"
#include "ui/view/plot.h"
#include "ui/view/widgets.h"

namespace convscope {

/// The arithmetic behind the value at the cursor.
class ExplainPanel : public QWidget {
    Q_OBJECT

public:
    explicit ExplainPanel(Workbench& bench);

private:
    void refresh();
    void present(Explanation explanation, double shownValue, const QString& place);
    void plotActivation(const Explanation& explanation);

    Workbench& bench_;
    QLabel* heading_ = new ElidedLabel(true);
    QToolButton* play_ = toolButton(tr("Play"), tr("Slide the window over the input"));
    QToolButton* largestFirst_ =
        toolButton(tr("Largest first"), tr("Order the channels by how much they add"));
    PartsView* parts_ = new PartsView;
    QLabel* labels_ = mutedLabel();
    QLabel* results_ = plainLabel();
    QLabel* value_ = headingLabel();
    Plot* curve_ = new Plot(tr("Activation curve"));
    QTimer player_;
};

} // namespace convscope
