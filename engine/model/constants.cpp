// Nodes that models use to work out shapes. They have no steps, so their inputs must be known at load.

#include <numeric>

#include "engine/io/file_limits.h"
#include "engine/model/builder.h"

namespace convscope::model {
namespace {

/// Fractions are f32, as in most models, unless the node reads or asks for f64.
Datum listOf(const Call& call, const Shape& shape, const std::vector<double>& values, bool isInteger) {
    const bool isWide = isInteger || io::storedTypeOfOnnx(call.integer("to", 0)) == StoredType::F64 ||
                        std::ranges::any_of(call.inputs, [](const std::optional<Datum>& input) {
                            return input && input->values && !input->isInteger &&
                                   std::get<Tensor>(input->values->content).type() == DType::F64;
                        });
    return Datum::constant(Tensor::of(shape, values, isWide ? DType::F64 : DType::F32), call.node.outputs[0],
                           isInteger);
}

Datum convertConstant(const Call& call) {
    for (const auto& [name, attribute] : call.node.attributes) {
        if (attribute.tensor) return Datum::of(*attribute.tensor, call.node.outputs[0]);
        if (name.startsWith("value_int") || name.startsWith("value_float")) {
            return listOf(call, name.endsWith(u's') ? Shape{std::ssize(attribute.numbers)} : Shape(),
                          attribute.numbers, name.startsWith("value_int"));
        }
    }
    throw Unsupported(QObject::tr("Its value is text, or sparse."));
}

Datum convertShape(const Call& call) {
    const Shape& shape = call.in(0).shape;
    const auto place = [&](const char* attribute, int64_t otherwise) {
        const int64_t axis = call.integer(attribute, otherwise);
        return shape.begin() +
               std::clamp<int64_t>(axis < 0 ? axis + std::ssize(shape) : axis, 0, std::ssize(shape));
    };
    const auto start = place("start", 0);
    const std::vector<double> sizes(start, std::max(start, place("end", std::ssize(shape))));
    return listOf(call, {std::ssize(sizes)}, sizes, true);
}

Datum convertConstantOfShape(const Call& call) {
    const std::optional<io::OnnxTensor> given =
        call.has("value") ? call.node.attributes.at("value").tensor : std::nullopt;
    const Datum value = given ? Datum::of(*given, call.node.outputs[0]) : listOf(call, {}, {0}, false);
    const Shape shape = call.in(0).integers();
    if (std::ranges::count(shape, 0) > 0 && std::ranges::min(shape) == 0)
        return listOf(call, shape, {}, value.isInteger);
    Datum one = call.reshaped(value, {});
    return shape.empty() ? one : call.add(one, "expand", {{"shape", listText(shape)}});
}

Datum convertRange(const Call& call) {
    const auto numberAt = [&](size_t index) {
        return call.reshaped({call.in(index).shape, {}, call.in(index).asset()}, {}).numbers()[0];
    };
    const double start = numberAt(0);
    const double step = numberAt(2);
    const int64_t count = std::max<int64_t>(toInteger(std::ceil((numberAt(1) - start) / step)), 0);
    if (count > io::limit::textCells) fail(QObject::tr("It would make %1 values."), count);
    std::vector<double> values(count);
    for (int64_t at = 0; at < count; ++at) values[at] = start + static_cast<double>(at) * step;
    return listOf(call, {count}, values, call.in(0).isInteger);
}

/// Applies `function` to the inputs' values, broadcast together.
Datum mapped(const Call& call, size_t count, bool isInteger,
             const std::function<double(const double*)>& function) {
    std::vector<Datum> operands;
    for (size_t index = 0; index < count; ++index)
        operands.push_back({call.in(index).shape, {}, call.in(index).asset(), call.in(index).isInteger});
    // The first takes on all the shapes, and the others then its.
    for (size_t turn = 1; turn < 2 * count - 1; ++turn) {
        Datum& grown = operands[turn < count ? 0 : turn - count + 1];
        const Shape shape = operands[turn < count ? turn : 0].shape;
        if (!shape.empty() && shape != grown.shape)
            grown = call.add(grown, "expand", {{"shape", listText(shape)}});
    }
    std::vector<double> values(elementCount(operands[0].shape));
    for (int64_t at = 0; at < std::ssize(values); ++at) {
        double arguments[3] = {};
        for (size_t index = 0; index < count; ++index)
            arguments[index] = std::get<Tensor>(operands[index].values->content).at(at);
        values[at] = function(arguments);
    }
    return listOf(call, operands[0].shape, values, isInteger);
}

Datum tested(const Call& call, size_t count, const std::function<bool(const double*)>& test) {
    Datum result = mapped(call, count, true, [&](const double* x) { return test(x) ? 1.0 : 0.0; });
    result.isTruth = true;
    return result;
}

Datum converted(const Call& call, bool toWhole, bool toTruth) {
    if (toTruth) return tested(call, 1, [](const double* x) { return x[0] != 0; });
    Datum result = call.in(0);
    result.isTruth = false;
    if (result.isInteger == toWhole || (!result.isConstant() && !toWhole)) {
        result.isInteger = toWhole;
        return result;
    }
    return mapped(call, 1, toWhole, [toWhole](const double* x) { return toWhole ? std::trunc(x[0]) : x[0]; });
}

Datum convertCast(const Call& call) {
    const std::optional<StoredType> type = io::storedTypeOfOnnx(call.integer("to", 0));
    if (!type || type == StoredType::F8E4M3 || type == StoredType::F8E5M2)
        throw Unsupported(QObject::tr("It casts to text or to a packed format."));
    return converted(call, isWhole(*type), type == StoredType::Bool);
}

template <class Test>
Converter comparison(Test test) {
    return single([test](const Call& call) {
        return tested(call, 2, [test](const double* x) { return test(x[0], x[1]); });
    });
}

} // namespace

Converters constantConverters() {
    return {
        {"Constant", single(convertConstant)},
        {"Shape", single(convertShape)},
        {"Size", single([](const Call& call) {
             return listOf(call, {}, {static_cast<double>(elementCount(call.in(0).shape))}, true);
         })},
        {"ConstantOfShape", single(convertConstantOfShape)},
        {"Range", single(convertRange)},
        {"Cast", single(convertCast)},
        {"CastLike",
         single([](const Call& call) { return converted(call, call.in(1).isInteger, call.in(1).isTruth); })},
        {"ReduceProd", single([](const Call& call) {
             if (!call.has(1) && call.integer("noop_with_empty_axes", 0) != 0) return call.in(0);
             if (call.in(0).rank() != 1) throw Unsupported(QObject::tr("It multiplies more than a list."));
             const std::vector<double> factors = call.in(0).numbers();
             return listOf(call, Shape(call.integer("keepdims", 1) != 0 ? 1 : 0, 1),
                           {std::accumulate(factors.begin(), factors.end(), 1.0, std::multiplies())},
                           call.in(0).isInteger);
         })},
        {"Equal", comparison(std::equal_to())},
        {"Less", comparison(std::less())},
        {"LessOrEqual", comparison(std::less_equal())},
        {"Greater", comparison(std::greater())},
        {"GreaterOrEqual", comparison(std::greater_equal())},
        {"And", comparison([](double a, double b) { return a != 0 && b != 0; })},
        {"Or", comparison([](double a, double b) { return a != 0 || b != 0; })},
        {"Not",
         single([](const Call& call) { return tested(call, 1, [](const double* x) { return x[0] == 0; }); })},
        {"Where", single([](const Call& call) {
             return mapped(call, 3, call.in(1).isInteger,
                           [](const double* x) { return x[0] != 0 ? x[1] : x[2]; });
         })}};
}

} // namespace convscope::model
