#pragma once

#include "ui/panels/input_pane.h"
#include "ui/panels/result_pane.h"

namespace convscope {

/// The input, and beside it a pane for each back end that is shown.
class StageArea : public QWidget {
    Q_OBJECT

public:
    explicit StageArea(Workbench& bench);

    /// After the back ends' panes.
    void addColumn(QWidget* pane) { panes_->addWidget(pane, 5); }

private:
    void refresh();

    Workbench& bench_;
    InputPane* input_;
    QHBoxLayout* panes_;
    std::vector<ResultPane*> results_;
    QWidget* pager_ = new QWidget;
    QLabel* pageLabel_ = mutedLabel();
};

} // namespace convscope
