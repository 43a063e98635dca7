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

} // namespace

void applySavedTheme() {
    applyTheme(QSettings().value("dark", true).toBool(), QSettings().value("largeText").toBool());
}

MainWindow::MainWindow()
    : exporter_(bench_, *notices_, this, [this] { return QList<QWidget*>{stage_->currentWidget()}; }),
      steps_(new StepsPanel(bench_.document)),
      compare_(new CompareArea(bench_)) {
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    stage_->addWidget(new StageArea(bench_));
    stage_->addWidget(compare_);
    addTabs();
    // Notices take their room from the maps, so that no control moves from under the mouse.
    auto* middle = new QWidget;
    auto* column = new QVBoxLayout(middle);
    column->setContentsMargins({});
    column->setSpacing(5);
    column->addWidget(notices_);
    column->addWidget(stage_, 1);

    const FormContext context{
        bench_.document, [this](const Importer::Receiver& receiver) { importer_.chooseFiles(receiver); }};
    const std::pair<QWidget*, QWidget*> halves[] = {
        {steps_, middle}, {splitters_[0], tabs_}, {splitters_[1], new Inspector(bench_, context)}};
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

    comparing_->setCheckable(true);
    connect(comparing_, &QAction::toggled, this,
            [this](bool checked) { stage_->setCurrentIndex(checked ? 1 : 0); });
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

void MainWindow::addTabs() {
    tabs_->setAccessibleName(tr("Closer looks"));
    tabs_->addTab(new TimingsPanel(bench_), tr("Timings"));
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
    const QList<QWidget*> parts{steps_, stage_, splitters_[2]->widget(1), tabs_};
    const auto current = std::ranges::find_if(
        parts, [](const QWidget* part) { return part->isAncestorOf(QApplication::focusWidget()); });
    QWidget* const next = parts[current == parts.end() ? 0 : (current - parts.begin() + 1) % parts.size()];
    for (QWidget* child : next->findChildren<QWidget*>()) {
        const bool isMain = child->inherits("QListView") || child->inherits("QTabBar") ||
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
    importer_.take(*event->mimeData(), receiverAt(event->position().toPoint()));
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

} // namespace convscope
