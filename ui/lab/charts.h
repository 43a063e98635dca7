#pragma once

#include "engine/lab/ladder_table.h"
#include "ui/view/plot.h"

// The lab's charts, as functions of what was measured.

namespace convscope {

/// The same in every chart.
QColor colourOf(const QString& rung);

/// A bar for each rung that was timed: compute on a log axis, or stacked with its transfers if those count.
Chart ladderChart(const lab::Ladder& ladder, const lab::Reading& reading);

/// Time or GFLOP/s against size, on log axes, with the break-even sizes marked.
Chart sweepChart(const lab::Study& sweep, const lab::Reading& reading, bool throughput);

/// With `requested`, a kernel's bytes are those that it asks for, and otherwise the least possible.
Chart rooflineChart(const lab::Recording& recording, const lab::Study& study, bool requested);

DType typeOf(const lab::Study& study);

} // namespace convscope
