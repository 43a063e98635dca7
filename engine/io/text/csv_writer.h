#pragma once

#include <QIODevice>

#include "engine/core/tensor.h"

namespace convscope::io {

/// Text as a cell that stays text. A spreadsheet would run one that starts like a formula.
QString csvCell(QString text);

/// One line for each run along the last axis, with the digits that give back exactly the same doubles.
/// Returns a note for the user if maps had to be stacked.
QString writeCsv(QIODevice& file, const Tensor& tensor, char delimiter);

} // namespace convscope::io
