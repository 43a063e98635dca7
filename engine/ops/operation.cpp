#include "engine/ops/operation.h"

#include <QCryptographicHash>

#include "engine/core/error.h"

namespace convscope {
namespace {

QByteArray keyOf(const QStringList& parts) {
    return QCryptographicHash::hash(parts.join(QChar(0)).toUtf8(), QCryptographicHash::Sha1).toHex();
}

std::vector<Operation> listOperations() {
    std::vector<Operation> all{inputStep(), convOperation(), convTransposeOperation(), matmulOperation()};
    for (const auto& more :
         {unaryOperations(), binaryOperations(), reducingOperations(), std::vector{batchNormOperation()},
          resamplingOperations(), rearrangingOperations()}) {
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

QString operandNaming(const QString& name) {
    return parseNumber(name) ? u'@' + name : name;
}

QStringList namesReadBy(const Step& step) {
    QStringList names{step.value("from").text};
    if (const Value with = step.value("with"); !with.asset) {
        names << with.text;
        for (const QString& part : with.text.split(u','))
            names << (part.startsWith(u'@') ? part.sliced(1) : part);
    }
    names.removeAll(QString());
    return names;
}

void renameRead(Step& step, const QString& from, const QString& to) {
    if (step.value("from").text == from) step.settings["from"] = to;
    const Value with = step.value("with");
    if (with.asset || with.text.isEmpty()) return;
    QStringList parts = with.text == from ? QStringList(from) : with.text.split(u',');
    for (QString& part : parts) {
        if (part == from || part == u'@' + from) part = operandNaming(to);
    }
    step.settings["with"] = parts.join(u',');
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
}

std::optional<int> StepContext::resultNamed(const QString& name) const {
    const auto found = plan_.stepsByName.find(name);
    return found == plan_.stepsByName.end() ? std::nullopt : std::optional(plan_.results[found->second]);
}

int StepContext::input(bool mayBeEmpty) {
    if (index_ == 0) fail(QObject::tr("There is no input before it."));
    const std::optional<int> node =
        settings.has("from") ? resultNamed(settings.text("from")) : plan_.results.back();
    if (!node) fail(QObject::tr("No earlier step is named “%1”."), settings.text("from"));
    return plan_.sources.back() = mayBeEmpty ? *node : filled(*node);
}

int StepContext::filled(int node) const {
    if (elementCount(shapeOf(node)) == 0)
        fail(QObject::tr("Its input is %1, so it is empty."), shapeOf(node));
    return node;
}

std::optional<int> StepContext::resultMeantBy(const QString& text) const {
    if (parseNumber(text) && resultNamed(text)) {
        fail(QObject::tr("%1 is both a number and a step's name. Write @%1 for the step, or %1/1 for the "
                         "number."),
             text);
    }
    const std::optional<int> named = resultNamed(text);
    return named || !text.startsWith(u'@') ? named : resultNamed(text.sliced(1));
}

int StepContext::operand(const QString& key, const Shape& usualShape) {
    const Value value = settings.required(key);
    const std::optional<int> named = value.asset ? std::nullopt : resultMeantBy(value.text);
    return filled(named ? *named : addConstant(sourceOf(value, {.shape = usualShape})));
}

std::vector<int> StepContext::operands(const QString& key, const Shape& usualShape) {
    const Value value = settings.required(key);
    const QStringList names = value.text.split(u',');
    if (value.asset || resultMeantBy(value.text) || !resultMeantBy(names[0]))
        return {operand(key, usualShape)};
    std::vector<int> nodes;
    for (const QString& name : names) {
        const std::optional<int> node = resultMeantBy(name);
        if (!node) fail(QObject::tr("No earlier step is named “%1”."), name);
        nodes.push_back(filled(*node));
    }
    return nodes;
}

int StepContext::addConstant(const Source& source, const QString& variant) {
    plan_.nodes.push_back(
        {.key = keyOf({nameOf(type()), source.identity, toText(source.shape), variant}),
         .shape = source.shape,
         .step = index_,
         .make = [source, type = type()] { return source.make(type).reshaped(source.shape); }});
    return static_cast<int>(plan_.nodes.size()) - 1;
}

QString StepContext::description() const {
    // Names and files count through the keys of the inputs, so renaming a step recomputes nothing.
    QStringList parts{step.operation, toText(static_cast<int>(products())),
                      toText(plan_.nodes.size() - firstNode_)};
    for (const Setting& setting : findOperation(step.operation)->settings) {
        if (!setting.holdsTensor() && setting.key != "from" && setting.key != "as")
            parts << settings.text(setting.key);
    }
    return parts.join(QChar(0)) + QChar(0);
}

int StepContext::add(const Problem& problem, Shape shape, std::vector<int> inputs) {
    QStringList parts{description()};
    for (const int input : inputs) parts << plan_.nodes[input].key;
    plan_.nodes.push_back({keyOf(parts), std::move(shape), index_, nullptr, problem, std::move(inputs)});
    return static_cast<int>(plan_.nodes.size()) - 1;
}

} // namespace convscope
