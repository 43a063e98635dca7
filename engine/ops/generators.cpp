#include <cmath>
#include <numbers>

#include "engine/core/error.h"
#include "engine/ops/presets.h"
#include "kernels/threads.h"

namespace convscope {
namespace {

using Formula = std::function<double(int64_t)>;

/// A generator whose values `formulaFor` gives once the shape is known.
Preset generator(const QString& name, const QString& summary, SettingsTable table,
                 const std::function<Formula(const Settings&, const Shape&)>& formulaFor) {
    table.insert(table.begin(), {"shape",
                                 Setting::Kind::Integers,
                                 "",
                                 QObject::tr("Shape"),
                                 QObject::tr("Such as 1x3x64x64. By default, what the step needs."),
                                 {},
                                 1});
    return {name, Preset::Kind::Generator, summary, table,
            [formulaFor](const Settings& settings, const PresetContext& context) {
                const std::vector<int> sizes = settings.integers("shape");
                const Shape shape = sizes.empty() ? context.shape : Shape(sizes.begin(), sizes.end());
                return generated(shape, formulaFor(settings, withRank(shape, 2)));
            }};
}

Setting numberSetting(const QString& key, const QString& fallback, const QString& label) {
    return {key, Setting::Kind::Number, fallback, label, label};
}

struct Place {
    int64_t height, width, y, x;

    Place(const Shape& shape, int64_t index)
        : height(shape[shape.size() - 2]), width(shape.back()), y(index / width % height), x(index % width) {}
};

} // namespace

Source generated(const Shape& shape, std::function<double(int64_t)> valueAt) {
    return {shape, [shape, valueAt = std::move(valueAt)](DType type) {
                Tensor tensor(shape, type);
                withType(type, [&]<class T>(T) {
                    const std::span<T> values = tensor.values<T>();
                    forEach(tensor.count(), 8192,
                            [&](int64_t index) { values[index] = static_cast<T>(valueAt(index)); });
                });
                return tensor;
            }};
}

double uniformAt(uint64_t seed, int64_t index) {
    // SplitMix64, which can jump to any index. The standard library's distributions differ between platforms.
    const auto mix = [](uint64_t bits) {
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
        return bits ^ bits >> 31;
    };
    return static_cast<double>(mix(mix(seed) + 0x9E3779B97F4A7C15 * (index + 1)) >> 11) * 0x1p-53;
}

double normalAt(uint64_t seed, int64_t index) {
    return std::sqrt(-2 * std::log(1 - uniformAt(seed, 2 * index))) *
           std::cos(2 * std::numbers::pi * uniformAt(seed, 2 * index + 1));
}

std::vector<Preset> generatorPresets() {
    const Setting seed{"seed",
                       Setting::Kind::Integer,
                       "1",
                       QObject::tr("Seed"),
                       QObject::tr("The same seed gives the same values."),
                       {},
                       0};
    return {
        generator("uniform", QObject::tr("Random values, evenly spread"),
                  {numberSetting("low", "0", QObject::tr("Low")),
                   numberSetting("high", "1", QObject::tr("High")), seed},
                  [](const Settings& s, const Shape&) -> Formula {
                      return [low = s.number("low"), high = s.number("high"), seed = s.integer("seed")](
                                 int64_t index) { return low + (high - low) * uniformAt(seed, index); };
                  }),
        generator("normal", QObject::tr("Random values, normally distributed"),
                  {numberSetting("mean", "0", QObject::tr("Mean")),
                   numberSetting("std", "1", QObject::tr("Deviation")), seed},
                  [](const Settings& s, const Shape&) -> Formula {
                      return [mean = s.number("mean"), spread = s.number("std"), seed = s.integer("seed")](
                                 int64_t index) { return mean + spread * normalAt(seed, index); };
                  }),
        generator("linspace", QObject::tr("Evenly spaced values, both ends included"),
                  {numberSetting("start", "0", QObject::tr("Start")),
                   numberSetting("stop", "1", QObject::tr("Stop"))},
                  [](const Settings& s, const Shape& shape) -> Formula {
                      const auto gaps = static_cast<double>(std::max<int64_t>(elementCount(shape) - 1, 1));
                      return [start = s.number("start"), stop = s.number("stop"), gaps](int64_t index) {
                          return start + (stop - start) * static_cast<double>(index) / gaps;
                      };
                  }),
        generator("impulse", QObject::tr("A single 1 in the middle of each map"), {},
                  [](const Settings&, const Shape& shape) -> Formula {
                      return [shape](int64_t index) {
                          const Place at(shape, index);
                          return at.y == at.height / 2 && at.x == at.width / 2 ? 1.0 : 0.0;
                      };
                  }),
        generator("checkerboard", QObject::tr("Squares of 0 and 1"),
                  {{"size",
                    Setting::Kind::Integer,
                    "8",
                    QObject::tr("Square"),
                    QObject::tr("The side of a square."),
                    {},
                    1,
                    1e6,
                    64}},
                  [](const Settings& s, const Shape& shape) -> Formula {
                      return [shape, side = s.integer("size")](int64_t index) {
                          const Place at(shape, index);
                          return static_cast<double>((at.y / side + at.x / side) % 2);
                      };
                  }),
        generator("zone-plate", QObject::tr("Rings that get finer outwards: every frequency at every angle"),
                  {},
                  [](const Settings&, const Shape& shape) -> Formula {
                      return [shape](int64_t index) {
                          const Place at(shape, index);
                          const double radius = std::hypot(at.y - at.height / 2, at.x - at.width / 2);
                          return 0.5 + 0.5 * std::cos(std::numbers::pi * radius * radius /
                                                      std::hypot(at.height, at.width));
                      };
                  }),
    };
}

} // namespace convscope
