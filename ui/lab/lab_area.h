#pragma once

#include <QCheckBox>
#include <QProgressBar>
#include <QTabWidget>

#include "ui/lab/page.h"
#include "ui/window/exporter.h"

namespace convscope {

/// The timing lab: what to time and how to read it, above the ladder, the sweeps, the roofline and the
/// editor.
class LabArea : public QWidget {
    Q_OBJECT

public:
    LabArea(Lab& lab, Exporter& exporter);

    LabPage& page() const { return *static_cast<LabPage*>(pages_->currentWidget()); }
    void showPage(int index) { pages_->setCurrentIndex(index); }
    /// Saved timings, or a kernel's source.
    static bool opens(const QString& path);
    void open(const QString& path);
    /// All the timings of the source on show, as JSON or CSV by the extension.
    void writeTimings(const QString& path);
    /// The chart on show, under a caption of its hardware and method, as PNG or PDF by the extension.
    void writeChart(const QString& path);

private:
    QFrame* makeControls();
    void fillExportMenu(QMenu& menu);
    void chooseSource(int index);
    void refresh();
    void showProgress();

    Lab& lab_;
    Exporter& exporter_;
    QComboBox* work_ = comboBox(tr("Work to time"), 12);
    QComboBox* tile_ = comboBox(tr("Tile size"), 0);
    QComboBox* memory_ = comboBox(tr("Host memory"), 0, {tr("Pageable"), tr("Pinned")});
    QCheckBox* transfers_ = new QCheckBox(tr("Count transfers"));
    QComboBox* source_ = comboBox(tr("Timings from"), 14);
    QFrame* banner_ = new QFrame;
    QLabel* bannerText_ = new ElidedLabel;
    QPushButton* bannerButton_ = new QPushButton;
    QTabWidget* pages_ = new QTabWidget;
    QLabel* status_ = mutedLabel();
    QProgressBar* progress_ = new QProgressBar;
    QToolButton* stop_ = toolButton(tr("Cancel"), tr("Cancel the measurement"));
};

} // namespace convscope
