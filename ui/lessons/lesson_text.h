#pragma once

#include <QTextDocument>
#include <QUrl>

#include "ui/model/edits.h"

// A lesson is Markdown that anyone may have written. It can change the experiment's settings, and nothing
// else.

namespace convscope {

/// Parted by lines of three or more dashes. Never empty.
QStringList lessonPages(const QString& lesson);
/// The first heading, and the paragraph after it.
std::pair<QString, QString> lessonTitleAndSummary(const QString& lesson);

/// Without HTML, and with each picture's description in its place, since a picture would be read from a file.
void setLessonText(QTextDocument& document, const QString& markdown);

/// What a link such as try:step=2&stride=2&show=explain asks for.
struct Trial {
    Edit edit;
    /// Parts of the window, such as "explain".
    QStringList shown;

    /// Throws if the link is of another kind, or names a step that is not there.
    static Trial of(const QUrl& link, const Experiment& experiment, int selected);
};

} // namespace convscope
