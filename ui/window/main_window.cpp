#include "ui/window/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QMenuBar>
#include <QScreen>
#include <QSettings>
#include <QToolBar>

#include "ui/editors/inspector.h"
#include "ui/editors/notes_edit.h"
#include "ui/editors/tensor_field.h"
#include "ui/lab/lab_area.h"
#include "ui/lab/own_pane.h"
#include "ui/network/overview_area.h"
#include "ui/network/prediction_panel.h"
#include "ui/panels/compare_area.h"
#include "ui/panels/explain_panel.h"
#include "ui/panels/histogram_panel.h"
#include "ui/panels/matmul_panel.h"
#include "ui/panels/spectrum_panel.h"
#include "ui/panels/stage_area.h"
#include "ui/panels/steps_panel.h"
#include "ui/panels/timings_panel.h"
#include "ui/panels/values_panel.h"
#include "ui/view/theme.h"

namespace convscope {
namespace {

template <class Kind>
Kind* enclosing(QWidget* widget) {
    while (widget != nullptr && qobject_cast<Kind*>(widget) == nullptr) widget = widget->parentWidget();
    return static_cast<Kind*>(widget);
}

/// One above the other. The one at `stretching` takes any spare room.
QWidget* stacked(QWidget* top, QWidget* bottom, int stretching) {
    auto* both = new QWidget;
    auto* column = new QVBoxLayout(both);
    column->setContentsMargins({});
    column->setSpacing(5);
    column->addWidget(top);
    column->addWidget(bottom);
    column->setStretch(stretching, 1);
    return both;
}

} // namespace

void applySavedTheme() {
    applyTheme(QSettings().value("dark", true).toBool(), QSettings().value("largeText").toBool());
}

MainWindow::MainWindow()
    : exporter_(bench_, *notices_, this, [this] { return QList<QWidget*>{stage_->currentWidget()}; }),
      steps_(new StepsPanel(bench_.document)),
      compare_(new CompareArea(bench_)),
      labArea_(new LabArea(lab_, exporter_)) {
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    addStages();
    addTabs();
    auto* prediction = new PredictionPanel(bench_);
    // Notices take their room from the maps, so that no control moves from under the mouse.
    QWidget* const middle = stacked(notices_, stage_, 1);

    const FormContext context{
        bench_.document, [this](const Importer::Receiver& receiver) { importer_.chooseFiles(receiver); }};
    const std::pair<QWidget*, QWidget*> halves[] = {
        {steps_, middle},
        {splitters_[0], tabs_},
        {splitters_[1], stacked(new Inspector(bench_, context), prediction, 0)}};
    for (size_t at = 0; at < splitters_.size(); ++at) {
        splitters_[at]->addWidget(halves[at].first);
        splitters_[at]->addWidget(halves[at].second);
        splitters_[at]->setHandleWidth(5);
        splitters_[at]->setStretchFactor(at == 0 ? 1 : 0, 1); // the pictures take any room that is gained
        splitters_[at]->setCollapsible(at == 0 ? 1 : 0, false);
    }
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins(6, 0, 6, 6);
    layout->addWidget(splitters_[2]);

    connect(prediction, &PredictionPanel::labelsWanted, this, [this] { importer_.chooseFiles(); });
    connect(&importer_, &Importer::experimentChosen, &file_, &DocumentFile::open);
    connect(&watcher_, &FileWatcher::failed, notices_, &NoticeBar::postProblem);
    connect(steps_, &StepsPanel::inputFileWanted, this,
            [this] { importer_.chooseFiles(receiverAt(steps_->mapTo(this, steps_->rect().center()))); });
    connect(compare_, &CompareArea::fileWanted, this, [this] {
        importer_.chooseFiles([this](const AssetPtr& asset) { compare_->compareWith(asset); });
    });
    addMenus(*this);

    resize(screen()->availableSize() * 0.9);
    if (!restoreGeometry(QSettings().value("geometry").toByteArray()) && width() < 1500)
        setWindowState(Qt::WindowMaximized);
    focusNextPart();
}

MainWindow::~MainWindow() {
    // The widgets refer to the workbench, which as a member would otherwise go first.
    for (QWidget* child : findChildren<QWidget*>()) child->blockSignals(true);
    bench_.document.history().blockSignals(true);
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    qDeleteAll(findChildren<QToolBar*>());
    delete menuBar();
    delete takeCentralWidget();
}

void MainWindow::addStages() {
    auto* overview = new OverviewArea(bench_);
    connect(overview, &OverviewArea::mapsWanted, this, [this] { surveying_->setChecked(false); });
    auto* maps = new StageArea(bench_);
    maps->addColumn(new OwnPane(lab_));
    for (QWidget* page : QList<QWidget*>{maps, compare_, overview, labArea_}) stage_->addWidget(page);
    const QList<QAction*> actions{comparing_, surveying_, timing_};
    for (QAction* action : actions) {
        action->setCheckable(true);
        connect(action, &QAction::toggled, this, [this, action, actions](bool checked) {
            if (!checked && stage_->currentIndex() != actions.indexOf(action) + 1) return;
            stage_->setCurrentIndex(checked ? static_cast<int>(actions.indexOf(action)) + 1 : 0);
            for (QAction* other : actions) other->setChecked(checked && other == action);
            makeRoom();
        });
    }
    connect(&lab_, &Lab::failed, notices_, &NoticeBar::postProblem);
    connect(&importer_, &Importer::labFileChosen, this, [this](const QString& path) {
        timing_->setChecked(true);
        labArea_->open(path);
    });
}

void MainWindow::makeRoom() {
    // The overview lists the steps and their times itself. Both it and the lab have use for the room.
    steps_->setHidden(surveying_->isChecked());
    tabs_->setHidden(surveying_->isChecked() || timing_->isChecked());
    splitters_[2]->widget(1)->setHidden(timing_->isChecked() && width() < 105 * em(this));
}

void MainWindow::runAgain() {
    timing_->isChecked() ? labArea_->page().run() : bench_.results.restart();
}

void MainWindow::addTabs() {
    tabs_->setAccessibleName(tr("Closer looks"));
    tabs_->addTab(new TimingsPanel(lab_), tr("Timings"));
    tabs_->addTab(new ExplainPanel(bench_), tr("Explain"));
    tabs_->addTab(new MatmulPanel(bench_), tr("As matmul"));
    tabs_->addTab(new HistogramPanel(bench_), tr("Histogram"));
    tabs_->addTab(new SpectrumPanel(bench_), tr("Spectrum"));
    tabs_->addTab(new ValuesPanel(bench_), tr("Values"));
    tabs_->addTab(new NotesEdit(bench_.document), tr("Notes"));
    tabs_->setCurrentIndex(QSettings().value("tab").toInt());
}

void MainWindow::showEvent(QShowEvent* event) {
    QMainWindow::showEvent(event);
    if (std::exchange(wasShown_, true)) return;
    const int steps = 21 * em(this) / 2;
    const int tabs = std::max(13 * em(this), height() / 4);
    const int inspector = 17 * em(this);
    const QList<int> sizes[] = {{steps, width() - steps - inspector},
                                {splitters_[1]->height() - tabs, tabs},
                                {width() - inspector, inspector}};
    for (size_t at = splitters_.size(); at-- > 0;) {
        if (!splitters_[at]->restoreState(QSettings().value(fill("splitter%1", at)).toByteArray()))
            splitters_[at]->setSizes(sizes[at]);
    }
}

void MainWindow::resizeEvent(QResizeEvent* event) {
    QMainWindow::resizeEvent(event);
    if (timing_->isChecked()) makeRoom();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (QWidget* focused = focusWidget()) focused->clearFocus(); // commits whatever is half typed
    if (!mayClose_ && !bench_.document.history().isClean()) {
        event->ignore();
        return file_.confirmLeaving([this] {
            mayClose_ = true;
            close();
        });
    }
    file_.discardAutosave();
    QSettings settings;
    settings.setValue("geometry", saveGeometry());
    settings.setValue("tab", tabs_->currentIndex());
    for (size_t at = 0; at < splitters_.size(); ++at)
        settings.setValue(fill("splitter%1", at), splitters_[at]->saveState());
}

void MainWindow::focusNextPart() {
    QList<QWidget*> parts{steps_, stage_, splitters_[2]->widget(1), tabs_};
    parts.removeIf([](const QWidget* part) { return part->isHidden(); });
    const auto current = std::ranges::find_if(
        parts, [](const QWidget* part) { return part->isAncestorOf(QApplication::focusWidget()); });
    QWidget* const next = parts[current == parts.end() ? 0 : (current - parts.begin() + 1) % parts.size()];
    for (QWidget* child : next->findChildren<QWidget*>()) {
        const bool isMain = child->inherits("QListView") ||
                            (next == stage_ && child->inherits("QTableView")) || child->inherits("QTabBar") ||
                            child->inherits("convscope::MapCanvas");
        if (isMain && child->isVisibleTo(this)) return child->setFocus(Qt::TabFocusReason);
    }
}

Importer::Receiver MainWindow::receiverAt(QPoint point) {
    QWidget* const target = childAt(point);
    if (const QPointer field = enclosing<TensorField>(target)) {
        return [field](const AssetPtr& asset) {
            if (field) field->take(asset);
        };
    }
    if (enclosing<CompareArea>(target) != nullptr)
        return [this](const AssetPtr& asset) { compare_->compareWith(asset); };
    if (enclosing<StepsPanel>(target) != nullptr) {
        return [this](const AssetPtr& asset) {
            bench_.document.apply(withInputAdded(bench_.document.experiment(), {asset}));
        };
    }
    return {};
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    // Always as a copy: a file manager deletes what it believes to have been moved.
    if (!Importer::accepts(*event->mimeData()) || !event->possibleActions().testFlag(Qt::CopyAction)) return;
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
    const QPoint point = event->position().toPoint();
    const bool opensModel =
        Importer::holdsModel(*event->mimeData()) && enclosing<TensorField>(childAt(point)) == nullptr;
    importer_.take(*event->mimeData(), opensModel ? Importer::Receiver() : receiverAt(point));
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

} // namespace convscope
