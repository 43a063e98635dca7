#pragma once

#include <QTextBrowser>

#include "ui/editors/notes_edit.h"
#include "ui/model/workbench.h"
#include "ui/view/widgets.h"

namespace convscope {

/// The pages of the experiment's lesson, and their editor. Hidden while there is none.
class LessonPanel : public QFrame {
    Q_OBJECT

public:
    explicit LessonPanel(Workbench& bench);

    /// Opens the editor, on an outline if there is no lesson yet.
    void write();

private:
    void refresh();
    void turn(int pages);
    void follow(const QUrl& link);

    Workbench& bench_;
    QTextBrowser* page_ = new QTextBrowser;
    NotesEdit* editor_;
    QToolButton* writing_ = toolButton(tr("Write"), tr("Edit the lesson's text"));
    QPushButton* back_ = new QPushButton(tr("Back"));
    QPushButton* next_ = new QPushButton(tr("Next"));
    QLabel* place_ = mutedLabel();
    QLabel* help_ = mutedLabel();
    int current_ = 0;
    QString shown_;
};

} // namespace convscope
