#include "engine/io/text/table.h"

#include <QRegularExpression>

#include "engine/io/text/number.h"
#include "engine/io/text/table_body.h"

namespace convscope::io {
namespace {

/// Reads cells in which "1,234" may be about one or about a thousand, by what the other cells show.
class CellReader {
public:
    CellReader(const TextSource& source, const TableBody& body, QChar delimiter)
        : source_(source), delimiter_(delimiter) {
        bool allPlain = true;
        forEachCell(body, [&](QStringView cell) {
            allPlain = allPlain && !cell.contains(u',') && cell.count(u'.') < 2;
        });
        if (allPlain) return;
        forEachCell(body, [&](QStringView cell) {
            if (hasPoints_ && hasCommas_) return;
            const bool withPoint = parseLocalNumber(cell, u'.').has_value();
            const bool withComma = parseLocalNumber(cell, u',').has_value();
            hasPoints_ |= withPoint && !withComma;
            hasCommas_ |= withComma && !withPoint;
        });
        // Excel writes semicolons exactly where the comma is the decimal mark.
        hasCommas_ |= delimiter == u';' && !hasPoints_;
    }

    double read(QStringView cell) const {
        if (!hasCommas_) {
            if (const auto value = parseNumber(cell)) return *value;
        }
        const auto withPoint = parseLocalNumber(cell, u'.');
        const auto withComma = parseLocalNumber(cell, u',');
        if (!withPoint && !withComma) source_.failAtWord(cell);
        if (!withPoint || !withComma) return withPoint ? *withPoint : *withComma;
        if (hasPoints_ == hasCommas_ && (cell.contains(u',') || cell.contains(u'.'))) {
            source_.failAt(cell,
                           QObject::tr("\"%1\" may be %2 or %3. Save it without thousands separators, and "
                                       "with a point for decimals."),
                           excerptOf(cell), exactText(*withComma), exactText(*withPoint));
        }
        return hasCommas_ ? *withComma : *withPoint;
    }

    /// No program writes "05" or "000" as a number, so the comma before it is part of one.
    void checkNotSplit(QStringView before, QStringView cell) const {
        const auto isWhole = [](QStringView text) {
            return std::all_of(text.begin(), text.end(), [](QChar c) { return c.isDigit() || c == u'-'; });
        };
        if (delimiter_ != u',' || cell.size() < 2 || cell[0] != u'0' || !cell[1].isDigit()) return;
        if (before.end() + 1 != cell.begin() || before.size() == cell.size() || !isWhole(before)) return;
        source_.failAt(before,
                       QObject::tr("\"%1\" may be one number or two. Use a point for decimals, and no "
                                   "thousands separators."),
                       excerptOf({before.begin(), cell.end()}));
    }

private:
    template <class Visit>
    static void forEachCell(const TableBody& body, Visit visit) {
        for (const CellRow row : body.rows) {
            for (size_t column = body.firstColumn; column < row.size(); ++column) visit(row[column]);
        }
    }

    const TextSource& source_;
    QChar delimiter_;
    bool hasPoints_ = false;
    bool hasCommas_ = false;
};

/// Excel saves one column of decimal commas just as it saves two columns of whole numbers.
bool mayBeOneColumn(QStringView text) {
    static const QRegularExpression rows(R"(\A(-?\d+,\d*[1-9](\s+|\z)){2,}+\z)");
    return text.size() < 65536 && rows.match(text.toString()).hasMatch();
}

} // namespace

Asset parseTable(const TextSource& source) {
    const CellGrid grid(source.text());
    const TableBody body = findTableBody(source, grid);
    const CellReader reader(source, body, grid.delimiter());
    const int64_t width = std::ssize(body.rows.front().subspan(body.firstColumn));

    std::vector<double> values;
    for (const CellRow row : body.rows) {
        const CellRow cells = row.subspan(body.firstColumn);
        for (size_t column = 0; column < cells.size(); ++column) {
            if (column > 0) reader.checkNotSplit(cells[column - 1], cells[column]);
            values.push_back(reader.read(cells[column]) * body.factor);
        }
        if (cells.empty()) source.failAtWord(row.back().last(0));
        if (std::ssize(cells) > width) source.failAsRagged(cells[width], std::ssize(cells), width);
        if (std::ssize(cells) < width) source.failAsRagged(cells.back().last(0), std::ssize(cells), width);
    }
    const Shape shape = values.size() == 1 ? Shape{} : Shape{std::ssize(body.rows), width};
    QStringList notes = body.notes;
    if (width == 2 && mayBeOneColumn(source.text())) {
        notes << QObject::tr(
            "It was read as two columns of whole numbers. If it is one column with decimal commas, save it "
            "with points.");
    }
    return {.content = Tensor::of(shape, values), .note = notes.join(u' ')};
}

} // namespace convscope::io
