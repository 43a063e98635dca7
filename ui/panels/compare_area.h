#pragma once

#include <QComboBox>

#include "engine/inspect/difference.h"
#include "ui/panels/diagnosis_bar.h"
#include "ui/panels/pane.h"

namespace convscope {

/// Any two results: side by side, wiped one over the other, or as their difference.
class CompareArea : public QWidget {
    Q_OBJECT

public:
    explicit CompareArea(Workbench& bench);

    /// Makes a file the second of the two, and says why it differs from the first.
    void compareWith(const AssetPtr& file);
    /// The same, with the selected step as the first.
    void checkSelectedStep(const AssetPtr& file);

signals:
    void fileWanted();

protected:
    void hideEvent(QHideEvent* event) override;

private:
    /// A step on a back end in a precision, or a file. An empty choice follows the window's.
    struct Side {
        QComboBox* what = new QComboBox;
        QComboBox* backend = new QComboBox;
        QComboBox* type = new QComboBox;
    };
    struct Outcome {
        std::array<MapsPtr, 2> maps;
        MapsPtr differenceMaps;
        std::optional<Difference> difference;
        QString mismatch;
    };
    enum Mode { SideBySide, Wipe, DifferenceMap };

    void listChoices();
    int stepOf(const Side& side) const;
    QString nameOfSide(const Side& side) const;
    std::function<Tensor(Progress&)> sourceOf(const Side& side) const;
    void refresh();
    void present();

    Workbench& bench_;
    ViewState view_;
    std::array<Side, 2> sides_;
    std::array<Pane*, 2> panes_{};
    QComboBox* mode_ = new QComboBox;
    QLabel* summary_ = new ElidedLabel;
    QPushButton* worst_ = new QPushButton(tr("Go to the largest difference"));
    DiagnosisBar* diagnosis_;
    Refresher* refresher_;
    AssetPtr file_;
    Outcome outcome_;
};

} // namespace convscope
