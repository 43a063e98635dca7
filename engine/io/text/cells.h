#pragma once

#include <span>
#include <vector>

#include "engine/io/text/source.h"

namespace convscope::io {

/// Without quotes, padding or the empty cells at its end, and so never empty.
using CellRow = std::span<const QStringView>;

/// Delimited text cut into cells, which are views into it. Empty rows are left out.
class CellGrid {
public:
    explicit CellGrid(QStringView text);
    CellGrid(const CellGrid&) = delete;
    CellGrid& operator=(const CellGrid&) = delete;

    /// A space stands for any run of blanks.
    QChar delimiter() const { return delimiter_; }
    std::span<const CellRow> rows() const { return rows_; }

private:
    QChar delimiter_;
    std::vector<QStringView> cells_;
    std::vector<CellRow> rows_;
};

} // namespace convscope::io
