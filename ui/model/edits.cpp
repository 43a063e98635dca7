#include "ui/model/edits.h"

#include "engine/core/error.h"
#include "engine/ops/operation.h"

namespace convscope {
namespace {

/// Backwards from `before`, since a step mostly reads a near one.
std::optional<int> stepNamed(const Experiment& experiment, const QString& name, int64_t before) {
    for (auto step = static_cast<int>(before) - 1; step >= 0 && !name.isEmpty(); --step) {
        if (experiment.steps[step].name() == name) return step;
    }
    return std::nullopt;
}

bool isReadByName(const Experiment& experiment, const QString& name) {
    return std::ranges::any_of(experiment.steps,
                               [&](const Step& step) { return namesReadBy(step).contains(name); });
}

void redirect(Experiment& experiment, const QString& from, const QString& to) {
    for (Step& step : experiment.steps) renameRead(step, from, to);
}

} // namespace

Step exampleConv() {
    return {"conv", {{"weights", "gabor:filters=6,phase=90,sigma=1.5"}, {"border", "replicate"}}};
}

SavedExperiment exampleExperiment() {
    const Step photo{inputOperation, {}, {readAsset(":/samples/chelsea.png")}};
    return {{{photo, exampleConv(), {"relu"}}}, {{"step", 1}}};
}

bool isValid(const Experiment& experiment) {
    return !failureOf([&] { makePlan(experiment); });
}

int sourceStep(const Experiment& experiment, int step) {
    if (experiment.steps[step].isInput()) return -1;
    return stepNamed(experiment, experiment.steps[step].value("from").text, step).value_or(step - 1);
}

int rootStep(const Experiment& experiment, int step) {
    const int start = step;
    while (sourceStep(experiment, step) >= 0) step = sourceStep(experiment, step);
    // A model's constants are inputs too, as in 1 − x. It names them with a tilde.
    return step != start && experiment.steps[step].name().contains(u'~') ? 0 : step;
}

std::optional<int> nearestStep(const Experiment& experiment, int step, const QString& operation) {
    for (int at = step; at >= 0; at = sourceStep(experiment, at)) {
        if (experiment.steps[at].operation == operation) return at;
    }
    for (int at = 0; at < std::ssize(experiment.steps); ++at) {
        if (experiment.steps[at].operation == operation) return at;
    }
    return std::nullopt;
}

bool keepsColours(const Experiment& experiment, const Plan& plan, int step) {
    const int64_t channels = channelCount(plan.resultOf(step).shape);
    for (; step >= 0; step = sourceStep(experiment, step)) {
        const Node& node = plan.resultOf(step);
        const auto* conv = node.isConstant() ? nullptr : std::get_if<ConvProblem>(&node.problem);
        if (channelCount(node.shape) != channels || (conv != nullptr && conv->groups != channels))
            return false;
        const std::vector<Value>& sources = experiment.steps[step].sources;
        if (!sources.empty()) return sources[0].asset && sources[0].asset->isPicture();
    }
    return false;
}

QString ensureNamed(Experiment& experiment, int step) {
    Step& named = experiment.steps[step];
    for (int number = 1; named.name().isEmpty(); ++number) {
        const QString name = named.operation + toText(number);
        if (!stepNamed(experiment, name, std::ssize(experiment.steps))) named.settings["as"] = name;
    }
    return named.name();
}

Edit withStepAdded(Experiment experiment, int after, const QString& operation) {
    static const std::map<QString, std::map<QString, Value>> starts{
        {"conv", {{"weights", "gaussian"}}},
        {"conv-transpose", {{"weights", "gaussian:sigma=1,size=4"}, {"stride", "2"}, {"pad", "1"}}},
        {"matmul", {{"with", "normal"}}},
        {"resize", {{"scale", "2"}}},
        {"prelu", {{"with", "0.25"}}},
        {"power", {{"with", "2"}}}};
    Step step{operation};
    if (starts.contains(operation)) {
        step.settings = starts.at(operation);
    } else if (operation == "concat") {
        step.settings["with"] = operandNaming(ensureNamed(experiment, after));
    } else if (findSetting(findOperation(operation)->settings, "with") != nullptr) {
        step.settings["with"] = QStringList{"add", "sub", "hypot", "maximum"}.contains(operation) ? "0" : "1";
    }
    experiment.steps.insert(experiment.steps.begin() + after + 1, step);
    return {fill(QObject::tr("Add %1"), operation), experiment, after + 1};
}

Edit withInputAdded(Experiment experiment, const std::vector<Value>& sources) {
    experiment.steps.push_back({inputOperation, {}, sources});
    return {QObject::tr("Add as another input"), experiment, static_cast<int>(experiment.steps.size()) - 1};
}

Edit withInputReplaced(Experiment experiment, int step, const std::vector<Value>& sources) {
    Step& input = experiment.steps[rootStep(experiment, step)];
    // Read options suit the kind of file that they were set for.
    const auto isPicture = [](const Value& source) { return source.asset && source.asset->isPicture(); };
    if (isPicture(input.sources[0]) != isPicture(sources[0]) ||
        (sources[0].asset && !isPicture(sources[0]))) {
        std::erase_if(input.settings, [](const auto& setting) { return setting.first != "as"; });
    }
    input.sources = sources;
    return {QObject::tr("Use as the input"), experiment, step, true};
}

Edit withStepRemoved(Experiment experiment, int step) {
    const Step removed = experiment.steps[step];
    if (const int source = sourceStep(experiment, step); source >= 0) {
        const bool nextReadsIt =
            step + 1 < std::ssize(experiment.steps) && sourceStep(experiment, step + 1) == step;
        if (nextReadsIt && source != step - 1)
            experiment.steps[step + 1].settings["from"] = ensureNamed(experiment, source);
        if (isReadByName(experiment, removed.name()))
            redirect(experiment, removed.name(), ensureNamed(experiment, source));
    }
    experiment.steps.erase(experiment.steps.begin() + step);
    return {fill(QObject::tr("Remove %1"), removed.operation), experiment, std::max(step - 1, 0)};
}

Edit withStepMoved(Experiment experiment, int from, int to) {
    const Step moved = experiment.steps[from];
    experiment.steps.erase(experiment.steps.begin() + from);
    experiment.steps.insert(experiment.steps.begin() + to, moved);
    return {fill(QObject::tr("Move %1"), moved.operation), experiment, to};
}

Edit withSetting(Experiment experiment, int step, const QString& key, const Value& value) {
    const QString oldName = experiment.steps[step].name();
    if (value.text.isEmpty()) {
        experiment.steps[step].settings.erase(key);
    } else {
        experiment.steps[step].settings[key] = value;
    }
    // A preset that is chosen now must not be overridden by what was set before. A model's size is still
    // needed.
    if (key == "preset" && !value.text.isEmpty()) {
        for (const char* replaced : {"crop", "range", "mean", "std"})
            experiment.steps[step].settings.erase(replaced);
    }
    if (key == "as" && isReadByName(experiment, oldName))
        redirect(experiment, oldName, ensureNamed(experiment, step));
    return {fill(QObject::tr("Change %1"), key), experiment};
}

Edit withFileReloaded(Experiment experiment, const QString& reference, const AssetPtr& fresh) {
    const auto replace = [&](Value& value) {
        if (value.asset && value.asset->reference == reference) value = fresh;
    };
    for (Step& step : experiment.steps) {
        std::ranges::for_each(step.sources, replace);
        for (auto& setting : step.settings) replace(setting.second);
    }
    return {.label = fill(QObject::tr("Reload %1"), fresh->name), .experiment = experiment, .merges = true};
}

} // namespace convscope
