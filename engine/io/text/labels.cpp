#include "engine/io/text/labels.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <map>

#include "engine/core/error.h"
#include "engine/io/file_limits.h"
#include "engine/io/files.h"
#include "engine/io/text/cells.h"
#include "engine/io/text/matrix.h"

namespace convscope::io {
namespace {

using Numbered = std::map<qint64, QString>;

/// People count from 0 or from 1. A gap would shift every name after it.
QStringList inOrder(const Numbered& numbered) {
    QStringList labels;
    for (const auto& [number, label] : numbered) {
        const qint64 expected = labels.size() + std::min<qint64>(numbered.begin()->first, 1);
        if (number != expected) fail(QObject::tr("There is no name for class %1."), expected);
        labels << label;
    }
    return labels;
}

/// Keras keeps an id and then the name.
QString labelOf(const QJsonValue& value) {
    return (value.isArray() && !value.toArray().isEmpty() ? value.toArray().last() : value)
        .toVariant()
        .toString();
}

QStringList fromJson(const QJsonDocument& json) {
    QStringList labels;
    for (const auto& value : json.array()) labels << labelOf(value);
    if (json.isArray()) return labels;
    const QJsonObject object = json["id2label"].isObject() ? json["id2label"].toObject() : json.object();
    Numbered numbered;
    for (auto item = object.begin(); item != object.end(); ++item) {
        bool isNumber = false;
        const qint64 key = item.key().toLongLong(&isNumber);
        if (!isNumber && !item->isDouble())
            fail(QObject::tr("“%1” is not the number of a class."), item.key());
        numbered[isNumber ? key : item->toInteger()] = isNumber ? labelOf(*item) : item.key();
    }
    return inOrder(numbered);
}

QStringList fromPython(const QString& text) {
    static const QRegularExpression item(
        R"((?:(?<!\d)(\d++)\s*+:\s*+)?(['"])((?:\\.|(?!\2)[^\\\n])*+)\2(?:\s*+:\s*+(\d++))?)");
    Numbered numbered;
    for (const QRegularExpressionMatch& match : item.globalMatch(text)) {
        const QString given = match.captured(1) + match.captured(4);
        const qint64 number = given.isEmpty() ? std::ssize(numbered) : given.toLongLong();
        numbered[number] = match.captured(3).remove(u'\\');
    }
    return inOrder(numbered);
}

/// Without a spreadsheet's quotes and empty cells, or a WordNet id.
QString tidied(QString label) {
    static const QRegularExpression wordNetId(R"(^n\d{8}[\s,;]+(?=\S))");
    while (!label.isEmpty() && QStringView(u",; \t").contains(label.back())) label.chop(1);
    label.remove(wordNetId);
    const bool isQuoted = label.size() > 1 && label.front() == u'"' && label.back() == u'"';
    return isQuoted ? label.sliced(1, label.size() - 2).replace("\"\"", "\"") : label;
}

/// A table whose headings name a column of numbers and one of names, whatever else it has.
std::optional<QStringList> fromTable(const QString& text) {
    static const QRegularExpression numbers(R"(^(?i)((class|label)[ _]?)?(id|index|number)$)");
    static const QRegularExpression names(R"(^(?i)((class|label|display|category)[ _]?)?name$)");
    static const QRegularExpression otherNames("^(?i)(label|class|category)$");
    constexpr ptrdiff_t mostTitles = 10;
    const CellGrid grid(text);
    const auto rows = grid.rows();
    for (auto headings = rows.begin(); headings != rows.end() && headings - rows.begin() < mostTitles;
         ++headings) {
        QStringList cells;
        for (const QStringView cell : *headings) cells << cell.left(40).toString();
        const qsizetype number = cells.indexOf(numbers);
        const qsizetype name = cells.indexOf(cells.indexOf(names) >= 0 ? names : otherNames);
        if (number < 0 || name < 0 || grid.delimiter() == u' ') continue;
        Numbered numbered;
        for (const CellRow row : std::span(headings + 1, rows.end())) {
            if (row.size() == 1 && row[0].startsWith(u"```")) break;
            bool isNumber = std::ssize(row) > std::max(number, name);
            const double value = isNumber ? row[number].toDouble(&isNumber) : 0;
            // Names with commas in them, and no quotes, are left to the reader of lines.
            if (!isNumber || !(std::abs(value) < 1e9) || row.size() > headings->size()) return std::nullopt;
            if (!numbered.emplace(qRound64(value), row[name].toString().replace("\"\"", "\"")).second)
                fail(QObject::tr("Class %1 has two names."), value);
        }
        return inOrder(numbered);
    }
    return std::nullopt;
}

QStringList fromLines(const QString& text) {
    static const QRegularExpression lineEnd("[\r\n]");
    static const QRegularExpression numberedLine(R"re(^"?(\d{1,9})(?!\.\d)"?[\s,;:.)]++(.+)$)re");
    if (std::optional<QStringList> table = fromTable(text)) return *table;
    QStringList lines;
    for (const QString& line : text.split(lineEnd)) lines << tidied(line.trimmed());
    lines.removeAll(QString());
    if (lines.size() == 1) {
        lines = lines[0].split(lines[0].contains(u';') ? u';' : u',');
        for (QString& line : lines) line = tidied(line.trimmed());
        return lines;
    }
    // Numbers count only if every line has its own, a heading apart.
    Numbered numbered;
    for (const QString& line : lines) {
        const QRegularExpressionMatch match = numberedLine.match(line);
        if (!match.hasMatch() && &line != lines.constData()) return lines;
        if (match.hasMatch() &&
            !numbered.emplace(match.captured(1).toLongLong(), tidied(match.captured(2))).second)
            return lines;
    }
    // In "1 euro" and "2 euro", the numbers are the names.
    const bool namesDiffer = std::ranges::any_of(
        numbered, [&](const auto& item) { return item.second != numbered.begin()->second; });
    return namesDiffer && numbered.begin()->first <= 1 ? inOrder(numbered) : lines;
}

} // namespace

QStringList parseLabels(const QString& text) {
    checkByteLimit(QObject::tr("The text"), text.size(), limit::labelBytes);
    static const QRegularExpression pythonStart(R"(^\s*+(\w++\s*+=\s*+)?[\[{(]\s*+(\d++\s*+:\s*+)?['"])");
    const QJsonDocument json = QJsonDocument::fromJson(text.toUtf8());
    QStringList labels = !json.isNull()                       ? fromJson(json)
                         : pythonStart.match(text).hasMatch() ? fromPython(text)
                                                              : fromLines(text);
    if (labels.size() < 2) fail(QObject::tr("It names fewer than two classes. Put one name on each line."));
    return labels;
}

QStringList readLabels(const QString& path) {
    QStringList labels;
    namingFailures(path, [&] {
        const auto file = openFile(path);
        checkByteLimit(QObject::tr("The file"), file->size(), limit::labelBytes);
        const QByteArray bytes = readExactly(*file, file->size());
        if (!isText(bytes)) fail(QObject::tr("It is not text. Put one name on each line."));
        labels = parseLabels(decodeText(bytes));
    });
    return labels;
}

} // namespace convscope::io
