#pragma once

#include "ui/view/map_layer.h"

namespace convscope {

/// As many of the maps that vary most as fit side by side, or one stripe for a list of values.
QImage thumbnailOf(Look look, QSize size);

/// The same, cut so that it fills `size`.
QImage coverOf(const Look& look, QSize size);

/// What `thumbnailOf` needs of a step's result.
MapsPtr thumbnailMaps(const Tensor& result);

} // namespace convscope
