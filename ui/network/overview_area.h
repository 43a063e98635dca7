#pragma once

#include <QTableView>

#include "ui/network/layers_model.h"
#include "ui/view/widgets.h"

namespace convscope {

/// All the steps at a glance, in place of the maps.
class OverviewArea : public QFrame {
    Q_OBJECT

public:
    explicit OverviewArea(Workbench& bench);

    const LayersModel& layers() const { return *layers_; }

signals:
    /// The user wants to see the selected step's maps.
    void mapsWanted();

protected:
    void hideEvent(QHideEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();
    void followScrolling();

    Workbench& bench_;
    LayersModel* layers_;
    QTableView* table_ = new QTableView;
    ElidedLabel* summary_ = new ElidedLabel(true);
    Refresher* refresher_;
};

} // namespace convscope
