#pragma once

#include <QPlainTextEdit>

#include "ui/model/document.h"

namespace convscope {

/// The experiment's notes. What is typed in one visit is undone as one step.
class NotesEdit : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit NotesEdit(Document& document) : document_(document) {
        setAccessibleName(tr("Notes"));
        setPlaceholderText(tr("Notes, which are saved with the experiment"));
        setTabChangesFocus(true);
        setAcceptDrops(false);
        setFrameShape(QFrame::NoFrame);
        connect(this, &QPlainTextEdit::textChanged, this, [this] {
            Experiment experiment = document_.experiment();
            experiment.notes = toPlainText();
            document_.apply({tr("Edit the notes"), experiment});
        });
        connect(&document, &Document::changed, this, [this] {
            const QSignalBlocker quiet(this);
            if (toPlainText() != document_.experiment().notes) setPlainText(document_.experiment().notes);
        });
    }

protected:
    void focusInEvent(QFocusEvent* event) override {
        document_.beginGesture();
        QPlainTextEdit::focusInEvent(event);
    }
    void focusOutEvent(QFocusEvent* event) override {
        document_.endGesture();
        QPlainTextEdit::focusOutEvent(event);
    }

private:
    Document& document_;
};

} // namespace convscope
