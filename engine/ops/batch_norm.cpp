#include <cmath>

#include "engine/core/error.h"
#include "engine/ops/nodes.h"
#include "engine/ops/shapes.h"

namespace convscope {
namespace {

/// To a mean of 0 and a variance of 1 over all axes but `channelAxis`.
int addStandardised(StepContext& context, int node, int channelAxis) {
    std::set<int> others;
    for (int axis = 0; axis < std::ssize(context.shapeOf(node)); ++axis) {
        if (axis != channelAxis) others.insert(axis);
    }
    const int centred =
        addPair(context, Operator::Sub, node, addReduction(context, Reduction::Mean, node, others));
    const int variance =
        addReduction(context, Reduction::Mean, addFunction(context, {Function::Pow, 2}, centred), others);
    const int epsilon = context.addConstant(sourceOf(context.settings.required("epsilon"), {}));
    const int deviation =
        addFunction(context, {Function::Sqrt}, addPair(context, Operator::Add, variance, epsilon));
    return addPair(context, Operator::Div, centred, deviation);
}

Source perChannel(const Settings& settings, const QString& key, int64_t channels) {
    Source source = sourceOf(settings.has(key) ? settings.required(key)
                             : key == "mean"   ? "0"
                                               : "1",
                             {.shape = {channels}});
    if (squeezed(source.shape).size() > 1 ||
        (elementCount(source.shape) != channels && elementCount(source.shape) != 1))
        fail(QObject::tr("%1 is %2, but must be one value, or one for each channel (%3)."), key, source.shape,
             channels);
    return source;
}

/// Each channel times a factor, plus an offset. That is a 1×1 convolution, so it has all their kernels.
int buildBatchNorm(StepContext& context) {
    const Settings& settings = context.settings;
    int node = context.input();
    const Shape shape = context.shapeOf(node);
    const int axis = settings.has("axis") ? checkedAxis(settings.integer("axis"), shape.size())
                                          : std::max(static_cast<int>(shape.size()) - 3, -1);
    const int channels = axis < 0 ? 1 : checkedSize(shape[axis]);
    const double epsilon = settings.number("epsilon");

    const bool isTrained = settings.has("mean") || settings.has("var");
    if (!isTrained) node = addStandardised(context, node, axis);
    std::vector<Source> given;
    QString identity = context.description();
    for (const char* key : {"weight", "bias", "mean", "var"}) {
        identity += u' ' + given.emplace_back(perChannel(settings, key, channels)).identity;
    }
    const auto addFolded = [&](const Shape& foldedShape, bool isOffset) {
        const auto make = [=](DType type) {
            std::vector<Tensor> tensors;
            tensors.reserve(given.size());
            for (const Source& source : given) tensors.push_back(source.make(type));
            std::vector<double> values(channels);
            for (int channel = 0; channel < channels; ++channel) {
                const auto at = [&](int which) {
                    return tensors[which].at(channel % tensors[which].count());
                };
                const double factor = isTrained ? at(0) / std::sqrt(at(3) + epsilon) : at(0);
                values[channel] = isOffset ? at(1) - at(2) * factor : factor;
            }
            return Tensor::of(foldedShape, values, type);
        };
        return context.addConstant({foldedShape, make, identity}, isOffset ? "offset" : "factor");
    };

    const int64_t area = elementCount({shape.begin() + axis + 1, shape.end()});
    const int width = area == 1 ? 1 : checkedSize(shape.back());
    const int height = checkedSize(area / width);
    const ConvProblem scaling{checkedSize(elementCount(shape) / area / channels),
                              channels,
                              channels,
                              channels,
                              {height, height},
                              {width, width},
                              Border::Zero,
                              {.biasRowStride = 1}};
    return context.add(scaling, shape,
                       {node, addFolded({channels, 1, 1, 1}, false), addFolded({channels}, true)});
}

} // namespace

Operation batchNormOperation() {
    using Kind = Setting::Kind;
    return {"batchnorm",
            QObject::tr("Pooling and sums"),
            QObject::tr("weight × (x − mean) / √(var + epsilon) + bias, in each channel"),
            {{"weight", Kind::Tensor, "1", QObject::tr("Weight"),
              QObject::tr("γ: one value, or one for each channel.")},
             {"bias", Kind::Tensor, "0", QObject::tr("Bias"),
              QObject::tr("β: one value, or one for each channel.")},
             {"mean", Kind::Tensor, "", QObject::tr("Mean"),
              QObject::tr("From training. With neither mean nor variance, the input's own are used.")},
             {"var", Kind::Tensor, "", QObject::tr("Variance"),
              QObject::tr("From training. With neither mean nor variance, the input's own are used.")},
             {"epsilon",
              Kind::Number,
              "1e-5",
              QObject::tr("Epsilon"),
              QObject::tr("Added to the variance."),
              {},
              0},
             {"axis",
              Kind::Integers,
              "",
              QObject::tr("Axis"),
              QObject::tr("Where the channels are. By default, third from the end."),
              {},
              -32,
              32}},
            buildBatchNorm};
}

} // namespace convscope
