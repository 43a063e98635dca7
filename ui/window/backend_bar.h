#pragma once

#include <QComboBox>

#include "ui/model/workbench.h"
#include "ui/window/notice_bar.h"

namespace convscope {

/// Chooses the back ends that stand side by side, the GPU and the precision.
class BackendBar : public QWidget {
    Q_OBJECT

public:
    BackendBar(Workbench& bench, NoticeBar& notices);

private:
    void toggle(const QString& name);
    void refresh();

    Workbench& bench_;
    NoticeBar& notices_;
    std::map<QString, QToolButton*> buttons_;
    QComboBox* gpu_ = new QComboBox;
    QComboBox* type_ = new QComboBox;
};

} // namespace convscope
