// Nodes that work value by value, or fold axes.

#include <numeric>

#include "engine/model/builder.h"
#include "engine/ops/operation.h"
#include "engine/ops/shapes.h"

namespace convscope::model {
namespace {

/// Before opset 7, the second input's axes line up at `axis`, and not at the end.
Datum alignedAt(const Call& call, const Datum& second, int64_t axis) {
    Shape shape = second.shape;
    const int rank = call.in(0).rank();
    shape.resize(std::max(rank - checkedAxis(axis, rank), second.rank()), 1);
    return shape == second.shape ? second : call.reshaped(second, shape);
}

Datum secondOf(const Call& call) {
    return call.opset < 7 && call.has("axis") ? alignedAt(call, call.in(1), call.integer("axis", 0))
                                              : call.in(1);
}

/// Integers stay integers.
Datum truncated(const Call& call, const Datum& datum) {
    if (!datum.isInteger) return datum;
    return call.combine(datum, "sub",
                        call.combine(datum, "rem", Datum::constant(Tensor::of({}, {1}), "1", true)));
}

Converter commutative(const QString& operation) {
    return single([operation](const Call& call) {
        Datum total = call.in(0);
        for (size_t index = 1; index < call.inputs.size(); ++index) {
            const Datum next = index == 1 ? secondOf(call) : call.in(index);
            total = total.isConstant() ? call.combine(next, operation, total)
                                       : call.combine(total, operation, next);
        }
        return total;
    });
}

Datum convertDiv(const Call& call) {
    const Datum divisor = secondOf(call);
    if (!call.in(0).isInteger) return call.combine(call.in(0), "div", divisor);
    return call.combine(call.combine(call.in(0), "sub", call.combine(call.in(0), "rem", divisor)), "div",
                        divisor);
}

Datum convertMod(const Call& call) {
    Datum remainder = call.combine(call.in(0), "rem", call.in(1));
    if (call.integer("fmod", 0) != 0) return remainder;
    if (!remainder.isInteger) throw Unsupported(QObject::tr("It needs fmod=1 for fractions."));
    return call.combine(call.combine(remainder, "add", call.in(1)), "rem", call.in(1)); // the divisor's sign
}

Datum convertPow(const Call& call) {
    const Datum exponent = secondOf(call);
    if (!exponent.isConstant() || elementCount(exponent.shape) != 1 || exponent.rank() > call.in(0).rank())
        return truncated(call, call.combine(call.in(0), "power", exponent));
    return truncated(call, call.add(call.in(0), "pow", {{"exponent", listText(exponent.numbers())}}));
}

Datum convertPrelu(const Call& call) {
    const bool isPerChannel = call.opset < 7 && call.in(1).rank() == 1 && call.in(0).rank() > 1;
    return call.combine(call.in(0), "prelu", isPerChannel ? alignedAt(call, call.in(1), 1) : call.in(1));
}

Datum convertClip(const Call& call) {
    Options options;
    for (const auto& [index, key] : {std::pair(1, "min"), {2, "max"}}) {
        if (call.has(index) || call.has(key)) options[key] = listText(call.numbersAt(index, key));
    }
    return call.add(call.in(0), "clamp", options);
}

Datum convertDropout(const Call& call) {
    if (call.has(2) && call.in(2).numbers()[0] != 0)
        throw Unsupported(QObject::tr("It is in training mode. Call eval() before the export."));
    return call.in(0);
}

/// Its attributes have the names of the step's settings, and the same defaults.
Converter function(const QString& operation) {
    return single([operation](const Call& call) {
        Options options;
        for (const char* key : {"alpha", "beta"}) {
            if (call.has(key) && findSetting(findOperation(operation)->settings, key) != nullptr)
                options[key] = exactText(call.number(key, 0));
        }
        return call.add(call.in(0), operation, options);
    });
}

QString axesFrom(int64_t first, const Datum& datum) {
    Shape axes(datum.rank() - checkedAxis(first, datum.rank()));
    std::iota(axes.begin(), axes.end(), datum.rank() - std::ssize(axes));
    return listText(axes);
}

Converter softmax(const QString& operation) {
    return single([operation](const Call& call) {
        // Before opset 13, it took all the axes from `axis` on as one.
        return call.add(call.in(0), operation,
                        {{"axis", call.opset < 13 ? axesFrom(call.integer("axis", 1), call.in(0))
                                                  : toText(call.integer("axis", -1))}});
    });
}

Converter reduction(const QString& operation) {
    return single([operation](const Call& call) {
        const Shape axes = call.integersAt(1, "axes");
        if (axes.empty() && call.integer("noop_with_empty_axes", 0) != 0) return call.in(0);
        Datum result = call.add(
            call.in(0), operation,
            {{"axis", listText(axes)}, {"keepdims", call.integer("keepdims", 1) != 0 ? "true" : "false"}});
        return operation == "mean" ? truncated(call, result) : result;
    });
}

Converter globalPool(const QString& operation) {
    return single([operation](const Call& call) {
        return call.add(call.in(0), operation, {{"axis", axesFrom(2, call.in(0))}});
    });
}

/// Layer and instance normalisation, over the axes from `firstAxis` on. Their weights line up at
/// `weightAxis`.
Datum normalised(const Call& call, int64_t firstAxis, int64_t weightAxis) {
    const Options over{{"axis", axesFrom(firstAxis, call.in(0))}};
    const Datum centred = call.combine(call.in(0), "sub", call.add(call.in(0), "mean", over));
    const Datum variance = call.add(call.add(centred, "pow"), "mean", over);
    const Datum epsilon = Datum::constant(Tensor::of({}, {call.number("epsilon", 1e-5)}), "epsilon", false);
    const Datum unit = call.combine(centred, "div", call.add(call.combine(variance, "add", epsilon), "sqrt"));
    Datum scaled = call.combine(unit, "mul", alignedAt(call, call.in(1), weightAxis));
    return call.has(2) ? call.combine(scaled, "add", alignedAt(call, call.in(2), weightAxis)) : scaled;
}

} // namespace

Converters arithmeticConverters() {
    Converters all{
        {"Add", commutative("add")},
        {"Sum", commutative("add")},
        {"Mul", commutative("mul")},
        {"Max", commutative("maximum")},
        {"Min", commutative("minimum")},
        {"Sub", single([](const Call& call) { return call.combine(call.in(0), "sub", secondOf(call)); })},
        {"Div", single(convertDiv)},
        {"Mod", single(convertMod)},
        {"Pow", single(convertPow)},
        {"PRelu", single(convertPrelu)},
        {"Clip", single(convertClip)},
        {"Dropout", single(convertDropout)},
        {"Identity", single([](const Call& call) { return call.in(0); })},
        {"Reciprocal", single([](const Call& call) {
             return call.add(call.in(0), "pow", {{"exponent", "-1"}});
         })},
        {"Gelu", single([](const Call& call) {
             return call.add(call.in(0), call.text("approximate", {}) == "tanh" ? "gelu-tanh" : "gelu");
         })},
        {"LeakyRelu", function("leaky-relu")},
        {"HardSigmoid", function("hard-sigmoid")},
        {"HardSwish", function("hard-swish")},
        {"Softmax", softmax("softmax")},
        {"LogSoftmax", softmax("log-softmax")},
        {"ReduceMean", reduction("mean")},
        {"ReduceSum", reduction("sum")},
        {"ReduceMax", reduction("max")},
        {"GlobalAveragePool", globalPool("mean")},
        {"GlobalMaxPool", globalPool("max")},
        {"InstanceNormalization", single([](const Call& call) { return normalised(call, 2, 1); })},
        {"LayerNormalization",
         single([](const Call& call) { return normalised(call, call.integer("axis", -1), -1); })}};
    for (const QString name : {"Abs", "Ceil", "Cos", "Erf", "Exp", "Floor", "Log", "Neg", "Relu", "Round",
                               "Sigmoid", "Sin", "Sqrt", "Tan", "Tanh"}) {
        all[name] = function(name.toLower());
    }
    return all;
}

} // namespace convscope::model
