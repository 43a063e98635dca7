#include "engine/ops/nodes.h"

namespace convscope {
namespace {

/// The settings, if any, become the activation's first and second parameter.
Operation unaryOperation(const QString& name, Function function, const QString& summary,
                         const SettingsTable& table = {}) {
    const bool isActivation = function <= Function::HardSwish;
    return {name, isActivation ? QObject::tr("Activations") : QObject::tr("Functions"), summary, table,
            [function, table](StepContext& context) {
                // Rounded as the data is, or a stored 0.1 would lie above a threshold of 0.1.
                const auto setting = [&](size_t index) {
                    if (index >= table.size()) return 0.0;
                    return Tensor::of({}, {context.settings.number(table[index].key)}, context.type()).at(0);
                };
                return addFunction(context, {function, setting(0), setting(1)}, context.input());
            }};
}

Setting parameter(const QString& key, const QString& fallback, const QString& label, const QString& help) {
    return {key, Setting::Kind::Number, fallback, label, help};
}

Operation binaryOperation(const QString& name, Operator op, const QString& summary) {
    return {name,
            QObject::tr("Two inputs"),
            summary,
            {{"with", Setting::Kind::Operand, "", QObject::tr("With"),
              QObject::tr("The second input: a number, a file or a step's name.")}},
            [op](StepContext& context) {
                const int left = context.input();
                return addPair(context, op, left, context.operand("with", context.shapeOf(left)));
            }};
}

} // namespace

std::vector<Operation> unaryOperations() {
    using F = Function;
    return {
        unaryOperation("relu", F::Relu, "max(x, 0)"),
        unaryOperation("leaky-relu", F::LeakyRelu, QObject::tr("x, or alpha × x below 0"),
                       {parameter("alpha", "0.01", QObject::tr("Slope"), QObject::tr("The slope below 0."))}),
        unaryOperation("sigmoid", F::Sigmoid, "1 / (1 + exp(−x))"),
        unaryOperation("tanh", F::Tanh, QObject::tr("The hyperbolic tangent")),
        unaryOperation("gelu", F::Gelu, "x × (1 + erf(x / √2)) / 2"),
        unaryOperation("gelu-tanh", F::GeluTanh, QObject::tr("GELU, approximated with tanh")),
        unaryOperation("silu", F::Silu, "x × sigmoid(x)"),
        unaryOperation(
            "hard-sigmoid", F::HardSigmoid, QObject::tr("alpha × x + beta, kept within 0..1"),
            {parameter("alpha", "0.2", QObject::tr("Slope"), QObject::tr("ONNX uses 0.2 and PyTorch 1/6.")),
             parameter("beta", "0.5", QObject::tr("Offset"), QObject::tr("The value at 0."))}),
        unaryOperation("hard-swish", F::HardSwish, "x × clamp(x / 6 + 1/2, 0, 1)"),
        unaryOperation("abs", F::Abs, QObject::tr("The absolute value")),
        unaryOperation("neg", F::Neg, "−x"),
        unaryOperation(
            "clamp", F::Clamp, QObject::tr("Keep within limits"),
            {parameter("min", "-inf", QObject::tr("Minimum"), QObject::tr("Lower values become this.")),
             parameter("max", "inf", QObject::tr("Maximum"), QObject::tr("Higher values become this."))}),
        unaryOperation(
            "threshold", F::Threshold, QObject::tr("1 above a level, and 0 at or below it"),
            {parameter("at", "0.5", QObject::tr("Level"), QObject::tr("Values above this become 1."))}),
        unaryOperation("pow", F::Pow, QObject::tr("Raise to a power"),
                       {parameter("exponent", "2", QObject::tr("Exponent"), QObject::tr("The power."))}),
        unaryOperation("sqrt", F::Sqrt, QObject::tr("The square root")),
        unaryOperation("exp", F::Exp, QObject::tr("e to the power x")),
        unaryOperation("log", F::Log, QObject::tr("The natural logarithm")),
        unaryOperation("erf", F::Erf, QObject::tr("The error function")),
        unaryOperation("sin", F::Sin, QObject::tr("The sine, in radians")),
        unaryOperation("cos", F::Cos, QObject::tr("The cosine, in radians")),
        unaryOperation("tan", F::Tan, QObject::tr("The tangent, in radians")),
        unaryOperation("floor", F::Floor, QObject::tr("Round down")),
        unaryOperation("ceil", F::Ceil, QObject::tr("Round up")),
        unaryOperation("round", F::Round, QObject::tr("Round to the nearest, halves to even")),
    };
}

std::vector<Operation> binaryOperations() {
    return {binaryOperation("add", Operator::Add, "a + b"),
            binaryOperation("sub", Operator::Sub, "a − b"),
            binaryOperation("mul", Operator::Mul, "a × b"),
            binaryOperation("div", Operator::Div, "a / b"),
            binaryOperation("rem", Operator::Rem, QObject::tr("The remainder of a / b, with the sign of a")),
            binaryOperation("hypot", Operator::Hypot, "√(a² + b²)"),
            binaryOperation("power", Operator::Power, QObject::tr("a to the power b")),
            binaryOperation("maximum", Operator::Maximum, QObject::tr("The larger of a and b")),
            binaryOperation("minimum", Operator::Minimum, QObject::tr("The smaller of a and b")),
            binaryOperation("prelu", Operator::Prelu, QObject::tr("a, or a × b where a is below 0"))};
}

} // namespace convscope
