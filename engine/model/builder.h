#pragma once

#include "engine/core/error.h"
#include "engine/io/onnx/model.h"
#include "engine/ops/plan.h"

namespace convscope::model {

/// Thrown for a node that is valid, but that we cannot run. The rest of the model still opens.
class Unsupported : public Error {
public:
    using Error::Error;
};

/// A tensor of the graph.
struct Datum {
    Shape shape;
    /// The step that yields it. Empty for a constant.
    QString step;
    /// Set for a constant, and for a later input that a tensor file feeds.
    AssetPtr values;
    bool isInteger = false;
    /// Whether a constant was worked out from the size of an input.
    bool followsSize = false;
    bool isTruth = false;
    /// For such an input: whether a converter has taken its values as fixed.
    std::shared_ptr<bool> isFrozen;

    static Datum constant(const Tensor& values, const QString& name, bool isInteger);
    /// Throws if its values could not be read.
    static Datum of(const io::OnnxTensor& tensor, const QString& name);

    bool isConstant() const { return step.isEmpty(); }
    int rank() const { return static_cast<int>(shape.size()); }
    /// These throw Unsupported unless the values are known before the model runs.
    const AssetPtr& asset() const;
    std::vector<double> numbers() const;
    Shape integers() const;
};

using Options = std::map<QString, Value>;

/// "1,2,3".
QString listText(const Shape& integers);
QString listText(const std::vector<double>& numbers);
/// Saturates, since models write "to the end" as the largest integer.
int64_t toInteger(double number);

/// Gathers steps, and knows each one's shape at once.
class Builder {
public:
    explicit Builder(DType type = DType::F32) : plan_{type} {}

    /// How many items are fed to a model that was written for one at a time.
    int64_t itemsForOne = 1;

    Datum addInput(Step step, const QString& name);
    /// Adds a step that reads `from`. If all that it reads is constant, it is computed here and now instead.
    Datum add(const Datum& from, const QString& operation, const Options& options = {},
              const std::vector<Datum>& with = {});
    /// The same values from a step of their own that is called `name`, unless they are constant.
    Datum named(const Datum& datum, const QString& name);
    /// Steps from here on are part of one node. Until `named`, they are called after `name`.
    void beginNode(const QString& name);
    /// Forgets the steps of a node that was given up.
    void dropNode();

    /// Without inputs that nothing reads but the first, and with `last` at the end.
    std::vector<Step> finish(const std::optional<Datum>& last);

private:
    Datum append(Step step);
    Datum addStep(const Datum& from, const QString& operation, Options options,
                  const std::vector<Datum>& with);
    QString stepOf(const Datum& datum);
    Value operandOf(const Datum& datum, int rank) const;

    Experiment experiment_;
    Plan plan_;
    QString nodeName_;
    size_t nodeStart_ = 0;
};

/// One node, as its converter sees it.
struct Call {
    Builder& builder;
    const io::OnnxNode& node;
    int64_t opset;
    /// Unset where the node leaves one out.
    std::vector<std::optional<Datum>> inputs;

    bool has(size_t index) const {
        return index < inputs.size() && inputs[index] && elementCount(inputs[index]->shape) > 0;
    }
    const Datum& in(size_t index) const;

    bool has(const char* attribute) const { return node.attributes.contains(attribute); }
    double number(const char* attribute, double otherwise) const;
    int64_t integer(const char* attribute, int64_t otherwise) const;
    QString text(const char* attribute, const QString& otherwise) const;
    Shape integers(const char* attribute, const Shape& otherwise = {}) const;
    /// What older opsets give as an attribute, and newer ones as an input. Empty if neither is there.
    std::vector<double> numbersAt(size_t index, const char* attribute) const;
    Shape integersAt(size_t index, const char* attribute) const;

    Datum add(const Datum& from, const QString& operation, const Options& options = {}) const {
        return builder.add(from, operation, options);
    }
    Datum combine(const Datum& left, const QString& operation, const Datum& right) const {
        return builder.add(left, operation, {}, {right});
    }
    Datum reshaped(const Datum& from, Shape shape) const;
};

/// Returns the node's outputs, or the first few of them.
using Converter = std::function<std::vector<Datum>(const Call&)>;
using Converters = std::map<QString, Converter>;

/// A converter for a node with one output.
inline Converter single(const std::function<Datum(const Call&)>& convert) {
    return [convert](const Call& call) { return std::vector{convert(call)}; };
}

Converters arithmeticConverters();
Converters layerConverters();
Converters shapeConverters();
Converters constantConverters();

} // namespace convscope::model
