#include "engine/inspect/spectrum.h"

#include <kiss_fftnd.h>

#include "engine/inspect/statistics.h"
#include "engine/inspect/summary.h"

namespace convscope {
namespace {

/// `valueOf` each frequency's magnitude, shifted to put zero frequency in the middle.
template <class ValueOf>
Tensor transform(std::vector<kiss_fft_cpx> samples, int height, int width, ValueOf valueOf) {
    const int sizes[] = {height, width};
    size_t bytes = 0;
    kiss_fftnd_alloc(sizes, 2, 0, nullptr, &bytes);
    std::vector<std::byte> state(bytes);
    kiss_fftnd(kiss_fftnd_alloc(sizes, 2, 0, state.data(), &bytes), samples.data(), samples.data());

    Tensor result({height, width}, DType::F32);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const kiss_fft_cpx bin = samples[y * width + x];
            result.values<float>()[(y + height / 2) % height * width + (x + width / 2) % width] =
                valueOf(std::sqrt(bin.r * bin.r + bin.i * bin.i));
        }
    }
    return result;
}

} // namespace

Tensor spectrumOf(const Tensor& tensor, int64_t map) {
    const MapShape shape(tensor.shape());
    const int rows = std::min(shape.height, largestSpectrum);
    const int columns = std::min(shape.width, largestSpectrum);
    const int left = (shape.width - columns) / 2;
    const Tensor band =
        tensor
            .slice(map * shape.area() + int64_t{(shape.height - rows) / 2} * shape.width, {rows, shape.width})
            .onHost();
    const Statistics values = Statistics::of(band);

    // Sizes with large prime factors are slow, so the map is extended with its mean, which adds no frequency.
    const int height = kiss_fft_next_fast_size(rows);
    const int width = kiss_fft_next_fast_size(columns);
    const double unit =
        std::max({std::abs(values.low), std::abs(values.high), 1e-300}); // keeps f64 within f32's range
    std::vector<kiss_fft_cpx> samples(static_cast<size_t>(height) * width,
                                      {static_cast<float>(values.mean / unit), 0});
    for (int y = 0; y < rows; ++y) {
        for (int x = 0; x < columns; ++x) {
            const double value = band.at(int64_t{y} * shape.width + left + x);
            if (std::isfinite(value)) samples[y * width + x].r = static_cast<float>(value / unit);
        }
    }
    const auto offset = static_cast<float>(values.finite > 0 ? std::log10(unit) : 0);
    const float share = 1.0F / static_cast<float>(height * width);
    return transform(std::move(samples), height, width, [=](float magnitude) {
        return std::log10(std::max(magnitude * share, 1e-8F)) + offset;
    });
}

Tensor frequencyResponse(const Grid& filter, int dilationY, int dilationX) {
    // Taps that wrap round the transform's size give exactly the same samples of the response.
    constexpr int side = 256;
    std::vector<kiss_fft_cpx> samples(size_t{side} * side);
    for (int y = 0; y < filter.rows; ++y) {
        for (int x = 0; x < filter.columns; ++x) {
            samples[int64_t{y} * dilationY % side * side + int64_t{x} * dilationX % side].r +=
                static_cast<float>(filter.at(y, x));
        }
    }
    return transform(std::move(samples), side, side, [](float magnitude) { return magnitude; });
}

} // namespace convscope
