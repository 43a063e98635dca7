#pragma once

#include <QTableWidget>

#include "ui/model/workbench.h"
#include "ui/view/plot.h"

namespace convscope {

/// Upload, compute and download for each back end, as stacked bars and as numbers.
class TimingsPanel : public QWidget {
    Q_OBJECT

public:
    explicit TimingsPanel(Workbench& bench);

private:
    using Rows = std::vector<std::pair<QString, Measurement>>;

    void refresh();
    void drawBars(const Rows& rows);
    void fillTable(const Rows& rows);

    Workbench& bench_;
    Plot* plot_ = new Plot(tr("Timings chart"));
    QTableWidget* table_ = new QTableWidget;
};

} // namespace convscope
