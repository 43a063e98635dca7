// Nodes with weights or windows.

#include "engine/model/builder.h"

namespace convscope::model {
namespace {

/// A window's attributes as settings. A window along one axis is one over maps that are one row high.
class Windowed {
public:
    explicit Windowed(const Call& call) : call_(call), axes_(call.in(0).rank() - 2) {
        if (axes_ > 2) throw Unsupported(QObject::tr("Its window has more than two dimensions."));
        if (axes_ < 1) fail(QObject::tr("Its input is %1, but must be N×C×H×W."), call.in(0).shape);
    }

    /// Down and across.
    Shape pair(const char* attribute, int64_t otherwise) const {
        Shape values = call_.integers(attribute, Shape(axes_, otherwise));
        if (std::ssize(values) != axes_)
            fail(QObject::tr("Its attribute %1 has %2 value(s), but needs %3."), attribute, values.size(),
                 axes_);
        values.insert(values.begin(), 2 - axes_, otherwise);
        return values;
    }
    static QString pairText(const Shape& pair) {
        return pair[0] == pair[1] ? toText(pair[0]) : listText(pair);
    }

    QString padding() const {
        static const std::map<QString, QString> named{
            {"SAME_UPPER", "same"}, {"SAME_LOWER", "same-lower"}, {"VALID", "0"}};
        const QString automatic = call_.text("auto_pad", {});
        if (named.contains(automatic)) return named.at(automatic);
        const Shape pads = call_.integers("pads", Shape(size_t{2} * axes_));
        if (std::ssize(pads) != int64_t{2} * axes_)
            fail(QObject::tr("Its attribute pads has %1 value(s), but needs %2."), pads.size(), 2 * axes_);
        if (axes_ == 1) return listText(Shape{0, pads[0], 0, pads[1]});
        return pads[0] == pads[2] && pads[1] == pads[3] ? pairText(pads) : listText(pads);
    }

    Options options() const {
        return {{"stride", pairText(pair("strides", 1))},
                {"dilation", pairText(pair("dilations", 1))},
                {"pad", padding()}};
    }

