#pragma once

#include <QTableWidget>

#include "ui/lab/lab.h"
#include "ui/view/timing_bars.h"

namespace convscope {

/// Upload, compute and download for each back end, as stacked bars and as numbers.
class TimingsPanel : public QWidget {
    Q_OBJECT

public:
    explicit TimingsPanel(Lab& lab);

private:
    void refresh();
    void fillTable(const TimingRows& rows);

    Workbench& bench_;
    Lab& lab_;
    Plot* plot_ = new Plot(tr("Timings chart"));
    QTableWidget* table_ = new QTableWidget;
};

} // namespace convscope
