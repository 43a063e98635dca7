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
#include "ui/lessons/lesson_panel.h"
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

/// As lessons and saved files call the closer looks, in any language.
QStringList tabNames() {
    return {"timings", "explain", "matmul", "histogram", "spectrum", "values", "notes"};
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
      labArea_(new LabArea(lab_, exporter_)),
      lesson_(new LessonPanel(bench_)) {
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    addStages();
    addTabs();
    auto* prediction = new PredictionPanel(bench_);
    // Notices take their room from the maps, so that no control moves from under the mouse.
    QWidget* const middle = stacked(notices_, stage_, 1);

    const FormContext context{
        bench_.document, [this](const Importer::Receiver& receiver) { importer_.chooseFiles(receiver); }};
    inspector_ = new Inspector(bench_, context);
    const std::pair<QWidget*, QWidget*> halves[] = {
        {steps_, middle}, {splitters_[0], tabs_}, {splitters_[1], stacked(inspector_, prediction, 0)}};
    for (size_t at = 0; at < splitters_.size(); ++at) {
        splitters_[at]->addWidget(halves[at].first);
        splitters_[at]->addWidget(halves[at].second);
        splitters_[at]->setHandleWidth(5);
        splitters_[at]->setStretchFactor(at == 0 ? 1 : 0, 1); // the pictures take any room that is gained
        splitters_[at]->setCollapsible(at == 0 ? 1 : 0, false);
    }
    setCentralWidget(new QWidget);
    auto* layout = new QHBoxLayout(centralWidget());
    layout->setSpacing(5);
    layout->setContentsMargins(6, 0, 6, 6);
    layout->addWidget(lesson_);
    layout->addWidget(splitters_[2], 1);

    connect(prediction, &PredictionPanel::labelsWanted, this, [this] { importer_.chooseFiles(); });
    connect(&importer_, &Importer::experimentChosen, &file_, &DocumentFile::open);
    connect(&importer_, &Importer::resultChosen, this,
            [this](const AssetPtr& result) { takeOnStep(bench_.document.selected(), result); });
    connect(&watcher_, &FileWatcher::failed, notices_, &NoticeBar::postProblem);
    connect(steps_, &StepsPanel::inputFileWanted, this,
            [this] { importer_.chooseFiles(std::bind_front(&MainWindow::addInput, this)); });
    connect(&bench_.view, &ViewState::partWanted, this, &MainWindow::showPart);
    const auto tellOfGpu = [this](const QString& reason) {
        // A lost GPU fails a run, and is then found to be unavailable.
        if (notices_->message().startsWith(reason)) return;
        notices_->postProblem(fill(tr("%1 The experiment goes on with the CPU."), reason));
    };
    connect(&bench_.backends, &Backends::faulted, this, tellOfGpu);
    connect(&bench_.results, &Results::gpuFailed, this, [this, tellOfGpu](const QString& reason) {
        tellOfGpu(reason);
        if (const QStringList shown = bench_.backends.shown(); !shown.contains("cpu"))
            bench_.backends.suggest(QStringList("cpu") + shown);
    });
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
    stage_->setMinimumWidth(
        300); // or the widest page, even while hidden, pushes the window off a small screen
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
    timing_->isChecked() ? labArea_->page().runAgain() : bench_.results.restart();
}

void MainWindow::addTabs() {
    tabs_->setAccessibleName(tr("Closer looks"));
    tabs_->addTab(new TimingsPanel(lab_), tr("Timings"));
    const auto addLook = [this](QWidget* panel, const QString& name) {
        auto* pages = new QStackedWidget;
        QLabel* nothing = mutedLabel(tr("This step has not been computed. F5 tries again."));
        nothing->setAlignment(Qt::AlignCenter);
        pages->addWidget(panel);
        pages->addWidget(nothing);
        connect(&bench_.results, &Results::leadingChanged, pages,
                [this, pages] { pages->setCurrentIndex(bench_.results.leading() ? 0 : 1); });
        tabs_->addTab(pages, name);
    };
    addLook(new ExplainPanel(bench_), tr("Explain"));
    addLook(new MatmulPanel(bench_), tr("As matmul"));
    addLook(new HistogramPanel(bench_), tr("Histogram"));
    addLook(new SpectrumPanel(bench_), tr("Spectrum"));
    addLook(new ValuesPanel(bench_), tr("Values"));
    tabs_->addTab(new NotesEdit(bench_.document, &Experiment::notes, tr("Notes")), tr("Notes"));
    tabs_->setCurrentIndex(QSettings().value("tab").toInt());
    const auto remember = [this] { bench_.view.tab = tabNames().value(tabs_->currentIndex()); };
    connect(tabs_, &QTabWidget::currentChanged, this, remember);
    remember();
}

void MainWindow::showPart(const QString& name) {
    const qsizetype labPage = QStringList{"ladder", "sweep", "roofline", "kernel"}.indexOf(name);
    timing_->setChecked(labPage >= 0);
    surveying_->setChecked(name == "overview");
    comparing_->setChecked(name == "compare");
    if (labPage >= 0) labArea_->showPage(static_cast<int>(labPage));
    if (tabNames().contains(name)) tabs_->setCurrentIndex(static_cast<int>(tabNames().indexOf(name)));
    if (name == "settings" || name == "filters") inspector_->setCurrentIndex(name == "filters" ? 1 : 0);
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
    lesson_->setFixedWidth(std::clamp(width() / 5, 14 * em(this), 30 * em(this)));
    if (timing_->isChecked()) makeRoom();
}

bool MainWindow::isWriting() {
    return bench_.results.engine().worksFor(&exporter_) || bench_.files.worksFor(&exporter_) ||
           bench_.files.worksFor(&file_);
}

void MainWindow::closeOnceWritten() {
    QTimer::singleShot(20, this, [this] {
        if (notices_->showsProblem()) waitsToClose_ = false;
        if (waitsToClose_) isWriting() ? closeOnceWritten() : void(close());
    });
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (QWidget* focused = focusWidget()) focused->clearFocus(); // commits whatever is half typed
    if (!mayClose_ && isWriting() && !std::exchange(waitsToClose_, true)) {
        event->ignore();
        notices_->post(NoticeBar::Kind::News,
                       tr("ConvScope will close once the file is written. Close it again to give that up."));
        return closeOnceWritten();
    }
    waitsToClose_ = false;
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
    QList<QWidget*> parts{steps_, stage_, splitters_[2]->widget(1), tabs_, lesson_};
    parts.removeIf([](const QWidget* part) { return part->isHidden(); });
    const auto current = std::ranges::find_if(
        parts, [](const QWidget* part) { return part->isAncestorOf(QApplication::focusWidget()); });
    QWidget* const next = parts[current == parts.end() ? 0 : (current - parts.begin() + 1) % parts.size()];
    for (QWidget* child : next->findChildren<QWidget*>()) {
        const bool isMain = child->inherits("QListView") ||
                            (next == stage_ && child->inherits("QTableView")) || child->inherits("QTabBar") ||
                            child->inherits("QTextBrowser") || child->inherits("convscope::MapCanvas");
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
    if (enclosing<StepsPanel>(target) != nullptr)
        return std::bind_front(&MainWindow::takeOnStep, this, steps_->stepAt(mapToGlobal(point)));
    return {};
}

void MainWindow::addInput(const AssetPtr& asset) {
    bench_.document.apply(withInputAdded(bench_.document.experiment(), {asset}));
}

void MainWindow::checkResult(const AssetPtr& result) {
    comparing_->setChecked(true);
    compare_->checkSelectedStep(result);
}

/// A tensor on a step's row is most likely the user's own result for it, and a picture another input.
void MainWindow::takeOnStep(int step, const AssetPtr& asset) {
    const Document& document = bench_.document;
    if (step < 0 || step >= document.stepCount() || document.experiment().steps[step].isInput())
        return addInput(asset);
    const auto check = [this, step, asset] {
        bench_.document.select(step);
        checkResult(asset);
    };
    if (asset->isPicture()) {
        addInput(asset);
        if (document.selectedStep().sources != std::vector{Value(asset)}) return;
        return notices_->post(
            NoticeBar::Kind::News, fill(tr("%1 is another input."), asset->name),
            {{fill(tr("Check it as my result for step %1"), step + 1), [this, check, plan = document.plan()] {
                  if (plan == bench_.document.plan()) bench_.document.history().undo();
                  check();
              }}});
    }
    check();
    notices_->post(NoticeBar::Kind::News, fill(tr("%1 is checked against step %2."), asset->name, step + 1),
                   {{tr("Add it as an input instead"), [this, asset] {
                         comparing_->setChecked(false);
                         addInput(asset);
                     }}});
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
