#include "engine/io/text/csv_writer.h"

#include <charconv>
#include <cmath>

#include "engine/core/error.h"
#include "engine/io/files.h"

namespace convscope::io {

QString csvCell(QString text) {
    if (!text.isEmpty() && QString("=+-@\t\r").contains(text[0])) text.prepend(u'\'');
    const bool needsQuotes =
        std::ranges::any_of(text, [](QChar each) { return QString(",;\"\n\r\t").contains(each); });
    return needsQuotes ? u'"' + text.replace(u'"', "\"\"") + u'"' : text;
}

QString writeCsv(QIODevice& file, const Tensor& tensor, char delimiter) {
    const Shape shape = withRank(tensor.shape(), 2);
    const int64_t width = shape.back();
    const int64_t count = tensor.count();
    constexpr size_t pieceBytes = 1 << 20;
    std::string piece;
    for (int64_t index = 0; index < count; ++index) {
        const double value = std::isnan(tensor.at(index)) ? NAN : tensor.at(index); // never "-nan(ind)"
        char digits[32];
        piece.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
        // A first line of 0,1,2 over decimals would read back as the column numbers that pandas writes.
        if (index == 0 && value == 0 && width > 1 && count > width && tensor.at(1) == 1) piece += ".0";
        piece += (index + 1) % width == 0 ? '\n' : delimiter;
        if (piece.size() < pieceBytes && index + 1 < count) continue;
        writeAll(file, piece);
        piece.clear();
    }
    if (count == width * shape.end()[-2]) return {};
    return fill(QObject::tr("The %1 tensor was written as %2 rows, one map under another."), shape,
                count / width);
}

} // namespace convscope::io
