#include "engine/model/builder.h"

#include <set>

#include "engine/io/file_limits.h"
#include "engine/io/read_options.h"
#include "engine/ops/operation.h"
#include "engine/run/evaluate.h"

namespace convscope::model {
namespace {

Shape toIntegers(const std::vector<double>& numbers) {
    Shape integers(numbers.size());
    std::ranges::transform(numbers, integers.begin(), toInteger);
    return integers;
}

/// Commas separate the names in a list.
QString stepName(QString name) {
    return name.replace(u',', u';');
}

} // namespace

int64_t toInteger(double number) {
    return static_cast<int64_t>(std::isnan(number) ? 0 : std::clamp(number, -0x1p53, 0x1p53));
}

QString listText(const Shape& integers) {
    return listText(std::vector<double>(integers.begin(), integers.end()));
}

QString listText(const std::vector<double>& numbers) {
    QStringList parts;
    for (const double number : numbers) parts << exactText(number);
    return parts.join(u',');
}

Datum Datum::constant(const Tensor& values, const QString& name, bool isInteger) {
    return {values.shape(), {}, assetFromTensor(values, name), isInteger};
}

Datum Datum::of(const io::OnnxTensor& tensor, const QString& name) {
    if (!tensor.type)
        throw Unsupported(fill(QObject::tr("“%1” holds text, complex numbers or packed bits."), name));
    if (tensor.values.isNull()) fail(QObject::tr("The values “%1” cannot be read. %2"), name, tensor.failure);
    Datum datum = constant(tensor.values, name, isWhole(*tensor.type));
    datum.isTruth = tensor.type == StoredType::Bool;
    return datum;
}

const AssetPtr& Datum::asset() const {
    if (!values)
        throw Unsupported(fill(QObject::tr("It needs “%1” to be fixed, but the model computes it."), step));
    if (isFrozen) *isFrozen = true;
    return values;
}

std::vector<double> Datum::numbers() const {
    const auto& tensor = std::get<Tensor>(asset()->content);
    std::vector<double> all = tensor.toVector();
    if (tensor.type() == DType::F32) {
        for (double& number : all) number = shortestDecimal(static_cast<float>(number));
    }
    return all;
}

Shape Datum::integers() const {
    return toIntegers(numbers());
}

Datum Builder::append(Step step) {
    const size_t index = experiment_.steps.size();
    if (index >= io::limit::steps)
        fail(QObject::tr("The model needs more than the limit of %1 steps."), index);
    if (step.name().isEmpty()) step.settings["as"] = fill("%1~%2", nodeName_, index - nodeStart_ + 1);
    experiment_.steps.push_back(std::move(step));
    planNextStep(plan_, experiment_);
    return {plan_.nodes[plan_.results.back()].shape, experiment_.steps.back().name()};
}

Datum Builder::addInput(Step step, const QString& name) {
    step.settings["as"] = stepName(name);
    return append(std::move(step));
}

QString Builder::stepOf(const Datum& datum) {
    return datum.isConstant() ? append({inputOperation, {}, {datum.values}}).step : datum.step;
}

Value Builder::operandOf(const Datum& datum, int rank) const {
    if (!datum.isConstant()) return operandNaming(datum.step);
    if (elementCount(datum.shape) != 1 || datum.rank() > rank || std::isnan(datum.numbers()[0]))
        return datum.values;
    // As a number, which is easy to edit. Many models number their tensors, so it must not look like a name.
    const QString text = exactText(datum.numbers()[0]);
    return parseNumber(text + ".0") ? text + ".0" : text;
}

Datum Builder::addStep(const Datum& from, const QString& operation, Options options,
                       const std::vector<Datum>& with) {
    const bool broadcasts = operation != "matmul" && operation != "concat";
    if (with.size() == 1) options["with"] = operandOf(with[0], broadcasts ? from.rank() : -1);
    if (with.size() > 1) {
        QStringList names;
        for (const Datum& datum : with) names << operandNaming(stepOf(datum));
        options["with"] = names.join(u',');
    }
    options["from"] = stepOf(from);
    // Defaults are left out, so that the list of steps shows what is particular.
    std::erase_if(options, [&table = findOperation(operation)->settings](const auto& option) {
        return !option.second.asset && option.second.text == findSetting(table, option.first)->fallback;
    });
    return append({operation, options});
}

Datum Builder::add(const Datum& from, const QString& operation, const Options& options,
                   const std::vector<Datum>& with) {
    Datum result;
    if (from.isConstant() && std::ranges::all_of(with, &Datum::isConstant)) {
        Builder folder(from.isInteger ? DType::F64 : std::get<Tensor>(from.values->content).type());
        folder.addStep(from, operation, options, with);
        Cache none(0);
        Progress progress;
        const Tensor values =
            evaluate(folder.plan_, folder.plan_.results.back(), openBackend("cpu", 0), none, progress).tensor;
        result = Datum::constant(values, from.values->name, false);
    } else {
        result = addStep(from, operation, options, with);
    }
    result.isInteger = from.isInteger;
    result.isTruth = from.isTruth;
    return result;
}

void Builder::beginNode(const QString& name) {
    nodeName_ = stepName(name);
    nodeStart_ = experiment_.steps.size();
}

void Builder::dropNode() {
    for (; experiment_.steps.size() > nodeStart_; experiment_.steps.pop_back())
        unplanLastStep(plan_, experiment_);
}

Datum Builder::named(const Datum& datum, const QString& name) {
    if (datum.isConstant()) return datum;
    const bool isOwn = std::cmp_greater_equal(plan_.stepsByName.at(datum.step), nodeStart_);
    Datum result = isOwn ? datum : add(datum, "pass");
    const int index = plan_.stepsByName.at(result.step);
    plan_.stepsByName.erase(result.step);
    experiment_.steps[index].settings["as"] = result.step = stepName(name);
    plan_.stepsByName[result.step] = index;
    return result;
}

std::vector<Step> Builder::finish(const std::optional<Datum>& last) {
    std::vector<Step>& steps = experiment_.steps;
    if (last) {
        const QString name = stepOf(*last);
        if (steps.back().name() != name) steps.push_back({"pass", {{"from", name}}});
    }
    std::set<QString> read{steps.front().name(), steps.back().name()};
    for (const Step& step : steps) {
        for (const QString& name : namesReadBy(step)) read.insert(name);
    }
    std::erase_if(steps, [&](const Step& step) { return step.isInput() && !read.contains(step.name()); });
    for (size_t index = 1; index < steps.size(); ++index) {
        if (steps[index].value("from").text == steps[index - 1].name()) steps[index].settings.erase("from");
    }
    return steps;
}

const Datum& Call::in(size_t index) const {
    if (index >= inputs.size() || !inputs[index])
        fail(QObject::tr("Its input number %1 is missing."), index + 1);
    return *inputs[index];
}

double Call::number(const char* attribute, double otherwise) const {
    if (!has(attribute)) return otherwise;
    const std::vector<double>& numbers = node.attributes.at(attribute).numbers;
    if (numbers.size() != 1) fail(QObject::tr("Its attribute %1 is not one number."), attribute);
    return numbers[0];
}

int64_t Call::integer(const char* attribute, int64_t otherwise) const {
    return toInteger(number(attribute, static_cast<double>(otherwise)));
}

QString Call::text(const char* attribute, const QString& otherwise) const {
    return has(attribute) ? node.attributes.at(attribute).text : otherwise;
}

Shape Call::integers(const char* attribute, const Shape& otherwise) const {
    return has(attribute) ? toIntegers(node.attributes.at(attribute).numbers) : otherwise;
}

std::vector<double> Call::numbersAt(size_t index, const char* attribute) const {
    if (has(attribute)) return node.attributes.at(attribute).numbers;
    return has(index) ? in(index).numbers() : std::vector<double>();
}

Shape Call::integersAt(size_t index, const char* attribute) const {
    return toIntegers(numbersAt(index, attribute));
}

Datum Call::reshaped(const Datum& from, Shape shape) const {
    if (shape.empty() && elementCount(from.shape) == 1) return add(from, "squeeze");
    // The batch is left open, so that more pictures can be dropped in.
    const int64_t items = from.isConstant() ? 1 : builder.itemsForOne;
    if (!shape.empty() && from.rank() > 0 &&
        (shape[0] == from.shape[0] || (shape[0] == 1 && from.shape[0] == items)))
        shape[0] = 0;
    return add(from, "reshape", {{"shape", listText(shape)}});
}

} // namespace convscope::model
