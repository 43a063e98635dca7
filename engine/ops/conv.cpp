#include <cstring>

#include "engine/core/error.h"
#include "engine/ops/operation.h"
#include "engine/ops/shapes.h"

namespace convscope {
namespace {

enum class WeightLayout { Oihw, Hwio, Iohw };

/// Weights as the kernels take them: K×(C/groups)×R×S, already flipped.
struct Bank {
    Source source;
    int groups;
    /// How many times the given filters repeat, once for each channel.
    int repeats;
};

Source permutedSource(Source source, const std::vector<int>& order) {
    Shape shape;
    for (const int axis : order) shape.push_back(source.shape[axis]);
    return {shape,
            [source, order](DType type) { return source.make(type).reshaped(source.shape).permuted(order); },
            source.identity};
}

Source inFilterOrder(const Source& given, WeightLayout layout) {
    const size_t rank = given.shape.size();
    if (rank > 4) fail(QObject::tr("The weights are %1, but may have at most four axes."), given.shape);
    if (layout == WeightLayout::Hwio && rank == 4) return permutedSource(given, {3, 2, 0, 1});
    if (layout == WeightLayout::Hwio && rank == 3) return permutedSource(given, {2, 0, 1});
    if (layout == WeightLayout::Iohw && rank == 4) return permutedSource(given, {1, 0, 2, 3});
    return given;
}

Source repeatedAndFlipped(const Source& source, int repeats, bool flip) {
    if (repeats == 1 && !flip) return source;
    Shape shape = source.shape;
    shape[0] *= repeats;
    const auto make = [=](DType type) {
        const Tensor given = source.make(type);
        const int64_t area = shape[2] * shape[3];
        return generated(shape,
                         [&](int64_t index) {
                             const int64_t at = index % given.count();
                             return given.at(flip ? at - at % area + (area - 1 - at % area) : at);
                         })
            .make(type);
    };
    return {shape, make, source.identity};
}

[[noreturn]] void failOnChannels(const Shape& input, const Shape& given, const Shape& bank, int channels,
                                 int groups) {
    QString hint;
    if (given.size() == 4 && given[2] * groups == channels)
        hint = QObject::tr(" If they are H×W×in×out, set layout=hwio.");
    else if (bank[1] == 1)
        hint = QObject::tr(" Read the input with color=gray, or set groups=each to filter each channel.");
    else if (input.size() >= 3 && input.back() == bank[1] * groups)
        hint = QObject::tr(" If its channels come last, read it with layout=hwc.");
    fail(QObject::tr("The input %1 has %2 channel(s), but the weights %3 expect %4.%5"), input, channels,
         given, bank[1] * groups, hint);
}

Bank bankOf(const Settings& settings, const Shape& input) {
    const int channels = Images::of(input).channels;
    bool each = settings.text("groups") == "each";
    int groups = each ? channels : settings.integer("groups");
    if (channels % groups != 0) {
        fail(QObject::tr("groups=%1 does not divide the %2 channel(s) of the input %3."), groups, channels,
             input);
    }
    const Value weights = settings.required("weights");
    const Source given = sourceOf(weights, {channels / groups, {3, 3}});
    const std::optional<PresetCall> preset = weights.asset ? std::nullopt : PresetCall::parse(weights.text);
    const bool alreadyInOrder = preset && preset->preset->kind == Preset::Kind::Filter;
    const auto layout = settings.choice<WeightLayout>("layout");
    Source bank = inFilterOrder(given, alreadyInOrder ? WeightLayout::Oihw : layout);

    // Two axes are one filter for each channel. Three are one filter over all channels if that fits, else a
    // bank.
    if (bank.shape.size() <= 2) {
        each = true;
        groups = channels;
    } else if (bank.shape.size() == 3 && bank.shape[0] != channels / groups) {
        bank.shape.insert(bank.shape.begin() + 1, 1);
    }
    bank.shape = withRank(bank.shape, 4);
    if (bank.shape[1] * groups != channels) failOnChannels(input, given.shape, bank.shape, channels, groups);
    const int repeats = each ? channels : 1;
    if (bank.shape[0] * repeats % groups != 0) {
        fail(QObject::tr("groups=%1 does not divide the %2 filter(s) of the weights %3."), groups,
             bank.shape[0], given.shape);
    }
    return {repeatedAndFlipped(bank, repeats, settings.flag("flip")), groups, repeats};
}

/// Adds the bias's node, and sets how the epilogue walks it.
int addBias(StepContext& context, ConvProblem& conv, int repeats) {
    Source bias = sourceOf(context.settings.required("bias"), {.shape = {conv.filters}});
    const int64_t count = elementCount(bias.shape);
    const bool isList = squeezed(bias.shape).size() <= 1;
    const Shape map{conv.y.output, conv.x.output};
    const auto fills = [&](int64_t maps) {
        return withRank(bias.shape, 4) == Shape{1, maps, map[0], map[1]};
    };
    if (isList && repeats > 1 && count * repeats == conv.filters) {
        bias.shape = {count, 1, 1, 1};
        bias = repeatedAndFlipped(bias, repeats, false);
        conv.epilogue.biasRowStride = 1;
    } else if (fills(conv.filters) || (fills(1) && !(bias.shape.size() == 1 && count == conv.filters))) {
        conv.epilogue.biasRowStride = fills(conv.filters) ? conv.outputArea() : 0;
        conv.epilogue.biasColumnStride = 1;
    } else if (isList && (count == conv.filters || count == 1)) {
        conv.epilogue.biasRowStride = count == 1 ? 0 : 1;
    } else {
        fail(QObject::tr(
                 "The bias is %1, but must be %2 (one for each filter) or %3 (one for each position)."),
             bias.shape, conv.filters, Shape{conv.filters, map[0], map[1]});
    }
    return context.addConstant(bias);
}

int buildConv(StepContext& context) {
    const Settings& settings = context.settings;
    const int input = context.input();
    const Shape inputShape = context.shapeOf(input);
    const Images images = Images::of(inputShape);
    const Bank bank = bankOf(settings, inputShape);
    const Shape& weights = bank.source.shape;
    checkedSize(elementCount({weights[1], weights[2], weights[3]}));

    const Sliding sliding = Sliding::of(images,
                                        {{checkedSize(weights[2]), checkedSize(weights[3])},
                                         settings.pair("stride"),
                                         settings.pair("dilation")},
                                        settings);
    ConvProblem conv{images.batch,
                     images.channels,
                     checkedSize(weights[0]),
                     bank.groups,
                     sliding.y,
                     sliding.x,
                     settings.choice<Border>("border"),
                     {.scale = settings.number("scale")}};

    const QString variant = fill("%1 %2 %3", settings.text("layout"), settings.text("flip"), bank.repeats);
    std::vector<int> inputs{input, context.addConstant(bank.source, variant)};
    if (settings.has("bias")) inputs.push_back(addBias(context, conv, bank.repeats));

    // The result has the input's axes, and more only where it needs them.
    Shape shape{conv.batch, conv.filters, conv.y.output, conv.x.output};
    while (shape.size() > inputShape.size() && shape.front() == 1) shape.erase(shape.begin());
    return context.add(conv, shape, inputs);
}

} // namespace

Operation convOperation() {
    using Kind = Setting::Kind;
    constexpr double farthest = 65536;
    return {
        "conv",
        QObject::tr("Products"),
        QObject::tr("Slide filters over the input"),
        {{"weights", Kind::Tensor, "", QObject::tr("Filters"),
          QObject::tr("The filters: a file or a preset.")},
         {"bias", Kind::Tensor, "", QObject::tr("Bias"),
          QObject::tr("One value for each filter, or for each output position.")},
         {"stride",
          Kind::Pair,
          "1",
          QObject::tr("Stride"),
          QObject::tr("How far the window moves for each output: N or H,W."),
          {},
          1,
          farthest},
         {"dilation",
          Kind::Pair,
          "1",
          QObject::tr("Dilation"),
          QObject::tr("How far apart the filter's taps lie: N or H,W."),
          {},
          1,
          farthest},
         paddingSetting("same"),
         {"border",
          Kind::Choice,
          "zero",
          QObject::tr("Border"),
          QObject::tr("What the padding holds."),
          {"zero", "replicate", "reflect", "symmetric", "wrap"}},
         {"groups",
          Kind::Integer,
          "1",
          QObject::tr("Groups"),
          QObject::tr("Splits channels and filters into independent groups. each applies every filter to "
                      "each channel."),
          {"each"},
          1},
         {"flip", Kind::Flag, "false", QObject::tr("Flip"),
          QObject::tr(
              "Turn the filters by 180°: true convolution, not the cross-correlation of neural networks.")},
         {"scale", Kind::Number, "1", QObject::tr("Scale"),
          QObject::tr("Multiplies the sum plus the bias. Fractions such as 1/9 work.")},
         {"layout",
          Kind::Choice,
          "oihw",
          QObject::tr("Layout"),
          QObject::tr(
              "The order of the weights' axes: out, in, height, width. PyTorch saves oihw and Keras hwio."),
          {"oihw", "hwio", "iohw"}}},
        buildConv};
}

} // namespace convscope
