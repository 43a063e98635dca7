#pragma once

#include "engine/io/asset.h"
#include "engine/io/text/source.h"

/// Arrays in brackets: NumPy and PyTorch prints, Python lists, MATLAB matrices and C initialisers.
namespace convscope::io {

/// Where the array's first bracket is, or -1 if the text is a table.
qsizetype findArrayStart(QStringView text);

Asset parseBrackets(const TextSource& source, qsizetype start);

} // namespace convscope::io
