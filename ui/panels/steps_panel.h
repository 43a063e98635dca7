#pragma once

#include <QListView>

#include "ui/model/workbench.h"
#include "ui/view/widgets.h"

namespace convscope {

/// The list of steps, to select, add, remove and drag into order.
class StepsPanel : public QFrame {
    Q_OBJECT

public:
    explicit StepsPanel(Document& document);

    /// Adds an entry for every operation and generator.
    void fillAddMenu(QMenu& menu);
    /// The step whose row is at a point of the screen, or -1.
    int stepAt(QPoint onScreen) const;
    void removeSelected();
    void moveSelected(int places);

signals:
    void inputFileWanted();

private:
    Document& document_;
    QListView* list_ = new QListView;
};

} // namespace convscope
