#pragma once

#include <QProgressBar>

#include "ui/panels/pane.h"

namespace convscope {

/// One back end's maps, with its time, speed-up and error.
class ResultPane : public Pane {
    Q_OBJECT

public:
    ResultPane(Workbench& bench, const QString& backend);

    const QString& backend() const { return backend_; }
    QLabel& time() const { return *time_; }

private:
    void refresh();
    void describe(const Results::Column& column);
    void showProgress();

    Workbench& bench_;
    QString backend_;
    QLabel* time_ = headingLabel();
    QProgressBar* progress_ = new QProgressBar;
    QTimer ticker_;
    QElapsedTimer sinceMaps_;
};

} // namespace convscope
