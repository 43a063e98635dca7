#pragma once

#include <QMainWindow>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabWidget>

#include "ui/lab/lab.h"
#include "ui/model/file_watcher.h"
#include "ui/window/document_file.h"
#include "ui/window/exporter.h"
#include "ui/window/importer.h"

namespace convscope {

class CompareArea;
class LabArea;
class LessonPanel;
class StepsPanel;

/// Lays the panels out around the maps, and takes what is dropped on it.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    Workbench& bench() { return bench_; }
    NoticeBar& notices() const { return *notices_; }
    Importer& importer() { return importer_; }
    Exporter& exporter() { return exporter_; }
    DocumentFile& file() { return file_; }
    StepsPanel& steps() const { return *steps_; }
    QTabWidget& tabs() const { return *tabs_; }
    /// Checked while two results are being compared.
    QAction& comparing() const { return *comparing_; }
    /// Checked while all the steps are listed in place of the maps.
    QAction& surveying() const { return *surveying_; }
    /// Checked while the timing lab is shown in place of the maps.
    QAction& timing() const { return *timing_; }
    Lab& lab() { return lab_; }
    LessonPanel& lesson() const { return *lesson_; }

    /// Runs the lab's page if that is shown, and otherwise the back ends' columns.
    void runAgain();
    /// Against the selected step.
    void checkResult(const AssetPtr& result);

    /// Moves the keyboard's focus on to the next of the window's main parts.
    void focusNextPart();

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addTabs();
    void addStages();
    void makeRoom();
    bool isWriting();
    /// Unless the writing fails, which the user must get to see.
    void closeOnceWritten();
    void showPart(const QString& name);
    void addInput(const AssetPtr& asset);
    void takeOnStep(int step, const AssetPtr& asset);
    Importer::Receiver receiverAt(QPoint point);

    Workbench bench_{exampleExperiment()};
    Lab lab_{bench_};
    NoticeBar* notices_ = new NoticeBar;
    Importer importer_{bench_, *notices_, this};
    DocumentFile file_{bench_, *notices_, this};
    FileWatcher watcher_{bench_};
    Exporter exporter_;
    QAction* comparing_ = new QAction(tr("&Compare"), this);
    QAction* surveying_ = new QAction(tr("O&verview"), this);
    QAction* timing_ = new QAction(tr("Timing &lab"), this);
    StepsPanel* steps_;
    CompareArea* compare_;
    LabArea* labArea_;
    LessonPanel* lesson_;
    QTabWidget* inspector_ = nullptr;
    QStackedWidget* stage_ = new QStackedWidget;
    QTabWidget* tabs_ = new QTabWidget;
    /// Steps beside the stage; both above the tabs; all that beside the inspector.
    std::array<QSplitter*, 3> splitters_{new QSplitter, new QSplitter(Qt::Vertical), new QSplitter};
    bool mayClose_ = false;
    bool waitsToClose_ = false;
    bool wasShown_ = false;
};

/// Adds the menus, the toolbar and their shortcuts.
void addMenus(MainWindow& window);

/// As the user last chose.
void applySavedTheme();

} // namespace convscope
