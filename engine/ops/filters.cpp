#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/core/error.h"
#include "engine/ops/presets.h"

namespace convscope {
namespace {

using Taps = std::vector<double>;
constexpr int largestPreset = 1001;

/// One 3×3 filter, which a convolution applies to each channel on its own.
Preset fixedFilter(const QString& name, const QString& summary, const Taps& taps) {
    return {name, Preset::Kind::Filter, summary, {}, [taps](const Settings&, const PresetContext&) {
                return generated({3, 3}, [taps](int64_t index) { return taps[index]; });
            }};
}

/// Filters that respond to the mean of the channels. `filterAt` gives the size×size taps of one.
Source greyBank(int64_t filters, int64_t channels, int64_t size, const std::function<Taps(int)>& filterAt) {
    const Shape shape{filters, channels, size, size};
    return {shape, [=](DType type) {
                Tensor bank(shape, DType::F64);
                auto next = bank.values<double>().begin();
                for (int filter = 0; filter < filters; ++filter) {
                    const Taps taps = filterAt(filter);
                    for (int64_t channel = 0; channel < channels; ++channel) {
                        for (const double tap : taps) *next++ = tap / static_cast<double>(channels);
                    }
                }
                return bank.as(type);
            }};
}

Preset fixedBank(const QString& name, const QString& summary, const std::vector<Taps>& filters) {
    return {
        name, Preset::Kind::Filter, summary, {}, [filters](const Settings&, const PresetContext& context) {
            return greyBank(std::ssize(filters), context.channels, 3,
                            [filters](int filter) { return filters[filter]; });
        }};
}

Setting sizeSetting(Setting::Kind kind, const QString& fallback, const QString& help) {
    return {"size", kind, fallback, QObject::tr("Size"), help, {}, 1, largestPreset, 31};
}

Setting sigmaSetting(const QString& fallback) {
    return {"sigma",
            Setting::Kind::Number,
            fallback,
            QObject::tr("Sigma"),
            QObject::tr("The width of the bell, in pixels."),
            {},
            0.1,
            150,
            12};
}

Setting filtersSetting(const QString& fallback) {
    return {"filters",
            Setting::Kind::Integer,
            fallback,
            QObject::tr("Count"),
            QObject::tr("How many filters, and so how many maps."),
            {},
            1,
            65536,
            64};
}

int sizeForSigma(const Settings& settings) {
    return settings.has("size") ? settings.integer("size")
                                : 2 * static_cast<int>(std::ceil(3 * settings.number("sigma"))) + 1;
}

/// A Gaussian that sums to 1.
Taps bell(int size, double sigma) {
    Taps taps;
    const double middle = (size - 1) / 2.0;
    for (int at = 0; at < size; ++at) taps.push_back(std::exp(-0.5 * std::pow((at - middle) / sigma, 2)));
    const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
    for (double& tap : taps) tap /= sum;
    return taps;
}

Source gaussian(const Settings& settings, const PresetContext& /*context*/) {
    const int size = sizeForSigma(settings);
    return generated({size, size}, [size, taps = bell(size, settings.number("sigma"))](int64_t index) {
        return taps[index / size] * taps[index % size];
    });
}

Source gabor(const Settings& settings, const PresetContext& context) {
    using std::numbers::pi;
    const int size = sizeForSigma(settings);
    const int filters = settings.integer("filters");
    const double frequency = 2 * pi / settings.number("wavelength");
    const double firstAngle = settings.number("angle") * pi / 180;
    const double phase = settings.number("phase") * pi / 180;
    const Taps envelope = bell(size, settings.number("sigma"));
    return greyBank(filters, context.channels, size, [=](int filter) {
        const double angle = firstAngle + pi * filter / filters;
        const double middle = (size - 1) / 2.0;
        Taps taps;
        for (int y = 0; y < size; ++y) {
            for (int x = 0; x < size; ++x) {
                const double along = (x - middle) * std::cos(angle) + (y - middle) * std::sin(angle);
                taps.push_back(envelope[y] * envelope[x] * std::cos(frequency * along + phase));
            }
        }
        // With a sum of zero, a flat area gives no response however bright it is.
        const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
        for (int at = 0; at < size * size; ++at) taps[at] -= sum * envelope[at / size] * envelope[at % size];
        return taps;
    });
}

Source randomBank(const Settings& settings, const PresetContext& context) {
    const Settings::Pair size = settings.pair("size");
    const double spread = std::sqrt(2.0 / static_cast<double>(context.channels * size.y * size.x));
    return generated(
        {settings.integer("filters"), context.channels, size.y, size.x},
        [spread, seed = settings.integer("seed")](int64_t index) { return spread * normalAt(seed, index); });
}

Source box(const Settings& settings, const PresetContext& /*context*/) {
    const Settings::Pair size = settings.pair("size");
    return generated({size.y, size.x}, [size](int64_t) { return 1.0 / (size.y * size.x); });
}

} // namespace

std::vector<Preset> filterPresets() {
    using Kind = Setting::Kind;
    const Taps sobelX{-1, 0, 1, -2, 0, 2, -1, 0, 1};
    const Taps sobelY{-1, -2, -1, 0, 0, 0, 1, 2, 1};
    const Taps prewittX{-1, 0, 1, -1, 0, 1, -1, 0, 1};
    const Taps prewittY{-1, -1, -1, 0, 0, 0, 1, 1, 1};
    const Setting pairSize = sizeSetting(Kind::Pair, "3", QObject::tr("N, or H,W."));
    const Setting bellSize =
        sizeSetting(Kind::Integer, "", QObject::tr("By default, three sigmas to each side."));
    return {
        fixedFilter("identity", QObject::tr("Changes nothing"), {0, 0, 0, 0, 1, 0, 0, 0, 0}),
        fixedBank("sobel", QObject::tr("Both Sobel filters, on brightness"), {sobelX, sobelY}),
        fixedFilter("sobel-x", QObject::tr("Change from left to right"), sobelX),
        fixedFilter("sobel-y", QObject::tr("Change from top to bottom"), sobelY),
        fixedBank("prewitt", QObject::tr("Both Prewitt filters, on brightness"), {prewittX, prewittY}),
        fixedFilter("prewitt-x", QObject::tr("Change from left to right, rows weighted alike"), prewittX),
        fixedFilter("prewitt-y", QObject::tr("Change from top to bottom, columns weighted alike"), prewittY),
        fixedFilter("laplacian", QObject::tr("The second derivative"), {0, 1, 0, 1, -4, 1, 0, 1, 0}),
        fixedFilter("sharpen", QObject::tr("The image less its Laplacian"), {0, -1, 0, -1, 5, -1, 0, -1, 0}),
        fixedFilter("emboss", QObject::tr("A relief, lit from one corner"), {-2, -1, 0, -1, 1, 1, 0, 1, 2}),
        {"box", Preset::Kind::Filter, QObject::tr("The mean of a window"), {pairSize}, box},
        {"gaussian",
         Preset::Kind::Filter,
         QObject::tr("A smooth blur"),
         {sigmaSetting("1"), bellSize},
         gaussian},
        {"gabor",
         Preset::Kind::Filter,
         QObject::tr("Stripes at evenly spaced angles, on brightness"),
         {filtersSetting("8"),
          sigmaSetting("2"),
          {"wavelength",
           Kind::Number,
           "6",
           QObject::tr("Wavelength"),
           QObject::tr("From stripe to stripe, in pixels."),
           {},
           2,
           1000,
           32},
          {"angle",
           Kind::Number,
           "0",
           QObject::tr("Angle"),
           QObject::tr("Of the first filter, in degrees."),
           {},
           -180,
           360,
           180},
          {"phase",
           Kind::Number,
           "0",
           QObject::tr("Phase"),
           QObject::tr("0 finds lines and 90 finds edges."),
           {},
           -180,
           360,
           180},
          bellSize},
         gabor},
        {"random",
         Preset::Kind::Filter,
         QObject::tr("A seeded random bank, scaled as an untrained layer is"),
         {filtersSetting("16"),
          pairSize,
          {"seed",
           Kind::Integer,
           "1",
           QObject::tr("Seed"),
           QObject::tr("The same seed gives the same filters."),
           {},
           0}},
         randomBank},
    };
}

} // namespace convscope
