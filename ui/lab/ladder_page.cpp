#include "ui/lab/ladder_page.h"

#include <QHeaderView>

#include "ui/lab/charts.h"
#include "ui/view/theme.h"

namespace convscope {

using namespace lab;

LadderPage::LadderPage(Lab& lab) : LabPage(lab, tr("Run the ladder"), tr("Ladder chart")) {
    controls_->addWidget(mutedLabel(tr("Baseline")));
    controls_->addWidget(baseline_);
    addStudyChoice(false);
    table_->setAccessibleName(tr("Ladder table"));
    table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->setTabKeyNavigation(false);
    table_->setShowGrid(false);
    table_->setWordWrap(false);
    table_->verticalHeader()->hide();
    table_->verticalHeader()->setMinimumSectionSize(1);
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->horizontalHeader()->setHighlightSections(false);

    auto* code = new QWidget;
    auto* column = new QVBoxLayout(code);
    column->setContentsMargins({});
    column->setSpacing(1);
    QHBoxLayout* header = row({rungTitle_, method_, file_}, 8);
    header->setStretch(1, 1);
    column->addLayout(header);
    column->addWidget(idea_);
    column->addWidget(source_, 1);
    auto* lower = new QSplitter;
    for (QWidget* part : {static_cast<QWidget*>(plot_), code}) lower->addWidget(part);
    for (QWidget* part : {static_cast<QWidget*>(table_), static_cast<QWidget*>(lower)})
        halves_->addWidget(part);
    for (QSplitter* splitter : {lower, halves_})
        splitter->setStyleSheet("QSplitter::handle { background: transparent; }");
    lower->setSizes({4200, 4800});
    halves_->setStretchFactor(1, 1);
    body_->addWidget(halves_, 1);

    connect(baseline_, &QComboBox::activated, this, [this] {
        lab_.choose([&](Lab::Choices& choices) { choices.reading.baseline = baseline_->currentText(); });
    });
    connect(table_, &QTableWidget::currentCellChanged, this, [this](int index) {
        if (index < 0) return;
        selected_ = rows().timings[index].rung;
        showRung();
    });
    connect(halves_, &QSplitter::splitterMoved, this, [this] { splitByUser_ = true; });
    connect(file_, &QComboBox::activated, this, &LadderPage::showFile);
    refresher_->follow(lab.runner(), &SoloRunner::changed);
}

void LadderPage::resizeEvent(QResizeEvent* /*event*/) {
    refresher_->request();
}

Kind LadderPage::kind() const {
    return study() != nullptr ? study()->kind : lab_.work().kind();
}

Ladder LadderPage::rows() const {
    const Study* shown = study();
    Ladder ladder = shown != nullptr && !shown->ladders.empty() ? shown->ladders[0] : Ladder();
    if (!lab_.showsThisPc() || (shown != nullptr && shown->complete)) return ladder;
    for (const QString& rung : rungsFor(kind(), lab_.bench().backends.isAvailable("cudnn"))) {
        if (rung != ownRung && std::ranges::count(ladder.timings, rung, &Timing::rung) == 0)
            ladder.timings.push_back({rung, backendInfo(backendOf(rung)).onGpu});
    }
    return ladder;
}

void LadderPage::refresh() {
    const Ladder ladder = rows();
    const Reading& reading = lab_.choices().reading;
    QStringList baselines;
    for (const Timing& timing : ladder.timings) {
        if (timing.isTimed()) baselines << timing.rung;
    }
    if (baselines.isEmpty()) baselines << reading.baseline;
    refill(baseline_, baselines, std::max(static_cast<int>(baselines.indexOf(reading.baseline)), 0));
    Chart chart = ladderChart(ladder, reading);
    chart.placeholder = lab_.showsThisPc() ? tr("Run the ladder to check and time every rung.")
                                           : tr("This recording has no ladder.");
    plot_->setChart(std::move(chart));
    plot_->setMinimumHeight(10 * em(this));
    fillTable(ladder);
    showRung();
}

void LadderPage::fillTable(const Ladder& ladder) {
    const Reading& reading = lab_.choices().reading;
    std::vector<Heading> headings = ladderHeadings(ladder, reading);
    const auto ideaColumn = static_cast<int>(headings.size());
    headings.push_back({tr("What it changes"), {}});
    const auto alignment = [&](int column) {
        return (column < 2 || column == ideaColumn ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter;
    };
    const QSignalBlocker quiet(table_);
    table_->clearSpans();
    table_->setColumnCount(ideaColumn + 1);
    table_->setRowCount(static_cast<int>(ladder.timings.size()));
    table_->verticalHeader()->setDefaultSectionSize(6 * em(this) / 5);
    std::vector<int> widths;
    for (const Heading& heading : headings) {
        auto* item = new QTableWidgetItem(heading.title);
        item->setToolTip(tipText(heading.tip));
        item->setTextAlignment(alignment(static_cast<int>(widths.size())));
        table_->setHorizontalHeaderItem(static_cast<int>(widths.size()), item);
        widths.push_back(fontMetrics().horizontalAdvance(heading.title));
    }
    const Kind shownKind = kind();
    for (int index = 0; index < std::ssize(ladder.timings); ++index) {
        const Timing& timing = ladder.timings[index];
        QStringList cells = ladderCells(ladder, timing, reading);
        const QString idea = ideaOf(timing.rung, shownKind);
        const QString tip =
            timing.isTimed()
                ? fill(tr("%1\n%2\nThe median of %3 runs. %4 of %5 values were checked."), idea,
                       timing.method, timing.compute.count, timing.verdict.checked, timing.verdict.total)
                : idea + u'\n' + cells[1];
        if (timing.rung.contains(u':'))
            cells[0] = "   " + cells[0].section(u':', 1); // under the row of cudnn
        cells.resize(ideaColumn);
        cells << idea;
        for (int column = 0; column <= ideaColumn; ++column) {
            auto* item = new QTableWidgetItem(cells[column]);
            item->setToolTip(tipText(tip));
            item->setTextAlignment(alignment(column));
            if (column == ideaColumn || !timing.isTimed()) item->setForeground(theme().muted);
            if (column == 1 && (timing.isTimed() || !timing.verdict.passed()))
                item->setForeground(timing.isTimed() ? theme().good : theme().bad);
            if (column == 0 || timing.isTimed())
                widths[column] = std::max(widths[column], fontMetrics().horizontalAdvance(cells[column]));
            table_->setItem(index, column, item);
        }
        if (!timing.isTimed()) table_->setSpan(index, 1, 1, ideaColumn - 1);
        if (timing.rung == selected_) table_->selectRow(index);
    }
    for (int column = 0; column < ideaColumn; ++column)
        table_->setColumnWidth(column, widths[column] + 7 * em(this) / 8);
    table_->setColumnWidth(ideaColumn, 8 * em(this));
    // The chart and the source get whatever room the rows leave.
    const int wanted =
        std::min(table_->verticalHeader()->length() + 7 * em(this) / 4, 2 * halves_->height() / 3);
    if (!splitByUser_) halves_->setSizes({wanted, halves_->height() - wanted});
}

void LadderPage::showRung() {
    const Ladder ladder = rows();
    auto timing = std::ranges::find(ladder.timings, selected_, &Timing::rung);
    if (timing == ladder.timings.end()) timing = ladder.timings.begin();
    const Timing rung = timing != ladder.timings.end() ? *timing : Timing();
    rungTitle_->setText(rung.title());
    idea_->setText(ideaOf(rung.rung, kind()));
    method_->setText(rung.method);
    method_->setToolTip(tipText(method_->text()));

    const std::vector<SourceFile> files = sourcesOf(rung, kind());
    if (files == files_ && !files.empty()) return;
    files_ = files;
    QStringList paths;
    for (const SourceFile& file : files_) paths << file.path;
    refill(file_, paths, 0);
    file_->setVisible(!files_.empty());
    showFile();
}

void LadderPage::showFile() {
    if (files_.empty()) {
        const QString code = rungTitle_->text() == ownRung ? lab_.codeInLadder() : QString();
        return source_->setCode(code.isEmpty() ? tr("// Its source is not part of the recording.") : code);
    }
    const SourceFile& file = files_[file_->currentIndex()];
    source_->setCode(file.text());
    source_->reveal(file.landmark);
}

} // namespace convscope
