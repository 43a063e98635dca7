// Operations that give axes new places, each made from a few of the old ones.

#include <cmath>

#include "engine/core/error.h"
#include "engine/ops/nodes.h"
#include "engine/ops/shapes.h"

namespace convscope {
namespace {

using Mix = std::vector<Resampling::Tap>;

/// One axis of a resize.
struct Stretch {
    enum class Align { Centres, Corners, Start, PyTorch, Symmetric, TensorFlow };
    enum class Round { HalfDown, HalfUp, Down, Up };

    int64_t inputs, outputs;
    /// The scale is `times` / `over`. Kept apart, they leave a whole position exactly whole.
    double times, over;
    Align align;
    /// ONNX Runtime divides by a scale in f32. Which value is nearest can hang on that: a third of 9 must
    /// be 3.
    bool dividesInF32;

    double unscaled(double place) const {
        return dividesInF32 ? static_cast<float>(place) / static_cast<float>(times) : place * over / times;
    }
    /// Where in the input an output lies.
    double positionOf(int64_t output) const {
        const auto at = static_cast<double>(output);
        const double centre = unscaled(at + 0.5) - 0.5;
        const auto last = static_cast<double>(outputs - 1);
        switch (align) {
            case Align::Centres: break;
            case Align::Corners: return outputs > 1 ? at * static_cast<double>(inputs - 1) / last : 0;
            case Align::Start: return unscaled(at);
            case Align::PyTorch: return outputs > 1 ? centre : 0;
            case Align::Symmetric:
                return centre + (static_cast<double>(inputs) - (last + 1) * over / times) / 2;
            case Align::TensorFlow: return centre + 0.5;
        }
        return centre;
    }
    int64_t within(double position) const {
        return static_cast<int64_t>(std::clamp(position, 0.0, static_cast<double>(inputs - 1)));
    }

    Resampling nearest(Round round) const {
        return {outputs, 1, [*this, round](int64_t output) {
                    const double at = positionOf(output);
                    const double rounded[] = {std::ceil(at - 0.5), std::floor(at + 0.5), std::floor(at),
                                              std::ceil(at)};
                    return Mix{{within(rounded[static_cast<int>(round)])}};
                }};
    }

