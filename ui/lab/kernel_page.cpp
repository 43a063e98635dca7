#include "ui/lab/kernel_page.h"

#include <QShortcut>
#include <QSplitter>

#include "engine/io/files.h"
#include "ui/lab/charts.h"
#include "ui/lab/own_pane.h"
#include "ui/panels/looks.h"
#include "ui/view/theme.h"
#include "ui/window/file_dialogs.h"

namespace convscope {

using namespace lab;

KernelPage::KernelPage(Lab& lab, Exporter& exporter)
    : LabPage(lab, tr("Compile and run"), tr("Your kernel's chart")), exporter_(exporter) {
    button_->setToolTip(tr("Compile the code, and run it in a process of its own (Ctrl+Enter)"));
    new QShortcut(QKeySequence(tr("Ctrl+Return")), this, this, &KernelPage::run);
    limit_->setAccessibleName(tr("Time limit"));
    limit_->setToolTip(tr("Your kernel is stopped if one run takes longer"));
    limit_->setRange(1, 120);
    limit_->setSuffix(" s");
    limit_->setValue(qRound(lab.kernelLimit));
    auto* code = new QPushButton(tr("Code") + "   ");
    code->setAccessibleName(tr("Code"));
    code->setMenu(freshMenu(code, [this](QMenu& menu) { fillCodeMenu(menu); }));
    controls_->addLayout(row({code, mutedLabel(tr("Time limit")), limit_}, 8));
    controls_->addWidget(hint_, 1);
    hint_->setObjectName("hint");
    hint_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    files_->addTab(editor_, "yours.cu");
    files_->addTab(given_, "given.h");
    messages_->setAccessibleName(tr("Messages"));
    messages_->setWordWrap(true);
    messages_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    messages_->hide();
    verdict_->setObjectName("verdict");
    verdict_->setWordWrap(true);
    verdict_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* left = new QSplitter(Qt::Vertical);
    left->addWidget(files_);
    left->addWidget(messages_);
    left->setSizes({8000, 2000});
    auto* right = new QWidget;
    auto* column = new QVBoxLayout(right);
    column->setContentsMargins(4, 2, 0, 0);
    column->setSpacing(2);
    QHBoxLayout* outcome = row({verdict_, worst_});
    outcome->setStretch(0, 1);
    column->addLayout(outcome);
    column->addLayout(row({maps_, errors_}, 0), 5);
    column->addWidget(plot_, 3);
    auto* both = new QSplitter;
    both->addWidget(left);
    both->addWidget(right);
    both->setSizes({5600, 4400});
    both->setStyleSheet("QSplitter::handle { background: transparent; }");
    body_->addWidget(both, 1);

    Document& document = lab.bench().document;
    connect(limit_, &QSpinBox::valueChanged, this, [this](int seconds) { lab_.kernelLimit = seconds; });
    connect(editor_, &QPlainTextEdit::textChanged, this,
            [this] { lab_.setCode(kind_, editor_->toPlainText()); });
    connect(editor_, &CodeEdit::focusChanged, this,
            [&document](bool focused) { focused ? document.beginGesture() : document.endGesture(); });
    const auto goTo = [this](const QListWidgetItem* item) {
        const int line = item->data(Qt::UserRole).toInt();
        if (line == 0) return;
        files_->setCurrentWidget(editor_);
        editor_->goToLine(line);
        editor_->setFocus();
    };
    connect(messages_, &QListWidget::itemClicked, this, goTo);
    connect(messages_, &QListWidget::itemActivated, this, goTo);
    connect(worst_, &QPushButton::clicked, this,
            [this] { view_.reveal(Spot::at(own()->worstIndex, view_.shape())); });
    refresher_->follow(lab, &Lab::ownChanged);
    refresher_->follow(lab.bench().view, &ViewState::restyled);
}

void KernelPage::fillCodeMenu(QMenu& menu) {
    const QString filter = tr("CUDA source") + " (*.cu)";
    menu.addAction(tr("&Open…"), this, [this, filter] {
        chooseSources(window(), tr("Open a kernel"), filter,
                      [this](const QStringList& paths) { load(paths[0]); });
    });
    menu.addAction(tr("&Save a copy…"), this, [this, filter] {
        chooseTarget(window(), tr("Save the kernel"), nameOf(kind_), {filter}, [this](const QString& path) {
            exporter_.inBackground(path, [path, bytes = lab_.code(kind_).toUtf8()] {
                writeAtomically(path, [&](QIODevice& file) { writeAll(file, bytes); });
                return QString();
            });
        });
    });
    menu.addAction(tr("&Back to the starter"), this, [this] { lab_.setCode(kind_, starterCode(kind_)); })
        ->setToolTip(tr("Undo brings your code back"));
}

void KernelPage::runAgain() {
    const Kind kind = lab_.work().kind();
    if (lab_.code(kind) == lab_.lastRunCode(kind) || lab_.code(kind) == starterCode(kind)) return run();
    emit lab_.failed(tr("This code has not run yet. To run it, press Compile and run."));
}

void KernelPage::load(const QString& path) {
    lab_.bench().files.request(
        this, {}, Worker::Urgency::Now, [path](Progress&) { return readKernelFile(path); },
        [this](const QString& code) {
            lab_.bench().document.endGesture(); // so that Undo brings back what it replaces
            lab_.setCode(lab_.work().kind(), code);
        },
        [this](const QString& failure) { emit lab_.failed(failure); });
}

const Lab::Own* KernelPage::own() const {
    return lab_.own() && lab_.own()->work.key == lab_.work().key ? &*lab_.own() : nullptr;
}

void KernelPage::refresh() {
    const Workload work = lab_.work();
    kind_ = work.kind();
    const QString code = lab_.code(kind_);
    {
        const QSignalBlocker notAnEdit(editor_);
        // A file can hold far more than the editor could colour without stalling.
        const bool tooLong = code.size() > longestKernel;
        editor_->setReadOnly(tooLong);
        editor_->setCode(
            tooLong ? fill(tr("// This code is longer than the limit of %1."), bytesText(longestKernel))
                    : code);
    }
    given_->setCode(givenHeader(work, lab_.choices().tile));
    hint_->setText(code == lab_.lastRunCode(kind_) && own() != nullptr && own()->outcome.timing.isTimed()
                       ? tr("Ladders and sweeps now include this code, as “yours”.")
                       : tr("This code runs only when you ask."));
    Ladder ladder = study() != nullptr && !study()->ladders.empty() ? study()->ladders[0] : Ladder();
    std::erase_if(ladder.timings,
                  [](const Timing& timing) { return !timing.onGpu || timing.rung.contains(u':'); });
    Chart chart = ladderChart(ladder, lab_.choices().reading);
    if (own() == nullptr)
        chart.placeholder = tr("Its maps, its error and its place on the ladder will show here.");
    plot_->setChart(std::move(chart));
    showOutcome();
    showMaps();
}

void KernelPage::showOutcome() {
    const Lab::Own* const run = own();
    const KernelOutcome outcome = run != nullptr ? run->outcome : KernelOutcome();
    const Timing& timing = outcome.timing;
    QString text = run == nullptr ? tr("Edit the kernel, then compile and run it. It is checked against the "
                                       "reference before it is timed.")
                                  : untimedText(timing);
    if (timing.isTimed()) {
        text = fill("%1   %2, %3 GFLOP/s, %4 GB/s\n%5", tickText(timing.verdict),
                    durationText(timing.compute.median),
                    threeDigits(flopCount(run->work.problem) / timing.compute.median / 1e9),
                    threeDigits(run->work.leastBytes() / timing.compute.median / 1e9), timing.method);
    }
    const bool edited = run != nullptr && run->code != lab_.code(kind_);
    verdict_->setText(edited ? tr("Before your last edit: ") + text : text);
    const QColor colour = run == nullptr || edited || outcome.lacksGpu ? theme().muted
                          : timing.isTimed()                           ? theme().text
                                                                       : theme().bad;
    if (const QString style = "color: " + colour.name(); verdict_->styleSheet() != style)
        verdict_->setStyleSheet(style);

    const int number = run != nullptr ? run->number : -1;
    if (std::exchange(shownRun_, number) == number) return;
    messages_->clear();
    for (const Diagnostic& each : outcome.diagnostics) {
        const QString where = each.line > 0 ? fill(tr("Line %1: "), each.line) : QString();
        auto* item =
            new QListWidgetItem(where + (each.isError ? QString() : tr("warning: ")) + each.text, messages_);
        item->setData(Qt::UserRole, each.line);
        if (each.isError) item->setForeground(theme().bad);
    }
    if (!outcome.printed.isEmpty()) messages_->addItem(tr("It printed:\n") + outcome.printed);
    messages_->setVisible(messages_->count() > 0);
    editor_->mark(edited ? std::vector<Diagnostic>() : outcome.diagnostics);
    const auto first = std::ranges::find_if(outcome.diagnostics, &Diagnostic::isError);
    if (!edited && first != outcome.diagnostics.end() && first->line > 0) editor_->goToLine(first->line);
}

void KernelPage::showMaps() {
    const Lab::Own* const run = own();
    const bool hasMaps = run != nullptr && run->maps;
    worst_->setVisible(hasMaps && !run->outcome.timing.verdict.passed());
    for (Pane* pane : {maps_, errors_}) pane->setVisible(hasMaps);
    if (hasMaps) view_.setShape(run->maps->shape);
    Style style = lab_.bench().view.style();
    style.sortByResponse = false;
    maps_->setLook(hasMaps ? Look{run->maps, run->reference, style} : Look());
    errors_->setLook(hasMaps ? errorLook(lab_) : Look());
    maps_->subtitle().setText(hasMaps ? toText(run->work.shape) : QString());
    errors_->subtitle().setText(hasMaps ? tr("Yours − the reference in f64") : QString());
}

} // namespace convscope
