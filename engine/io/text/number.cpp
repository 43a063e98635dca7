#include "engine/io/text/number.h"

#include <QRegularExpression>
#include <charconv>

namespace convscope::io {
namespace {

std::optional<double> parseDecimal(QStringView text) {
    const bool negative = text.startsWith(u'-');
    if (negative || text.startsWith(u'+')) text = text.sliced(1);
    if (text.startsWith(u"np.")) text = text.sliced(3);
    if (text.endsWith(u'f', Qt::CaseInsensitive) && startsLikeNumber(text)) text.chop(1);

    char ascii[400]; // holds the largest double written out in full
    if (text.isEmpty() || text.size() > std::ssize(ascii) || text.front() == u'-') return std::nullopt;
    char* const end = std::transform(text.begin(), text.end(), ascii, [](QChar c) { return c.toLatin1(); });
    double value = 0;
    const auto [stop, error] = std::from_chars(ascii, end, value);
    if (error != std::errc() || stop != end) return std::nullopt;
    return negative ? -value : value;
}

} // namespace

std::optional<double> parseNumber(QStringView text) {
    if (const auto value = parseDecimal(text)) return value;
    if (text.compare(u"true", Qt::CaseInsensitive) == 0) return 1;
    if (text.compare(u"false", Qt::CaseInsensitive) == 0) return 0;

    const bool percent = text.endsWith(u'%');
    const qsizetype slash = percent ? text.size() - 1 : text.indexOf(u'/');
    if (slash < 0) return std::nullopt;
    const auto numerator = parseDecimal(text.first(slash).trimmed());
    const auto denominator = percent ? 100 : parseDecimal(text.sliced(slash + 1).trimmed());
    if (!numerator || !denominator || *denominator == 0) return std::nullopt;
    return *numerator / *denominator;
}

std::optional<double> parseLocalNumber(QStringView text, QChar decimalMark) {
    const QChar otherMark = decimalMark == u'.' ? u',' : u'.';
    const auto isGroupMark = [&](QChar c) { return c == otherMark || c == u' ' || c == u'\''; };
    QString plain = text.toString();
    if (std::any_of(text.begin(), text.end(), isGroupMark)) {
        static const QRegularExpression grouped(
            R"(^[-+]?[1-9]\d{0,2}([., '])\d{3}(?:\1\d{3})*+(?=$|[.,]\d+$))");
        if (const auto match = grouped.match(plain); match.hasMatch() && match.captured(1) != decimalMark) {
            plain = match.captured().remove(match.captured(1)) + plain.sliced(match.capturedEnd());
        }
        if (plain.contains(otherMark)) return std::nullopt;
    }
    return parseNumber(plain.replace(decimalMark, u'.'));
}

bool startsLikeNumber(QStringView text) {
    if (text.startsWith(u'-') || text.startsWith(u'+')) text = text.sliced(1);
    if (text.startsWith(u'.')) text = text.sliced(1);
    return !text.isEmpty() && text.front().isDigit();
}

} // namespace convscope::io
