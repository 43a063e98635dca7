#include "engine/io/text/surroundings.h"

#include <QRegularExpression>

#include "engine/io/text/number.h"

namespace convscope::io {
namespace {

/// No real prefix or suffix is longer, and the bound keeps the patterns quick on any input.
constexpr qsizetype longestCode = 400;

QStringView withoutTrailingBlanks(QStringView text) {
    const QStringView trimmed = text.trimmed();
    return trimmed.isEmpty() ? text.first(0) : QStringView(text.begin(), trimmed.end());
}

[[noreturn]] void failAtCode(const TextSource& source, QStringView code) {
    source.failAt(code,
                  QObject::tr("\"%1\" stands beside the array, and code is not run. Give one array of "
                              "plain values."),
                  excerptOf(code));
}

double parseFactor(const TextSource& source, QStringView text) {
    if (text.startsWith(u'(') && text.endsWith(u')')) text = text.sliced(1).chopped(1).trimmed();
    const auto value = parseNumber(text);
    if (!value) failAtCode(source, text);
    return *value;
}

} // namespace

bool keepsValues(QStringView function) {
    static const QRegularExpression wrapper(
        R"(^[\w.]*?(array|tensor|matrix|constant|parameter|variable|single|)"
        R"(double|float\d*|(?<=\.)u?int\d+)$)",
        QRegularExpression::CaseInsensitiveOption);
    return function.size() < longestCode && wrapper.match(function).hasMatch();
}

Scale parseArrayPrefix(const TextSource& source, QStringView before) {
    QStringView code = withoutTrailingBlanks(before);
    // The line above is a title, unless it ends in the middle of an expression.
    const bool onLineAbove = before.sliced(code.size()).contains(u'\n');
    if (onLineAbove && !code.endsWith(u'(') && !code.endsWith(u'*')) return {};
    code =
        code.sliced(std::max({code.lastIndexOf(u'\n'), code.lastIndexOf(u'='), code.lastIndexOf(u':')}) + 1)
            .trimmed();

    while (code.endsWith(u'(')) {
        const auto* name = code.end() - 1;
        while (name != code.begin() && (name[-1].isLetterOrNumber() || name[-1] == u'.' || name[-1] == u'_'))
            --name;
        const QStringView function(name, code.end() - 1);
        if (!function.isEmpty() && !keepsValues(function)) failAtCode(source, function);
        code = QStringView(code.begin(), name).trimmed();
    }
    if (code == u"-") return {.factor = -1};
    if (code.endsWith(u'*'))
        return {parseFactor(source, code.chopped(code.endsWith(u".*") ? 2 : 1).trimmed())};
    // What is left may only be a C++ declaration without its "=".
    if (!code.isEmpty() && !source.text().sliced(before.size()).startsWith(u'{')) failAtCode(source, code);
    return {};
}

Scale parseArraySuffix(const TextSource& source, QStringView after) {
    static const QRegularExpression piece(
        R"(\G(?:[\s);>}]+)"                                 // the ends of calls and statements
        R"(|,\s*\w+\s*=\s*(?:\([^)]*\)|<[^>]*>|[\w.:'"]+))" // , dtype=float32
        R"(|,\s*[\w.'"]*(?:float|double)[\w'"]*|,)"         // , np.float32
        R"(|\.(?:float|double)\(\)|\.astype\([\w.'"]*float[\w'"]*\))"
        R"(|\.?([*/])\s*(\([^)]*\)|-?[\w.]+(?:(?<=e)[-+]\d+)?)))"); // / 16
    const QStringView code = after.trimmed();
    Scale scale;
    qsizetype understood = 0;
    for (const QRegularExpressionMatch& match : piece.globalMatch(code.left(longestCode))) {
        understood = match.capturedEnd();
        if (match.capturedLength(1) == 0) continue;
        const double value =
            parseFactor(source, code.sliced(match.capturedStart(2), match.capturedLength(2)));
        (match.captured(1) == "*" ? scale.factor : scale.divisor) *= value;
    }
    if (understood < code.size()) failAtCode(source, code.sliced(understood).trimmed());
    return scale;
}

Shape declaredShape(const TextSource& source, qsizetype start, const Shape& found) {
    static const QRegularExpression declaration(R"(\w\s*((?:\[\d{1,9}\]){1,8})\s*=?\s*$)");
    const QStringView brace = source.text().sliced(start, 1);
    const auto match = declaration.match(source.text().first(start).right(longestCode));
    if (brace != u"{" || !match.hasMatch()) return found;

    Shape declared;
    for (const QString& size : match.captured(1).remove(u'[').split(u']', Qt::SkipEmptyParts)) {
        declared.push_back(size.toLongLong());
    }
    if (declared != found && (found.size() > 1 || elementCount(declared) != elementCount(found))) {
        source.failAt(brace, QObject::tr("the array is declared as %1, but holds %2."), declared, found);
    }
    return declared;
}

} // namespace convscope::io
