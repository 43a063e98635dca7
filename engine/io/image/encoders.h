#pragma once

#include <QIODevice>

#include "engine/core/tensor.h"

class QImage;

namespace convscope::io {

void writePng(QIODevice& file, const QImage& image);

// The last two axes of a tensor are its height and width. The writers return a note for the user, or nothing.

void checkFitsPng(const Shape& shape);
/// 8 bits. One image of 1, 3 or 4 channels is a picture; any other maps are tiled in a grid.
QString writePng(QIODevice& file, const Tensor& tensor);

void checkFitsTiff(const Shape& shape);
/// The tensor's own floats, with each map as a band.
QString writeTiff(QIODevice& file, const Tensor& tensor);

} // namespace convscope::io