    Datum asMaps(const Datum& datum) const {
        return axes_ == 2 ? datum : call_.add(datum, "unsqueeze", {{"axis", "2"}});
    }
    Datum apply(const QString& operation, const Options& options) const {
        Datum result = call_.add(asMaps(call_.in(0)), operation, options);
        return axes_ == 2 ? result : call_.add(result, "squeeze", {{"axis", "2"}});
    }

private:
    const Call& call_;
    int axes_;
};

/// What both kinds of convolution share. The steps would guess at weights that ONNX simply forbids.
Options convOptions(const Call& call, const Windowed& window, bool transposed) {
    const Shape& weights = call.in(1).shape;
    const int64_t groups = std::clamp<int64_t>(call.integer("group", 1), 0, 1 << 30);
    if (weights.size() != call.in(0).shape.size() || elementCount(weights) == 0 ||
        (transposed ? weights[0] : weights[1] * groups) != call.in(0).shape[1]) {
        fail(QObject::tr("Its weights are %1 in %2 group(s), which does not suit its %3 input."), weights,
             groups, call.in(0).shape);
    }
    const Shape taps(weights.begin() + 2, weights.end());
    if (call.integers("kernel_shape", taps) != taps)
        fail(QObject::tr("Its kernel_shape is %1, but its weights are %2."), call.integers("kernel_shape"),
             weights);
    const int64_t filters = transposed ? weights[1] * groups : weights[0];
    if (call.has(2) && call.in(2).shape != Shape{filters})
        fail(QObject::tr("Its bias is %1, but it has %2 filter(s)."), call.in(2).shape, filters);

    Options options = window.options();
    options["weights"] = window.asMaps({weights, {}, call.in(1).asset()}).asset();
    options["groups"] = toText(groups);
    if (call.has(2)) options["bias"] = call.in(2).asset();
    return options;
}

Datum convertConv(const Call& call) {
    const Windowed window(call);
    return window.apply("conv", convOptions(call, window, false));
}

Datum convertConvTranspose(const Call& call) {
    const Windowed window(call);
    Options options = convOptions(call, window, true);
    Shape extra = window.pair("output_padding", 0);
    if (call.has("output_shape")) {
        const Shape wanted = window.pair("output_shape", 1);
        const auto lastTwo = [&](const Datum& datum) {
            return Shape{datum.rank() == 4 ? datum.shape[2] : 1, datum.shape.back()};
        };
        Shape pads(4);
        for (const int axis : {0, 1}) {
            const int64_t whole =
                elementCount({lastTwo(call.in(0))[axis] - 1, window.pair("strides", 1)[axis]}) +
                elementCount({lastTwo(call.in(1))[axis] - 1, window.pair("dilations", 1)[axis]}) + 1;
            extra[axis] = std::max(extra[axis], wanted[axis] - whole);
            const int64_t excess = whole + extra[axis] - wanted[axis];
            pads[axis] = window.padding() == "same" ? excess / 2 : excess - excess / 2;
            pads[axis + 2] = excess - pads[axis];
        }
        options["pad"] = listText(pads);
    }
    options["extra"] = Windowed::pairText(extra);
    return window.apply("conv-transpose", options);
}

Converter pool(const QString& operation) {
    return single([operation](const Call& call) {
        const Windowed window(call);
        if (!call.has("kernel_shape")) fail(QObject::tr("It has no kernel_shape."));
        Options options = window.options();
        options["size"] = Windowed::pairText(window.pair("kernel_shape", 1));
        if (call.integer("ceil_mode", 0) != 0) options["ceil"] = "true";
        if (operation == "avgpool" && call.integer("count_include_pad", 0) != 0) options["zeros"] = "true";
        return window.apply(operation, options);
    });
}

Datum convertGemm(const Call& call) {
    const auto matrix = [&](size_t index, const char* flag) {
        return call.integer(flag, 0) != 0 ? call.add(call.in(index), "transpose") : call.in(index);
    };
    const auto times = [&](const Datum& datum, const char* factor) {
        const double number = call.number(factor, 1);
        return number == 1
                   ? datum
                   : call.combine(datum, "mul", Datum::constant(Tensor::of({}, {number}), factor, false));
    };
    const Datum left = matrix(0, "transA");
    const Datum right = matrix(1, "transB");
    const bool hasBias = call.has(2) && call.number("beta", 1) != 0;
    if (hasBias && call.in(2).isConstant() && call.number("alpha", 1) == 1)
        return call.builder.add(left, "matmul", {{"bias", times(call.in(2), "beta").asset()}}, {right});
    Datum product = times(call.combine(left, "matmul", right), "alpha");
    return hasBias ? call.combine(product, "add", times(call.in(2), "beta")) : product;
}

Datum convertBatchNorm(const Call& call) {
    if (call.integer("training_mode", 0) != 0 || call.node.outputs.size() > 1)
        throw Unsupported(QObject::tr("It is in training mode. Call eval() before the export."));
    if (call.integer("spatial", 1) == 0 && call.in(1).rank() > 1)
        throw Unsupported(QObject::tr("It has statistics for each position."));
    Options options{{"weight", call.in(1).asset()},
                    {"bias", call.in(2).asset()},
                    {"mean", call.in(3).asset()},
                    {"var", call.in(4).asset()}};
    if (call.number("epsilon", 1e-5) != 1e-5) options["epsilon"] = exactText(call.number("epsilon", 0));
    if (call.in(0).rank() != 4 && call.in(0).rank() > 1) options["axis"] = "1";
    return call.add(call.in(0), "batchnorm", options);
}

} // namespace

Converters layerConverters() {
    return {
        {"Conv", single(convertConv)},
        {"ConvTranspose", single(convertConvTranspose)},
        {"MaxPool", pool("maxpool")},
        {"AveragePool", pool("avgpool")},
        {"Gemm", single(convertGemm)},
        {"MatMul", single([](const Call& call) { return call.combine(call.in(0), "matmul", call.in(1)); })},
        {"BatchNormalization", single(convertBatchNorm)}};
}

} // namespace convscope::model
