#pragma once

#include <QPlainTextEdit>

#include "engine/core/text.h"
#include "ui/model/document.h"

namespace convscope {

/// A text of the experiment, such as its notes. What is typed in one visit is undone as one step.
class NotesEdit : public QPlainTextEdit {
    Q_OBJECT

public:
    NotesEdit(Document& document, QString Experiment::*text, const QString& name) : document_(document) {
        setAccessibleName(name);
        setPlaceholderText(tr("This is saved with the experiment"));
        setTabChangesFocus(true);
        setAcceptDrops(false);
        setFrameShape(QFrame::NoFrame);
        connect(this, &QPlainTextEdit::textChanged, this, [this, text, name] {
            Experiment experiment = document_.experiment();
            experiment.*text = toPlainText();
            document_.apply({fill(tr("Edit the %1"), name.toLower()), experiment});
        });
        connect(&document, &Document::changed, this, [this, text] {
            const QSignalBlocker quiet(this);
            if (toPlainText() != document_.experiment().*text) setPlainText(document_.experiment().*text);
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
