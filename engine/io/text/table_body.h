#pragma once

#include <QStringList>

#include "engine/io/text/cells.h"

namespace convscope::io {

/// The part of a table that is data: under its titles and headers, and right of its margin and index.
struct TableBody {
    std::span<const CellRow> rows;
    size_t firstColumn = 0;
    /// MATLAB's display puts a common factor above the rows.
    double factor = 1;
    /// What was left out, for the user.
    QStringList notes;
};

TableBody findTableBody(const TextSource& source, const CellGrid& grid);

} // namespace convscope::io
