#include "ui/window/manual.h"

#include <QAbstractTextDocumentLayout>
#include <QLineEdit>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>

#include "engine/io/files.h"
#include "ui/view/markdown.h"
#include "ui/view/theme.h"
#include "ui/view/widgets.h"

namespace convscope {
namespace {

constexpr int fileRole = Qt::UserRole;

QString textOf(const QString& file) {
    return QString::fromUtf8(io::openFile(":/docs/" + file)->readAll());
}

/// A heading as a link's end names it.
QString anchorOf(const QString& heading) {
    static const QRegularExpression dropped(R"([^\w -])");
    return heading.toLower().remove(dropped).replace(u' ', u'-');
}

} // namespace

Manual::Manual(QWidget* parent) : QDialog(parent) {
    setWindowTitle(tr("ConvScope manual"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(QSize(72 * em(this), 48 * em(this)).boundedTo(parent->size()));
    contents_->setAccessibleName(tr("Contents"));
    contents_->setFixedWidth(15 * em(this));
    contents_->setWordWrap(true);
    contents_->setSpacing(3);
    // The README's table is the one list of the pages.
    static const QRegularExpression entry(R"(\| \[(.+)\]\(docs/(.+)\) \|)");
    for (const QRegularExpressionMatch& match : entry.globalMatch(textOf("../README.md")))
        (new QListWidgetItem(match.captured(1), contents_))->setData(fileRole, match.captured(2));
    page_->setAccessibleName(tr("Manual page"));
    page_->setOpenLinks(false);
    page_->setFrameShape(QFrame::NoFrame);
    page_->setStyleSheet("QTextBrowser { background: " + theme().panel.name() + "; }");
    page_->document()->setDocumentMargin(em(this));
    auto* words = new QLineEdit;
    words->setPlaceholderText(tr("Search"));
    words->setAccessibleName(tr("Search the manual"));
    words->setFixedWidth(contents_->width());

    auto* layout = new QGridLayout(this);
    layout->addWidget(words, 0, 0);
    layout->addWidget(contents_, 1, 0);
    layout->addWidget(page_, 0, 1, 2, 1);
    connect(contents_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        page_->setMarkdown(textOf(item->data(fileRole).toString()));
        styleMarkdown(*page_->document());
        fitPictures();
    });
    connect(page_, &QTextBrowser::anchorClicked, this, &Manual::follow);
    connect(words, &QLineEdit::returnPressed, this, [this, words] { search(words->text()); });
    contents_->setCurrentRow(0);
}

void Manual::follow(const QUrl& link) {
    for (int row = 0; row < contents_->count(); ++row) {
        if (contents_->item(row)->data(fileRole) == link.path()) contents_->setCurrentRow(row);
    }
    const QTextDocument& document = *page_->document();
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == link.fragment())
            return page_->verticalScrollBar()->setValue(
                qRound(document.documentLayout()->blockBoundingRect(block).top()));
    }
}

/// On from the last find, through the pages in turn.
void Manual::search(const QString& text) {
    for (int turns = 0; turns <= contents_->count() && !text.isEmpty() && !page_->find(text); ++turns) {
        contents_->setCurrentRow((contents_->currentRow() + 1) % contents_->count());
        page_->moveCursor(QTextCursor::Start);
    }
}

void Manual::fitPictures() {
    QTextDocument& document = *page_->document();
    const QString placeholder(QChar::ObjectReplacementCharacter);
    for (QTextCursor found = document.find(placeholder); !found.isNull();
         found = document.find(placeholder, found)) {
        QTextImageFormat format = found.charFormat().toImageFormat();
        const QImage whole(":/docs/" + format.name());
        if (whole.isNull()) continue;
        // Scaled here, since the layout would drop pixels rather than average them.
        const int width =
            std::min(whole.width(), std::max(this->width() - contents_->width() - 6 * em(this), em(this)));
        document.addResource(
            QTextDocument::ImageResource, format.name(),
            whole.scaledToWidth(qRound(width * devicePixelRatioF()), Qt::SmoothTransformation));
        format.setWidth(width);
        found.setCharFormat(format);
    }
}

void Manual::resizeEvent(QResizeEvent* /*event*/) {
    fitPictures();
}

} // namespace convscope
