#include "engine/core/error.h"
#include "engine/ops/conv_weights.h"
#include "engine/ops/operation.h"
#include "engine/ops/separable.h"
#include "engine/ops/shapes.h"

namespace convscope {
namespace {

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
    const ConvWeights bank = ConvWeights::of(settings, inputShape);
    const Source filters = repeatedAndFlipped(bank.filters, bank.repeats(), settings.flag("flip"));
    const Shape& weights = filters.shape;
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

    conv.products = context.products();
    constexpr int64_t mostExamined = 1 << 20; // planning must stay instant
    conv.separable = weights[1] == 1 && weights[2] > 1 && weights[3] > 1 &&
                     elementCount(bank.filters.shape) <= mostExamined &&
                     separateBank(bank.filters.make(context.type()).reshaped(bank.filters.shape));

    const QString variant = fill("%1 %2 %3", settings.text("layout"), settings.text("flip"), bank.repeats());
    std::vector<int> inputs{input, context.addConstant(filters, variant)};
    if (settings.has("bias")) inputs.push_back(addBias(context, conv, bank.repeats()));

    return context.add(
        conv, withInputsAxes({conv.batch, conv.filters, conv.y.output, conv.x.output}, inputShape), inputs);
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
         borderSetting(),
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
