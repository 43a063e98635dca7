#pragma once

#include <QSplitter>
#include <QTableWidget>

#include "engine/lab/rungs.h"
#include "ui/lab/code_edit.h"
#include "ui/lab/page.h"

namespace convscope {

/// Every rung on one workload, as a table and a chart, with the source of the selected one.
class LadderPage : public LabPage {
    Q_OBJECT

public:
    explicit LadderPage(Lab& lab);

    void run() override { lab_.runLadder(); }
    const lab::Study* study() const override { return lab_.shownStudy(false); }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh() override;
    /// The rungs that have been run, and after them those still to come.
    lab::Ladder rows() const;
    lab::Kind kind() const;
    void fillTable(const lab::Ladder& ladder);
    void showRung();
    void showFile();

    QComboBox* baseline_ = comboBox(tr("Baseline of the speed-ups"), 8);
    QSplitter* halves_ = new QSplitter(Qt::Vertical);
    QTableWidget* table_ = new QTableWidget;
    QLabel* rungTitle_ = headingLabel();
    QLabel* method_ = new ElidedLabel(true);
    QLabel* idea_ = new ElidedLabel;
    QComboBox* file_ = comboBox(tr("Source file"), 0);
    CodeEdit* source_ = new CodeEdit(tr("Source of the rung"), true);
    bool splitByUser_ = false;
    QString selected_ = "cuda-tiled";
    std::vector<lab::SourceFile> files_;
};

} // namespace convscope
