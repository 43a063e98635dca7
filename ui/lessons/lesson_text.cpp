#include "ui/lessons/lesson_text.h"

#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocumentFragment>
#include <QUrlQuery>

#include "engine/core/error.h"
#include "ui/view/markdown.h"

namespace convscope {

QStringList lessonPages(const QString& lesson) {
    QStringList pages{QString()};
    bool inCode = false;
    for (const QString& line : lesson.split(u'\n')) {
        const QString bare = line.trimmed();
        inCode ^= bare.startsWith("```");
        if (!inCode && bare.size() >= 3 && bare.count(u'-') == bare.size()) {
            pages << QString();
        } else {
            pages.back() += line + u'\n';
        }
    }
    pages.removeIf([](const QString& page) { return page.trimmed().isEmpty(); });
    return pages.isEmpty() ? QStringList{QString()} : pages;
}

void setLessonText(QTextDocument& document, const QString& markdown) {
    // It is cleaned in a document that is never laid out, and so never looks for a picture.
    QTextDocument parsed;
    parsed.setDefaultFont(document.defaultFont());
    parsed.setMarkdown(markdown, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                     QTextDocument::MarkdownNoHTML);
    const QString placeholder(QChar::ObjectReplacementCharacter);
    for (QTextCursor found = parsed.find(placeholder); !found.isNull();
         found = parsed.find(placeholder, found))
        found.insertText(found.charFormat().stringProperty(QTextFormat::ImageAltText).remove(placeholder),
                         {});
    document.clear();
    QTextCursor cursor(&document);
    cursor.insertFragment(QTextDocumentFragment(&parsed));
    cursor.movePosition(QTextCursor::Start);
    cursor.setBlockFormat(parsed.begin().blockFormat());
    styleMarkdown(document);
}

std::pair<QString, QString> lessonTitleAndSummary(const QString& lesson) {
    QTextDocument page;
    setLessonText(page, lessonPages(lesson)[0]);
    const bool hasTitle = page.begin().blockFormat().headingLevel() > 0;
    return {hasTitle ? page.begin().text() : QString(),
            (hasTitle ? page.begin().next() : page.begin()).text()};
}

Trial Trial::of(const QUrl& link, const Experiment& experiment, int selected) {
    if (link.scheme() != "try")
        fail(QObject::tr("A lesson opens nothing outside ConvScope. The link's address is %1"),
             link.toDisplayString());
    Trial trial{{QObject::tr("Try it"), experiment, selected}};
    Edit& edit = trial.edit;
    for (const auto& [key, text] : QUrlQuery(link.path(QUrl::FullyEncoded)).queryItems(QUrl::FullyDecoded)) {
        if (key == "step") {
            const std::vector<Step>& steps = edit.experiment.steps;
            const auto named = std::ranges::find(steps, text, &Step::name);
            edit.selection = named != steps.end() && !text.isEmpty() ? static_cast<int>(named - steps.begin())
                                                                     : text.toInt() - 1;
            if (edit.selection < 0 || edit.selection >= std::ssize(steps))
                fail(QObject::tr(
                         "The lesson means step %1, which is not there. Undo, or open the lesson again."),
                     text);
        } else if (key == "show") {
            trial.shown << text;
        } else if (key == "dtype") {
            if (!edit.experiment.setPrecision(text)) fail(QObject::tr("There is no precision “%1”."), text);
        } else {
            // As plain text, which can name a preset but never a file.
            edit.experiment = withSetting(edit.experiment, edit.selection, key, text).experiment;
        }
    }
    return trial;
}

} // namespace convscope
