#include "engine/io/text/table_body.h"

#include <QRegularExpression>

#include "engine/io/file_limits.h"
#include "engine/io/text/number.h"

namespace convscope::io {
namespace {

using CellRows = std::span<const CellRow>;

bool isNumberCell(QStringView cell) {
    return parseLocalNumber(cell, u'.') || parseLocalNumber(cell, u',');
}

/// A word that is neither a number nor a stand-in for one.
bool isLabelCell(QStringView cell) {
    return !cell.isEmpty() && !isNumberCell(cell) && !isEllipsis(cell) && !isMissingValue(cell);
}

size_t firstFilled(CellRow row) {
    return std::find_if_not(row.begin(), row.end(), std::mem_fn(&QStringView::isEmpty)) - row.begin();
}

/// A title or a row of column names. A data row with a word in it is neither, so that it gives an error.
bool isHeading(CellRow row, CellRow lastRow) {
    const auto numbers = std::count_if(row.begin(), row.end(), isNumberCell);
    const auto labels = std::count_if(row.begin(), row.end(), isLabelCell);
    const bool fitsTable = row.size() == lastRow.size();
    const bool startsWithLabel = isLabelCell(row[firstFilled(row)]);
    if (!fitsTable) {
        return labels > numbers || (startsWithLabel && !isLabelCell(lastRow[firstFilled(lastRow)]));
    }
    const auto names = std::count_if(row.begin(), row.end(), [](QStringView cell) {
        return isLabelCell(cell) && !startsLikeNumber(cell);
    });
    return startsWithLabel && names > 0 && labels > numbers;
}

/// Whether the cells are written exactly as first, first + 1, ...
template <class Cells, class Pick = std::identity>
bool countsFrom(int64_t first, const Cells& cells, Pick pick = {}) {
    return !cells.empty() && std::all_of(cells.begin(), cells.end(),
                                         [&](const auto& cell) { return pick(cell) == toText(first++); });
}

bool columnCounts(CellRows rows, size_t column) {
    const auto pick = [&](CellRow row) { return row[column]; };
    return countsFrom(0, rows, pick) || countsFrom(1, rows, pick);
}

/// Names or dates. Cells such as "1.2.3" or "2x" are more likely mistyped values.
bool columnIsLabels(CellRows rows, size_t column) {
    static const QRegularExpression date(R"(^\d{1,4}([-./])\w{1,3}\1\d{2,4}\b|^\d{1,2}:\d\d)");
    return !rows.empty() && std::all_of(rows.begin(), rows.end(), [&](CellRow row) {
        const QStringView cell = row[column];
        return row.size() > column + 1 && isLabelCell(cell) &&
               (!startsLikeNumber(cell) || date.match(cell).hasMatch());
    });
}

bool namesIndex(QStringView corner) {
    static const QRegularExpression index(R"(^(|#|index|idx|id|row|no\.?|nr\.?|unnamed: 0|\w+\\\w+)$)",
                                          QRegularExpression::CaseInsensitiveOption);
    return index.match(corner).hasMatch();
}

/// A header of numbers above an index: ",0,1,2" from pandas.
bool isNumberedHeader(CellRows rows, size_t margin) {
    const QStringView corner = rows.front()[margin];
    const CellRow names = rows.front().subspan(margin + 1);
    const CellRows below = rows.subspan(1);
    if (below.empty() || isNumberCell(corner) || rows[0].size() != rows[1].size()) return false;
    const bool numbered = countsFrom(0, names) || countsFrom(1, names);
    if (namesIndex(corner)) {
        return countsFrom(0, names) || columnIsLabels(below, margin) ||
               (numbered && columnCounts(below, margin));
    }
    return numbered && below.size() > 1 && columnCounts(below, margin);
}

/// "0,1,2" above decimals, as pandas writes without its index. Above whole numbers it is as likely to be
/// data.
bool isBareColumnNumbers(CellRows rows) {
    const auto isDecimal = [](QStringView cell) {
        return std::any_of(cell.begin(), cell.end(),
                           [](QChar c) { return c == u'.' || c == u',' || c == u'e'; });
    };
    return rows.size() > 1 && rows[0].size() > 1 && rows[0].size() == rows[1].size() &&
           countsFrom(0, rows[0]) && std::all_of(rows.begin() + 1, rows.end(), [&](CellRow row) {
               return std::all_of(row.begin(), row.end(), isDecimal);
           });
}

/// R's files and pandas's prints have no cell above the index.
bool lacksIndexCell(CellRow header, CellRows below, const TextSource& source, QChar delimiter) {
    if (below.empty() || header.size() + 1 != below.front().size() || !columnCounts(below, 0)) return false;
    if (delimiter != u' ') return header.size() > 1 && !isNumberCell(header.front());
    // Among blanks any title has several cells, but only a header is indented or quoted.
    const QChar* const start = header.front().data();
    return start != source.text().data() && (start[-1] == u' ' || start[-1] == u'"');
}

} // namespace

TableBody findTableBody(const TextSource& source, const CellGrid& grid) {
    const CellRows all = grid.rows();
    TableBody body{.rows = all};
    const auto skipRow = [&] { body.rows = body.rows.subspan(1); };
    for (int64_t left = limit::textHeadings; left > 0 && body.rows.size() > 1; --left) {
        if (!isHeading(body.rows.front(), all.back())) break;
        skipRow();
    }
    if (all.empty() || (all.size() > 1 && body.rows.size() == 1 && isHeading(all.back(), all.back()))) {
        fail(QObject::tr("It holds no matrix of numbers."));
    }
    if (const CellRow top = body.rows.front(); body.rows.size() > 1 && top.size() == 2 && top[1] == u"*") {
        if (const auto factor = parseNumber(top[0])) {
            body.factor = *factor;
            skipRow();
        }
    }

    size_t margin = SIZE_MAX;
    for (const CellRow row : body.rows) margin = std::min(margin, firstFilled(row));
    const CellRow top = body.rows.front();
    bool hasIndex =
        isNumberedHeader(body.rows, margin) ||
        (countsFrom(0, top) && lacksIndexCell(top, body.rows.subspan(1), source, grid.delimiter()));
    if (hasIndex || isBareColumnNumbers(body.rows)) skipRow();

    const CellRows headings = all.first(all.size() - body.rows.size());
    const size_t width = body.rows.front().size();
    const auto isHeader = [&](CellRow row) { return row.size() >= width && width > margin + 1; };
    const auto headsIndex = [&](CellRow row) {
        return isHeader(row) && firstFilled(row) <= margin + 1 && namesIndex(row[margin]) &&
               // Among blanks, a title such as "Row sums" has cells too.
               (grid.delimiter() != u' ' || columnCounts(body.rows, margin));
    };
    const bool hasHeader = std::any_of(headings.begin(), headings.end(), isHeader);
    hasIndex |= std::any_of(headings.begin(), headings.end(), headsIndex) ||
                (!headings.empty() && lacksIndexCell(headings.back(), body.rows, source, grid.delimiter())) ||
                ((hasHeader || body.rows.size() > 1) && columnIsLabels(body.rows, margin));
    body.firstColumn = margin + (hasIndex ? 1 : 0);

    if (!headings.empty()) {
        body.notes << fill(QObject::tr("The values start on line %1; what is above was taken as headings."),
                           source.lineOf(body.rows.front().front()));
    }
    if (headings.empty() && body.rows.size() > 1 && width > 2 && countsFrom(0, top)) {
        body.notes << QObject::tr("The first row was read as values. If it numbers the columns, remove it.");
    }
    if (hasIndex) {
        body.notes << QObject::tr("The first column was taken as an index.");
    } else if (hasHeader && body.rows.size() > 2 && columnCounts(body.rows, margin)) {
        body.notes << QObject::tr(
            "The first column was read as values. If it is an index, head it \"index\".");
    }
    return body;
}

} // namespace convscope::io
