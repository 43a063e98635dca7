#pragma once

#include "engine/core/tensor.h"
#include "engine/inspect/explain.h"

namespace convscope {

/// The side of the largest square, from the middle of a map, that a spectrum is taken of.
constexpr int largestSpectrum = 1024;

/// log10 of the amplitude at each frequency, with zero frequency in the middle. NaN and infinity count as the
/// mean.
Tensor spectrumOf(const Tensor& tensor, int64_t map);

/// The filter's gain at each frequency, with zero frequency in the middle.
Tensor frequencyResponse(const Grid& filter, int dilationY, int dilationX);

} // namespace convscope
