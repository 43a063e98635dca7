// Each input value stamps a copy of the filter onto the output, a stride apart. Both ways to compute that go
// through an ordinary convolution, and so have all its kernels.

#include "engine/core/error.h"
#include "engine/ops/conv_weights.h"
#include "engine/ops/nodes.h"
#include "engine/ops/shapes.h"

namespace convscope {
namespace {

/// One direction.
struct Stamping {
    int input, taps, stride, dilation, extra;
    /// Cut from the start.
    int cut = 0;
    int output = 0;

    int64_t span() const { return spanOf(taps, dilation); }
    int64_t whole() const { return int64_t{input - 1} * stride + span() + extra; }
    /// What to cut for an output of `stride` times the input.
    int64_t excess() const { return whole() - int64_t{input} * stride; }
    void trim(Pad pad) {
        cut = checkedSize(pad.before);
        output = checkedSize(whole() - pad.before - pad.after);
        if (output < 1) fail(QObject::tr("The output would be empty: the padding cuts off all %1."), whole());
    }

    /// How much of the spread-out input no output reads.
    int64_t skipped() const { return std::max<int64_t>(cut - span() + 1, 0); }
    /// Over the input with zeros between its values.
    Axis spreadOut() const {
        return {checkedSize(int64_t{input - 1} * stride + 1 - skipped()),
                output,
                taps,
                1,
                dilation,
                checkedSize(span() - 1 - cut + skipped())};
    }
    /// Outputs that lie a stride apart use the same taps, and so are a convolution with just those.
    bool splitsIntoPhases() const { return dilation == 1 && taps % stride == 0; }
    Axis phase() const {
        return {input, ceilDiv(cut + output, stride), taps / stride, 1, 1, taps / stride - 1};
    }
};

/// K×C×R×S as (K × phases)×C×(R / stride)×(S / stride), turned by 180°.
Source phaseFilters(const Source& filters, const Stamping& y, const Stamping& x) {
    const Source turned = repeatedAndFlipped(filters, 1, true);
    const Shape split{filters.shape[0], filters.shape[1], y.phase().taps, y.stride, x.phase().taps, x.stride};
    const Shape shape{split[0] * y.stride * x.stride, split[1], split[2], split[4]};
    return {shape,
            [=](DType type) {
                return turned.make(type).reshaped(split).permuted({0, 3, 5, 1, 2, 4});
            },
            filters.identity};
}

int addBias(StepContext& context, int filters, int phases) {
    const Source bias = sourceOf(context.settings.required("bias"), {.shape = {filters}});
    const int64_t count = elementCount(bias.shape);
    if (squeezed(bias.shape).size() > 1 || (count != 1 && count != filters))
        fail(QObject::tr("The bias is %1, but must be %2 (one for each filter)."), bias.shape, filters);
    const Shape shape{int64_t{filters} * phases};
    const auto make = [=](DType type) {
        return generated(shape,
                         [=, values = bias.make(type)](int64_t at) { return values.at(at / phases % count); })
            .make(type);
    };
    return context.addConstant({shape, make, bias.identity}, fill("%1 phases", phases));
}

int addZerosBetween(StepContext& context, int node, int axis, const Stamping& along) {
    if (along.spreadOut().input == along.input && along.skipped() == 0) return node;
    const auto tapsOf = [along](int64_t place) {
        const int64_t at = place + along.skipped();
        return std::vector<Resampling::Tap>{{at % along.stride == 0 ? at / along.stride : -1}};
    };
    return addResampling(context, node, axis, {along.spreadOut().input, 1, tapsOf});
}

/// Weaves the phases' maps into one, and cuts off the padding.
int addWoven(StepContext& context, int node, const Stamping& y, const Stamping& x, const Shape& shape) {
    const int64_t maps = elementCount(shape) / y.output / x.output;
    Walk weave = Walk::over({maps, y.stride, x.stride, y.phase().output, x.phase().output});
    // Turning the filters put the phases in reverse.
    for (const int axis : {1, 2}) {
        weave.first += (weave.sizes[axis] - 1) * weave.strides[axis];
        weave.strides[axis] *= -1;
    }
    const Shape woven{maps, int64_t{y.phase().output} * y.stride, int64_t{x.phase().output} * x.stride};
    const bool isWhole = elementCount(woven) == elementCount(shape);
    node = addCopy(context, node, weave.permuted({0, 3, 1, 4, 2}), isWhole ? shape : woven);
    if (isWhole) return node;
    return addCopy(context, node,
                   {{maps, y.output, x.output}, Walk::over(woven).strides, y.cut * woven[2] + x.cut}, shape);
}

int buildConvTranspose(StepContext& context) {
    const Settings& settings = context.settings;
    int node = context.input();
    const Shape inputShape = context.shapeOf(node);
    const Images images = Images::of(inputShape);
    const ConvWeights bank = ConvWeights::of(settings, inputShape);
    const Source filters = repeatedAndFlipped(bank.filters, bank.repeats(), false);
    checkedSize(elementCount(filters.shape));
    const auto count = static_cast<int>(filters.shape[0]);

    const Settings::Pair stride = settings.pair("stride");
    const Settings::Pair dilation = settings.pair("dilation");
    const Settings::Pair extra = settings.pair("extra");
    Stamping y{images.height, static_cast<int>(filters.shape[2]), stride.y, dilation.y, extra.y};
    Stamping x{images.width, static_cast<int>(filters.shape[3]), stride.x, dilation.x, extra.x};
    const auto [down, across] = padsOf(settings, {y.span(), y.excess()}, {x.span(), x.excess()});
    y.trim(down);
    x.trim(across);
    const Shape shape = withInputsAxes({images.batch, count, y.output, x.output}, inputShape);

    const bool byPhases = y.splitsIntoPhases() && x.splitsIntoPhases();
    const int phases = byPhases ? stride.y * stride.x : 1;
    if (!byPhases) {
        const auto rank = static_cast<int>(inputShape.size());
        node = addZerosBetween(context, addZerosBetween(context, node, rank - 1, x), rank - 2, y);
    }
    ConvProblem conv{images.batch,
                     images.channels,
                     count * phases,
                     bank.groups,
                     byPhases ? y.phase() : y.spreadOut(),
                     byPhases ? x.phase() : x.spreadOut()};
    conv.products = context.products();
    std::vector<int> inputs{node, context.addConstant(byPhases ? phaseFilters(filters, y, x)
                                                               : repeatedAndFlipped(filters, 1, true),
                                                      context.description())};
    if (settings.has("bias")) {
        inputs.push_back(addBias(context, count, phases));
        conv.epilogue.biasRowStride = 1;
    }
    if (!byPhases) return context.add(conv, shape, inputs);
    node = context.add(conv, {conv.batch, conv.filters, conv.y.output, conv.x.output}, inputs);
    return addWoven(context, node, y, x, shape);
}

} // namespace

Operation convTransposeOperation() {
    const SettingsTable ofConv = convOperation().settings;
    const auto changed = [&](const QString& key, const QString& fallback, const QString& help) {
        Setting setting = *findSetting(ofConv, key);
        setting.fallback = fallback;
        setting.help = help;
        return setting;
    };
    return {"conv-transpose",
            QObject::tr("Products"),
            QObject::tr("Stamp filters onto a larger output"),
            {*findSetting(ofConv, "weights"),
             changed("bias", "", QObject::tr("One value for each filter.")),
             changed("stride", "1", QObject::tr("How far apart the stamps lie: N or H,W.")),
             *findSetting(ofConv, "dilation"),
             changed("pad", "0",
                     QObject::tr("What is cut from the output: N or TOP,LEFT,BOTTOM,RIGHT. same leaves "
                                 "the input's size times the stride.")),
             {"extra",
              Setting::Kind::Pair,
              "0",
              QObject::tr("Extra"),
              QObject::tr("More outputs at the bottom and the right: PyTorch's output_padding."),
              {},
              0,
              65536},
             *findSetting(ofConv, "groups"),
             changed("layout", "iohw",
                     QObject::tr("The order of the weights' axes. PyTorch and ONNX save iohw."))},
            buildConvTranspose};
}

} // namespace convscope
