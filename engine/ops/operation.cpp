#include "engine/ops/operation.h"

#include <QCryptographicHash>

#include "engine/core/error.h"

namespace convscope {
namespace {

QByteArray keyOf(const QStringList& parts) {
    return QCryptographicHash::hash(parts.join(QChar(0)).toUtf8(), QCryptographicHash::Sha1).toHex();
}

std::vector<Operation> listOperations() {
    std::vector<Operation> all{inputStep(), convOperation(), matmulOperation()};
    for (const auto& more : {unaryOperations(), binaryOperations(), reducingOperations()}) {
        all.insert(all.end(), more.begin(), more.end());
    }
    for (Operation& operation : all) {
        if (operation.name != inputOperation) {
            operation.settings.push_back(
                {"from", Setting::Kind::StepName, "", QObject::tr("Reads"),
                 QObject::tr("The earlier step to read, in place of the one before.")});
        }
        operation.settings.push_back({"as", Setting::Kind::Text, "", QObject::tr("Name"),
                                      QObject::tr("A name by which later steps can read this result.")});
    }
    return all;
}

} // namespace

const std::vector<Operation>& operations() {
    static const std::vector<Operation> all = listOperations();
    return all;
}

const Operation* findOperation(const QString& name) {
    for (const Operation& operation : operations()) {
        if (operation.name == name) return &operation;
    }
    return nullptr;
}

StepContext::StepContext(Plan& plan, const Experiment& experiment, const Settings& values)
    : step(experiment.steps[plan.results.size()]),
      settings(values),
      plan_(plan),
      experiment_(experiment),
      index_(static_cast<int>(plan.results.size())),
      firstNode_(plan.nodes.size()) {
    plan.sources.push_back(-1);
    if (!step.name().isEmpty() && resultNamed(step.name())) {
        fail(QObject::tr("An earlier step is already named “%1”."), step.name());
    }
    if (parseNumber(step.name())) settings.reject("as", QObject::tr("a name that is not a number"));
}

std::optional<int> StepContext::resultNamed(const QString& name) const {
    for (int earlier = 0; earlier < index_; ++earlier) {
        if (experiment_.steps[earlier].name() == name) return plan_.results[earlier];
    }
    return std::nullopt;
}

int StepContext::input() {
    if (index_ == 0) fail(QObject::tr("There is no input before it."));
    const std::optional<int> node =
        settings.has("from") ? resultNamed(settings.text("from")) : plan_.results.back();
    if (!node) fail(QObject::tr("No earlier step is named “%1”."), settings.text("from"));
    return plan_.sources.back() = *node;
}

int StepContext::operand(const QString& key, const Shape& usualShape) {
    const Value value = settings.required(key);
    if (const std::optional<int> named = value.asset ? std::nullopt : resultNamed(value.text)) return *named;
    return addConstant(sourceOf(value, {.shape = usualShape}));
}

int StepContext::addConstant(const Source& source, const QString& variant) {
    plan_.nodes.push_back(
        {.key = keyOf({nameOf(type()), source.identity, toText(source.shape), variant}),
         .shape = source.shape,
         .step = index_,
         .make = [source, type = type()] { return source.make(type).reshaped(source.shape); }});
    return static_cast<int>(plan_.nodes.size()) - 1;
}

int StepContext::add(const Problem& problem, Shape shape, std::vector<int> inputs) {
    // Names and files count through the keys of the inputs, so renaming a step recomputes nothing.
    QStringList parts{step.operation, toText(static_cast<int>(products())),
                      toText(plan_.nodes.size() - firstNode_)};
    for (const Setting& setting : findOperation(step.operation)->settings) {
        if (setting.kind < Setting::Kind::Tensor) parts << settings.text(setting.key);
    }
    for (const int input : inputs) parts << plan_.nodes[input].key;
    plan_.nodes.push_back({keyOf(parts), std::move(shape), index_, nullptr, problem, std::move(inputs)});
    return static_cast<int>(plan_.nodes.size()) - 1;
}

} // namespace convscope
