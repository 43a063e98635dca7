#pragma once

#include "ui/lab/lab.h"
#include "ui/panels/pane.h"

namespace convscope {

/// The maps of the user's kernel, as one more column beside the back ends. It shows only when it has a run.
class OwnPane : public Pane {
    Q_OBJECT

public:
    explicit OwnPane(Lab& lab);

private:
    void refresh();

    Lab& lab_;
    QLabel* time_ = headingLabel();
    QToolButton* showsError_ = toolButton(tr("Error map"), tr("Show the difference from the reference"));
    QPushButton* again_ = new QPushButton(tr("Run it on this"));
};

/// The difference from the reference, in the same order as the maps.
Look errorLook(const Lab& lab);

} // namespace convscope
