#pragma once

#include "engine/io/asset.h"
#include "engine/io/text/source.h"

namespace convscope::io {

/// Rows of delimited numbers: CSV and TSV from any locale, numpy.savetxt, and what people type.
Asset parseTable(const TextSource& source);

} // namespace convscope::io
