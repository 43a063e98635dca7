#pragma once

#include <QListWidget>
#include <QSpinBox>
#include <QTabWidget>

#include "ui/lab/code_edit.h"
#include "ui/lab/page.h"
#include "ui/panels/pane.h"
#include "ui/window/exporter.h"

namespace convscope {

/// An editor for the user's CUDA kernel, beside what it computed, how wrong that is, and how fast it was.
class KernelPage : public LabPage {
    Q_OBJECT

public:
    KernelPage(Lab& lab, Exporter& exporter);

    void run() override { lab_.runOwn(); }
    /// A file can open on this page, and a habit must not run its code.
    void runAgain() override;
    const lab::Study* study() const override { return lab_.ladderOf(lab_.work()); }
    const lab::Recording& recording() const override { return lab_.sources()[0].recording; }
    /// Puts a file's text in the editor. It does not run it.
    void load(const QString& path);

private:
    void refresh() override;
    void fillCodeMenu(QMenu& menu);
    /// The latest run, if it was on the work that is now chosen.
    const Lab::Own* own() const;
    void showOutcome();
    void showMaps();

    Exporter& exporter_;
    lab::Kind kind_ = lab::Kind::Conv;
    QSpinBox* limit_ = new QSpinBox;
    QLabel* hint_ = new ElidedLabel(true);
    QTabWidget* files_ = new QTabWidget;
    CodeEdit* editor_ = new CodeEdit(tr("Your kernel's code"), false);
    CodeEdit* given_ = new CodeEdit(tr("What your kernel is given"), true);
    QListWidget* messages_ = new QListWidget;
    QLabel* verdict_ = plainLabel();
    QPushButton* worst_ = new QPushButton(tr("Go to the largest error"));
    ViewState view_;
    Pane* maps_ = new Pane(view_, lab_.bench().viewer, tr("Your result"));
    Pane* errors_ = new Pane(view_, lab_.bench().viewer, tr("Its error"));
    /// The run whose messages are on show.
    int shownRun_ = -1;
};

} // namespace convscope
