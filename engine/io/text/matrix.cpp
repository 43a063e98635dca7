#include "engine/io/text/matrix.h"

#include <QStringDecoder>

#include "engine/io/file_limits.h"
#include "engine/io/files.h"
#include "engine/io/text/brackets.h"
#include "engine/io/text/table.h"

namespace convscope::io {

QString decodeText(const QByteArray& bytes) {
    return QStringDecoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8))(bytes);
}

bool isText(const QByteArray& head) {
    const QString text = decodeText(head);
    // Below the tab are only characters that no text has and nearly all binary data does.
    return !head.isEmpty() && std::none_of(text.begin(), text.end(), [](QChar c) { return c < u'\t'; });
}

Asset readText(QIODevice& file) {
    checkByteLimit(QObject::tr("The text"), file.size(), limit::textBytes);
    QString text = decodeText(readExactly(file, file.size()));
    return parseMatrix(std::move(text));
}

Asset parseMatrix(QString text) {
    checkByteLimit(QObject::tr("The text"), text.size(), limit::textBytes);
    const TextSource source(std::move(text));
    const qsizetype start = findArrayStart(source.text());
    return start < 0 ? parseTable(source) : parseBrackets(source, start);
}

} // namespace convscope::io
