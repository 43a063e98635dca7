#include "ui/lessons/lesson_panel.h"

#include "ui/lessons/lesson_text.h"

namespace convscope {

LessonPanel::LessonPanel(Workbench& bench)
    : bench_(bench), editor_(new NotesEdit(bench.document, &Experiment::lesson, tr("Lesson text"))) {
    page_->setAccessibleName(tr("Lesson page"));
    page_->setOpenLinks(false);
    page_->setFrameShape(QFrame::NoFrame);
    page_->viewport()->setAutoFillBackground(false);
    page_->setAcceptDrops(false);
    writing_->setCheckable(true);
    help_->setWordWrap(true);
    help_->setText(
        tr("Markdown. A line of --- starts a page. [Text](try:step=2&stride=2) changes a setting. Save hands "
           "out "
           "the lesson and its data as one file."));
    place_->setObjectName("lessonPlace");

    QVBoxLayout* layout = cardLayout(this);
    layout->addLayout(row({headingLabel(tr("Lesson")), nullptr, writing_}));
    layout->addWidget(page_, 1);
    layout->addWidget(editor_, 1);
    layout->addWidget(help_);
    layout->addLayout(row({back_, nullptr, place_, nullptr, next_}));

    connect(back_, &QPushButton::clicked, this, [this] { turn(-1); });
    connect(next_, &QPushButton::clicked, this, [this] { turn(1); });
    connect(page_, &QTextBrowser::anchorClicked, this, &LessonPanel::follow);
    connect(writing_, &QToolButton::toggled, this, &LessonPanel::refresh);
    // While it is being written, the page above shows the one that the caret is in.
    connect(editor_, &QPlainTextEdit::cursorPositionChanged, this, [this] {
        if (!editor_->hasFocus()) return;
        current_ =
            static_cast<int>(
                lessonPages(editor_->toPlainText().left(editor_->textCursor().position()) + u'.').size()) -
            1;
        refresh();
    });
    connect(&bench.document, &Document::changed, this, &LessonPanel::refresh);
    connect(&bench.document, &Document::replaced, this, [this] {
        current_ = 0;
        writing_->setChecked(false);
        refresh();
    });
    connect(&bench.view, &ViewState::restyled, this, [this, ink = palette().link()]() mutable {
        if (std::exchange(ink, palette().link()) != ink || page_->document()->defaultFont() != font())
            shown_.clear();
        refresh();
    });
    refresh();
}

void LessonPanel::write() {
    Experiment experiment = bench_.document.experiment();
    if (experiment.lesson.isEmpty()) {
        experiment.lesson =
            tr("# The title\n\nOne sentence on what it shows.\n\n- [Show the first step](try:step=1)\n"
               "- [Open Explain](try:show=explain)\n\n---\n\n## The second page\n");
    }
    bench_.document.apply({tr("Write a lesson"), experiment});
    writing_->setChecked(true);
    editor_->setFocus();
}

void LessonPanel::turn(int pages) {
    current_ += pages;
    // A button that is disabled passes the focus on, and the next key could then move a step.
    if (current_ == 0 || current_ + 1 == lessonPages(bench_.document.experiment().lesson).size())
        page_->setFocus();
    refresh();
}

void LessonPanel::refresh() {
    const QString& lesson = bench_.document.experiment().lesson;
    setHidden(lesson.isEmpty() && !writing_->isChecked());
    editor_->setVisible(writing_->isChecked());
    help_->setVisible(writing_->isChecked());
    const QStringList pages = lessonPages(lesson);
    current_ = std::clamp(current_, 0, static_cast<int>(pages.size()) - 1);
    back_->setEnabled(current_ > 0);
    next_->setEnabled(current_ + 1 < pages.size());
    place_->setText(fill(tr("%1 of %2"), current_ + 1, pages.size()));
    if (std::exchange(shown_, pages[current_]) == shown_) return;
    setLessonText(*page_->document(), shown_);
    page_->moveCursor(QTextCursor::Start);
}

void LessonPanel::follow(const QUrl& link) {
    Document& document = bench_.document;
    const auto failure = failureOf([&] {
        const Trial trial = Trial::of(link, document.experiment(), document.selected());
        if (!document.apply(trial.edit)) return;
        for (const QString& part : trial.shown) emit bench_.view.partWanted(part);
    });
    if (failure) emit document.refused(*failure, {});
}

} // namespace convscope
