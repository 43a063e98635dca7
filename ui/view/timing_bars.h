#pragma once

#include "engine/run/measure.h"
#include "ui/view/plot.h"

namespace convscope {

using TimingRows = std::vector<std::pair<QString, Measurement>>;

/// Upload, compute and download, end to end, in a bar for each row.
Chart timingBars(const TimingRows& rows);

} // namespace convscope
