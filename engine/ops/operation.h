#pragma once

#include "engine/ops/plan.h"
#include "engine/ops/presets.h"
#include "engine/ops/settings.h"

namespace convscope {

/// What an operation sees while it adds its nodes to a plan.
class StepContext {
public:
    StepContext(Plan& plan, const Experiment& experiment, const Settings& values);

    const Step& step;
    const Settings& settings;

    DType type() const { return plan_.type; }
    Products products() const { return type() == DType::F32 ? experiment_.products : Products::Full; }
    /// The node that this step reads.
    int input(bool mayBeEmpty = false);
    Shape shapeOf(int node) const { return plan_.nodes[node].shape; }
    /// The node for a Tensor or Operand setting. A generator without a shape gets `usualShape`.
    int operand(const QString& key, const Shape& usualShape);
    /// The same for a setting that may also list several steps' names, with commas.
    std::vector<int> operands(const QString& key, const Shape& usualShape);
    /// Tells the next node from any of another step, or of other settings, tensors apart.
    QString description() const;
    /// `source` must describe its values, and `variant` whatever else its `make` does to them.
    int addConstant(const Source& source, const QString& variant = {});
    int add(const Problem& problem, Shape shape, std::vector<int> inputs);

private:
    std::optional<int> resultNamed(const QString& name) const;
    std::optional<int> resultMeantBy(const QString& text) const;
    int filled(int node) const;

    Plan& plan_;
    const Experiment& experiment_;
    int index_;
    size_t firstNode_;
};

/// An operation is data: its settings, and a rule that checks shapes and states the problems to solve.
struct Operation {
    QString name;
    QString group;
    QString summary;
    SettingsTable settings;
    /// Returns the result's node.
    std::function<int(StepContext&)> build;
};

/// In menu order. Each table ends with `from` and `as`.
const std::vector<Operation>& operations();
const Operation* findOperation(const QString& name);
/// How an Operand setting names a step: with @ in front if the name would pass for a number.
QString operandNaming(const QString& name);
/// What `from` and `with` would name, were there such steps.
QStringList namesReadBy(const Step& step);
void renameRead(Step& step, const QString& from, const QString& to);

/// An input step's settings, with those that its preset stands for.
std::map<QString, Value> withPresetSpeltOut(std::map<QString, Value> settings);

// The parts of that list.
Operation inputStep();
Operation convOperation();
Operation convTransposeOperation();
Operation matmulOperation();
Operation batchNormOperation();
std::vector<Operation> unaryOperations();
std::vector<Operation> binaryOperations();
std::vector<Operation> reducingOperations();
std::vector<Operation> resamplingOperations();
std::vector<Operation> rearrangingOperations();

} // namespace convscope
