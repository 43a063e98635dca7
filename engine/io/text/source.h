#pragma once

#include <QString>

#include "engine/core/error.h"

namespace convscope::io {

/// Text with its comments blanked and its typographic characters made plain. Nothing moves, so any view into
/// it still knows its line and column.
class TextSource {
public:
    explicit TextSource(QString text);

    QStringView text() const { return text_; }
    int64_t lineOf(QStringView part) const;

    /// `part` is a view into `text()`.
    template <class... Values>
    [[noreturn]] void failAt(QStringView part, const QString& pattern, const Values&... values) const {
        fail(QObject::tr("Line %1, column %2: %3"), lineOf(part), columnOf(part), fill(pattern, values...));
    }
    /// Says why `word` is not a number.
    [[noreturn]] void failAtWord(QStringView word) const;
    [[noreturn]] void failAsRagged(QStringView row, int64_t values, int64_t expected) const;

private:
    int64_t columnOf(QStringView part) const;

    QString text_;
};

/// Call it before adding a cell to `count` others.
void checkCellCount(int64_t count);

/// The start of `text`, short enough for a message.
QString excerptOf(QStringView text);

/// A print's "..." in place of values.
bool isEllipsis(QStringView word);
/// What spreadsheets and R write for a missing value or a failed formula.
bool isMissingValue(QStringView word);

} // namespace convscope::io
