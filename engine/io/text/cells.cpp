#include "engine/io/text/cells.h"

#include <QRegularExpression>
#include <map>

namespace convscope::io {
namespace {

struct Dialect {
    char16_t delimiter = u' ';
    /// A semicolon in "1 0 -1; 2 0 -2".
    char16_t otherRowEnd = u'\n';

    bool operator<(const Dialect& other) const {
        return std::tie(delimiter, otherRowEnd) < std::tie(other.delimiter, other.otherRowEnd);
    }
};

/// Nothing if the line is one cell.
std::optional<Dialect> dialectOfLine(QString line) {
    static const QRegularExpression quoted(R"("[^"]*")");
    static const QRegularExpression onlyNumbers(R"(^[-+\d.,;/eE\s]*$)");
    static const QRegularExpression spaced(R"([\d.] +[-+.]?\d)");
    static const QRegularExpression spacedNotAsThousands(R"([\d.] +(?!\d{3}\b)[-+.]?\d)");
    static const QRegularExpression listed(R"(\d,\s+[-+.]?\d|,[^;,]+,)");
    line = line.replace(quoted, "0").trimmed();
    const auto has = [&](const QRegularExpression& pattern) {
        return line.contains(onlyNumbers) && line.contains(pattern);
    };
    if (line.contains(u';')) {
        if (has(spacedNotAsThousands)) return Dialect{u' ', u';'};
        return has(listed) ? Dialect{u',', u';'} : Dialect{u';'};
    }
    if (line.contains(u'\t') && !line.contains(",\t"))
        return Dialect{has(spacedNotAsThousands) ? u' ' : u'\t'};
    if (line.contains(u'|')) return Dialect{u'|'};
    if (line.contains(u',')) return Dialect{has(spaced) ? u' ' : u','};
    return line.contains(u' ') ? std::optional(Dialect{}) : std::nullopt;
}

/// The first lines vote, and lines of numbers outvote any titles.
Dialect dialectOf(QStringView text) {
    constexpr int enoughLines = 100;
    constexpr qsizetype enoughCharacters = 500;
    std::map<Dialect, int> votes;
    Dialect winner;
    int lines = 0;
    for (const QStringView whole : text.tokenize(u'\n')) {
        const QStringView line = whole.trimmed().left(enoughCharacters);
        const auto digits = std::count_if(line.begin(), line.end(), [](QChar c) { return c.isDigit(); });
        const auto letters = std::count_if(line.begin(), line.end(), [](QChar c) { return c.isLetter(); });
        if (line.isEmpty()) continue;
        if (const auto dialect = dialectOfLine(line.toString())) {
            votes[*dialect] += digits > letters ? enoughLines : 1;
            if (votes[*dialect] >= votes[winner]) winner = *dialect;
        }
        if (++lines == enoughLines) break;
    }
    return winner;
}

/// Where the quoted cell that starts at `start` ends, after its quote. `start` if it never does.
const QChar* skipQuoted(const QChar* start, const QChar* end) {
    for (const QChar* at = start + 1; (at = std::find(at, end, u'"')) != end; at += 2) {
        if (at + 1 == end || at[1] != u'"') return at + 1;
    }
    return start;
}

} // namespace

CellGrid::CellGrid(QStringView text) {
    const Dialect dialect = dialectOf(text);
    delimiter_ = dialect.delimiter;
    const bool byBlanks = delimiter_ == u' ';
    const auto endsRow = [&](QChar c) { return c == u'\n' || c == dialect.otherRowEnd; };
    const auto endsCell = [&](QChar c) { return c == delimiter_ || endsRow(c) || (byBlanks && c == u'\t'); };
    const auto isPadding = [&](QChar c) { return c == u' ' || (c == u'\t' && c != delimiter_); };

    std::vector<size_t> rowStarts{0};
    for (const QChar* at = text.begin();; ++at) {
        const QChar* const start = std::find_if_not(at, text.end(), isPadding);
        const QChar* const quoteEnd =
            start != text.end() && *start == u'"' ? skipQuoted(start, text.end()) : start;
        at = std::find_if(quoteEnd, text.end(), endsCell);
        QStringView cell = QStringView(start, at).trimmed();
        if (quoteEnd != start && quoteEnd == cell.end()) cell = cell.sliced(1).chopped(1).trimmed();
        checkCellCount(std::ssize(cells_));
        cells_.push_back(cell);

        if (at != text.end() && !endsRow(*at)) continue;
        while (cells_.size() > rowStarts.back() && cells_.back().isEmpty()) cells_.pop_back();
        if (cells_.size() > rowStarts.back()) rowStarts.push_back(cells_.size());
        if (at == text.end()) break;
    }
    rows_.reserve(rowStarts.size() - 1);
    for (size_t row = 1; row < rowStarts.size(); ++row) {
        rows_.emplace_back(cells_.data() + rowStarts[row - 1], cells_.data() + rowStarts[row]);
    }
}

} // namespace convscope::io
