#pragma once

#include "engine/io/asset.h"

namespace convscope::io {

QString decodeText(const QByteArray& bytes);
bool isText(const QByteArray& head);
Asset readText(QIODevice& file);

/// A matrix as people save, print or type one, as f64. Errors give the line and column.
Asset parseMatrix(QString text);

} // namespace convscope::io
