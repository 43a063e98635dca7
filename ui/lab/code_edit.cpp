#include "ui/lab/code_edit.h"

#include <QApplication>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QSyntaxHighlighter>

#include "ui/view/theme.h"

namespace convscope {
namespace {

constexpr int indentWidth = 4;

class Highlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override {
        static const QRegularExpression token(
            R"re((//.*|/\*.*?(?:\*/|$))|("(?:\\.|[^"\\])*"|\b\d[\w.']*)|)re"
            R"re((\b(?:__\w+|threadIdx|blockIdx|blockDim|gridDim|warpSize)\b|^\s*#\s*\w+)|)re"
            R"re(\b(auto|bool|break|case|char|class|const|constexpr|continue|default|dim3|do|double|else|extern|)re"
            R"re(false|float[24]?|for|if|inline|int|int64_t|long|namespace|nullptr|real|return|size_t|sizeof|static|)re"
            R"re(struct|switch|template|true|typename|unsigned|using|void|volatile|while)\b)re");
        const QColor colours[] = {theme().muted, theme().good,
                                  theme().dark ? theme().orange : QColor(0xa85400), theme().accent};
        constexpr int inComment = 1;
        qsizetype start = 0;
        setCurrentBlockState(0);
        if (previousBlockState() == inComment) {
            const qsizetype end = text.indexOf("*/");
            start = end < 0 ? text.size() : end + 2;
            setFormat(0, static_cast<int>(start), colours[0]);
            if (end < 0) setCurrentBlockState(inComment);
        }
        for (const QRegularExpressionMatch& match : token.globalMatch(text, start)) {
            setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                      colours[match.lastCapturedIndex() - 1]);
            if (match.captured().startsWith("/*") && !match.captured().endsWith("*/"))
                setCurrentBlockState(inComment);
        }
    }
};

} // namespace

CodeEdit::CodeEdit(const QString& name, bool readOnly) : highlighter_(new Highlighter(document())) {
    setAccessibleName(name);
    setReadOnly(readOnly);
    if (readOnly) setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setTabChangesFocus(readOnly);
    setLineWrapMode(NoWrap);
    setFrameShape(NoFrame);
    setAcceptDrops(false);
    gutter_->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, gutter_, [this] { gutter_->update(); });
    connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeEdit::placeGutter);
}

void CodeEdit::setCode(const QString& code) {
    if (toPlainText() == code) return;
    setExtraSelections({});
    setPlainText(code);
}

void CodeEdit::mark(const std::vector<lab::Diagnostic>& diagnostics) {
    QList<QTextEdit::ExtraSelection> marks;
    for (const lab::Diagnostic& diagnostic : diagnostics) {
        const QTextBlock block = document()->findBlockByNumber(diagnostic.line - 1);
        if (!block.isValid()) continue;
        QColor colour = diagnostic.isError ? theme().bad : theme().orange;
        colour.setAlpha(60);
        QTextEdit::ExtraSelection& line =
            marks.emplaceBack(QTextEdit::ExtraSelection{QTextCursor(block), {}});
        line.format.setBackground(colour);
        line.format.setProperty(QTextFormat::FullWidthSelection, true);
    }
    setExtraSelections(marks);
}

void CodeEdit::goToLine(int line) {
    QTextCursor cursor(document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1));
    const QString text = cursor.block().text();
    cursor.movePosition(QTextCursor::Right, QTextCursor::MoveAnchor,
                        static_cast<int>(text.indexOf(text.trimmed())));
    setTextCursor(cursor);
    centerCursor();
}

void CodeEdit::reveal(const QString& text) {
    const QTextCursor found = document()->find(text, 0, QTextDocument::FindCaseSensitively);
    verticalScrollBar()->setValue(found.isNull() ? 0 : found.blockNumber() - 1);
}

void CodeEdit::restyle() {
    QFont fixed;
    fixed.setFamilies({"Cascadia Mono", "Consolas", "DejaVu Sans Mono", "Liberation Mono", "monospace"});
    fixed.setStyleHint(QFont::Monospace);
    fixed.setPixelSize(QFontInfo(QApplication::font()).pixelSize() - 1);
    // On the document, since the application's style sheet would undo a widget's font.
    document()->setDefaultFont(fixed);
    setTabStopDistance(indentWidth * QFontMetricsF(fixed).horizontalAdvance(u' '));
    const QSignalBlocker notAnEdit(this);
    highlighter_->rehighlight();
    placeGutter();
}

void CodeEdit::placeGutter() {
    const int width = QFontMetrics(document()->defaultFont())
                          .horizontalAdvance(QString::number(std::max(blockCount(), 10))) +
                      14;
    setViewportMargins(width, 0, 0, 0);
    gutter_->setGeometry(0, 0, width, height());
}

void CodeEdit::paintGutter() {
    QPainter painter(gutter_);
    painter.fillRect(gutter_->rect(), theme().field);
    painter.setFont(document()->defaultFont());
    painter.setPen(theme().grey);
    painter.setClipRect(0, 0, gutter_->width(), viewport()->height());
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF line = blockBoundingGeometry(block).translated(contentOffset());
        if (line.top() > gutter_->height()) break;
        painter.drawText(QRectF(0, line.top(), gutter_->width() - 6, line.height()), Qt::AlignRight,
                         QString::number(block.blockNumber() + 1));
    }
}

bool CodeEdit::event(QEvent* event) {
    const bool handled = QPlainTextEdit::event(event);
    const QEvent::Type type = event->type();
    if (type == QEvent::Resize) placeGutter();
    if (type == QEvent::Show || (isVisible() && (type == QEvent::StyleChange || type == QEvent::FontChange)))
        restyle();
    if (type == QEvent::FocusIn || type == QEvent::FocusOut) emit focusChanged(type == QEvent::FocusIn);
    return handled;
}

bool CodeEdit::eventFilter(QObject* watched, QEvent* event) {
    if (watched != gutter_ || event->type() != QEvent::Paint)
        return QPlainTextEdit::eventFilter(watched, event);
    paintGutter();
    return true;
}

void CodeEdit::indent(bool outwards) {
    QTextCursor cursor = textCursor();
    if (!outwards && !cursor.hasSelection())
        return cursor.insertText(QString(indentWidth - cursor.positionInBlock() % indentWidth, u' '));
    const int last =
        document()->findBlock(std::max(cursor.selectionEnd() - 1, cursor.selectionStart())).blockNumber();
    cursor.beginEditBlock();
    for (QTextBlock block = document()->findBlock(cursor.selectionStart());
         block.isValid() && block.blockNumber() <= last; block = block.next()) {
        QTextCursor start(block);
        if (!outwards) start.insertText(QString(indentWidth, u' '));
        for (int removed = 0; outwards && removed < indentWidth && block.text().startsWith(u' '); ++removed)
            start.deleteChar();
    }
    cursor.endEditBlock();
}

void CodeEdit::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (isReadOnly()) return QPlainTextEdit::keyPressEvent(event);
    if (key == Qt::Key_Tab || key == Qt::Key_Backtab) return indent(key == Qt::Key_Backtab);
    if (key != Qt::Key_Return && key != Qt::Key_Enter) return QPlainTextEdit::keyPressEvent(event);
    const QString before = textCursor().block().text().left(textCursor().positionInBlock());
    static const QRegularExpression margin("^\\s*");
    insertPlainText(u'\n' + margin.match(before).captured() +
                    QString(before.endsWith(u'{') ? indentWidth : 0, u' '));
    ensureCursorVisible();
}

} // namespace convscope
