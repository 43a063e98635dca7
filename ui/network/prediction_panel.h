#pragma once

#include "engine/inspect/prediction.h"
#include "ui/model/workbench.h"
#include "ui/view/widgets.h"

namespace convscope {

/// A classifier's top five for the image under the cursor, whichever step is selected. Hidden otherwise.
class PredictionPanel : public QFrame {
    Q_OBJECT

public:
    explicit PredictionPanel(Workbench& bench);

    const std::vector<Guess>& guesses() const { return guesses_; }
    bool isUpToDate() const { return shownKey_ == key_; }

signals:
    void labelsWanted();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void compute();
    void present();

    Workbench& bench_;
    ElidedLabel* caption_ = new ElidedLabel(true);
    QWidget* bars_ = new QWidget;
    QByteArray key_;
    QByteArray shownKey_;
    Tensor scores_;
    std::vector<Guess> guesses_;
};

} // namespace convscope
