#include "engine/io/text/matrix.h"

#include <QRegularExpression>

#include "engine/core/error.h"

namespace convscope::io {

bool isText(const QByteArray& head) {
    return !head.isEmpty() && !head.contains('\0');
}

Asset readText(QIODevice& file) {
    return parseMatrix(QString::fromUtf8(file.readAll()));
}

Asset parseMatrix(const QString& text) {
    std::vector<double> values;
    int64_t rows = 0;
    for (const QString& line : text.split(QRegularExpression("[\n;]"), Qt::SkipEmptyParts)) {
        ++rows;
        for (const QString& cell : line.split(QRegularExpression(R"([\s,\[\]]+)"), Qt::SkipEmptyParts)) {
            bool valid = false;
            values.push_back(cell.toDouble(&valid));
            if (!valid) fail(QObject::tr("Line %1: \"%2\" is not a number."), rows, cell);
        }
    }
    if (values.empty()) fail(QObject::tr("It holds no numbers."));
    return {.content = Tensor::of({rows, std::ssize(values) / rows}, values)};
}

} // namespace convscope::io
