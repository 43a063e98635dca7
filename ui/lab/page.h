#pragma once

#include <QComboBox>

#include "ui/lab/lab.h"
#include "ui/view/plot.h"
#include "ui/view/widgets.h"

namespace convscope {

/// One of the lab's tabs: a row of controls that starts with its main button, above a chart.
class LabPage : public QWidget {
    Q_OBJECT

public:
    /// What the main button does.
    virtual void run() = 0;
    /// What F5 does.
    virtual void runAgain() { run(); }
    /// Behind the chart. Null if there is none.
    virtual const lab::Study* study() const = 0;
    virtual const lab::Recording& recording() const { return lab_.shown(); }
    /// What the chart needs said of it, on screen and in an export.
    virtual QString remarks() const { return {}; }
    const Plot& plot() const { return *plot_; }

protected:
    LabPage(Lab& lab, const QString& action, const QString& chartName);

    /// Called once the lab has changed, and only while the page can be seen.
    virtual void refresh() = 0;
    /// Adds the choice between the ladders or the sweeps on record, and a line on where the chosen one is
    /// from.
    void addStudyChoice(bool sweeps);

    Lab& lab_;
    QPushButton* button_;
    QHBoxLayout* controls_;
    QVBoxLayout* body_ = new QVBoxLayout(this);
    Plot* plot_;
    Refresher* refresher_ = new Refresher(this, [this] { refresh(); });
};

/// `name` is for tooltips and screen readers. It is at least `characters` wide, or with 0 as wide as its
/// items.
QComboBox* comboBox(const QString& name, int characters, const QStringList& items = {});
/// Leaves an open list alone if it has not changed.
void refill(QComboBox* box, const QStringList& items, int current);

} // namespace convscope