    /// A tent, `radius` wide on each side.
    Resampling linear(double radius, bool skipsOutside) const {
        const int most = checkedSize(static_cast<int64_t>(std::ceil(2 * radius)));
        return {outputs, most, [*this, radius, skipsOutside, most](int64_t output) {
                    const double centre = positionOf(output);
                    Mix taps;
                    double total = 0;
                    for (int tap = 1; tap <= most; ++tap) {
                        const double at = std::floor(centre - radius) + tap;
                        const double weight = radius - std::abs(at - centre);
                        if (weight <= 0 || (skipsOutside && static_cast<double>(within(at)) != at)) continue;
                        taps.push_back({within(at), weight});
                        total += weight;
                    }
                    for (Resampling::Tap& tap : taps) tap.weight /= total;
                    return taps;
                }};
    }
};

/// A list that ends at the last axis, where one value stands for height and width.
std::vector<double> forLastAxes(const Settings& settings, const QString& key, const Shape& shape) {
    std::vector<double> values = settings.numbers(key);
    if (values.size() == 1 && shape.size() > 1) values.push_back(values[0]);
    if (values.size() > shape.size())
        settings.reject(key, fill(QObject::tr("at most one value for each axis of %1"), shape));
    return values;
}

int buildResize(StepContext& context) {
    const Settings& settings = context.settings;
    int node = context.input();
    const Shape shape = context.shapeOf(node);
    settings.integers("size");
    std::vector<double> sizes = forLastAxes(settings, "size", shape);
    std::vector<double> scales = forLastAxes(settings, "scale", shape);
    if (sizes.empty() && scales.empty()) fail(QObject::tr("Give size= or scale=."));

    const auto takeLast = [](std::vector<double>& values) {
        const std::optional<double> last = values.empty() ? std::nullopt : std::optional(values.back());
        if (last) values.pop_back();
        return last;
    };
    for (auto axis = static_cast<int>(shape.size()) - 1; !sizes.empty() || !scales.empty(); --axis) {
        const auto length = static_cast<double>(shape[axis]);
        const std::optional<double> scale = takeLast(scales);
        // In f32, as models store a scale: 10 × 0.7 must give 7.
        const double size = takeLast(sizes).value_or(
            std::floor(scale ? static_cast<float>(length * static_cast<float>(*scale)) : length));
        if (size == length && scale.value_or(1) == 1) continue;
        const bool isNearest = settings.choice<int>("mode") == 1;
        const Stretch stretch{shape[axis],
                              static_cast<int64_t>(size),
                              scale.value_or(size),
                              scale ? 1 : length,
                              settings.choice<Stretch::Align>("align"),
                              isNearest && scale && size < 0x1p23};
        const double radius = settings.flag("antialias") ? std::max(stretch.over / stretch.times, 1.0) : 1;
        node = addResampling(context, node, axis,
                             isNearest ? stretch.nearest(settings.choice<Stretch::Round>("round"))
                                       : stretch.linear(radius, settings.choice<int>("border") == 1));
    }
    return node;
}

int buildPad(StepContext& context) {
    const Settings& settings = context.settings;
    int node = context.input();
    const Shape shape = context.shapeOf(node);
    settings.required("by");
    std::vector<int> amounts = settings.integers("by");
    if (amounts.size() == 1) amounts.push_back(amounts[0]);
    if (amounts.size() == 2 && shape.size() > 1) amounts = {amounts[0], amounts[1], amounts[0], amounts[1]};
    const size_t axes = amounts.size() / 2;
    if (amounts.size() % 2 != 0 || axes > shape.size())
        settings.reject("by", fill(QObject::tr("N, H,W or TOP,LEFT,BOTTOM,RIGHT for %1"), shape));

    const auto border = settings.choice<Border>("border");
    for (size_t at = axes; at-- > 0;) {
        const int before = amounts[at];
        const int after = amounts[axes + at];
        if (before == 0 && after == 0) continue;
        const auto axis = static_cast<int>(shape.size() - axes + at);
        const int cut = std::max(-before, 0);
        const int64_t kept = shape[axis] - cut - std::max(-after, 0);
        const auto tapsOf = [=](int64_t place) {
            const int source =
                borderIndex(static_cast<int>(place) - before - cut, static_cast<int>(kept), border);
            return Mix{{source < 0 ? -1 : cut + source}};
        };
        node =
            addResampling(context, node, axis,
                          {kept > 0 ? shape[axis] + before + after : 0, 1, tapsOf, settings.number("value")});
    }
    return node;
}

int buildTake(StepContext& context) {
    const int input = context.input();
    const Shape shape = context.shapeOf(input);
    const int axis = checkedAxis(context.settings.integer("axis"), shape.size());
    const int64_t length = shape[axis];
    const std::vector<int> places = context.settings.integers("index");
    if (std::ranges::any_of(places, [length](int place) { return place < -length || place >= length; }))
        context.settings.reject("index", fill(QObject::tr("%1 to %2"), -length, length - 1));
    return addResampling(context, input, axis, {std::ssize(places), 1, [places, length](int64_t place) {
                                                    return Mix{{(places[place] + length) % length}};
                                                }});
}

} // namespace

std::vector<Operation> resamplingOperations() {
    using Kind = Setting::Kind;
    const QString group = QObject::tr("Shapes");
    return {
        {"resize",
         group,
         QObject::tr("Make the maps larger or smaller"),
         {{"size",
           Kind::Integers,
           "",
           QObject::tr("Size"),
           QObject::tr("N or H,W. More values reach further axes."),
           {},
           1},
          {"scale",
           Kind::Numbers,
           "",
           QObject::tr("Scale"),
           QObject::tr("A factor, or one for H and one for W. The size follows from it unless it is given."),
           {},
           1e-6,
           1e6},
          {"mode",
           Kind::Choice,
           "linear",
           QObject::tr("Mode"),
           QObject::tr("Blend the neighbours, or take the nearest."),
           {"linear", "nearest"}},
          {"align",
           Kind::Choice,
           "half-pixel",
           QObject::tr("Align"),
           QObject::tr("Where outputs lie in the input, by ONNX's names."),
           {"half-pixel", "align-corners", "asymmetric", "pytorch-half-pixel", "half-pixel-symmetric",
            "tf-half-pixel-for-nn"}},
          {"round",
           Kind::Choice,
           "round-prefer-floor",
           QObject::tr("Nearest"),
           QObject::tr("How nearest rounds a position. PyTorch has floor, with asymmetric."),
           {"round-prefer-floor", "round-prefer-ceil", "floor", "ceil"}},
          {"antialias", Kind::Flag, "false", QObject::tr("Antialias"),
           QObject::tr("When shrinking, blend all the values that an output covers.")},
          {"border",
           Kind::Choice,
           "replicate",
           QObject::tr("Border"),
           QObject::tr("Whether the edge is repeated beyond the input, or left out of the blend."),
           {"replicate", "skip"}}},
         buildResize},
        {"pad",
         group,
         QObject::tr("Add a border, or cut one off"),
         {{"by", Kind::Integers, "1", QObject::tr("By"),
           QObject::tr("N, H,W or TOP,LEFT,BOTTOM,RIGHT; for more axes, all their starts and then all their "
                       "ends. A negative amount cuts.")},
          borderSetting(),
          {"value", Kind::Number, "0", QObject::tr("Value"), QObject::tr("In place of zero.")}},
         buildPad},
        {"take",
         group,
         QObject::tr("Pick places along an axis"),
         {{"index", Kind::Integers, "0", QObject::tr("Index"), QObject::tr("The places, such as 2,1,0.")},
          {"axis",
           Kind::Integer,
           "1",
           QObject::tr("Axis"),
           QObject::tr("1 is the channels of an image."),
           {},
           -32,
           32}},
         buildTake}};
}

} // namespace convscope
