#pragma once

#include <QPlainTextEdit>

#include "engine/lab/kernel_source.h"

class QSyntaxHighlighter;

namespace convscope {

/// C++ and CUDA source, coloured, with line numbers and the compiler's marks.
class CodeEdit : public QPlainTextEdit {
    Q_OBJECT

public:
    CodeEdit(const QString& name, bool readOnly);

    /// Does nothing if it already holds that text, so the cursor stays where it is.
    void setCode(const QString& code);
    /// The marks move with their lines as the text is edited.
    void mark(const std::vector<lab::Diagnostic>& diagnostics);
    /// Counted from 1.
    void goToLine(int line);
    /// Scrolls the first line that holds `text` to near the top.
    void reveal(const QString& text);

signals:
    void focusChanged(bool hasFocus);

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void restyle();
    void placeGutter();
    void paintGutter();
    void indent(bool outwards);

    QWidget* gutter_ = new QWidget(this);
    QSyntaxHighlighter* highlighter_;
};

} // namespace convscope
