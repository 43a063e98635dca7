#include "engine/ops/plan.h"

#include "engine/core/error.h"
#include "engine/ops/operation.h"

namespace convscope {

void planNextStep(Plan& plan, const Experiment& experiment) {
    const auto index = static_cast<int>(plan.results.size());
    const Step& step = experiment.steps[index];
    const QString what = step.isInput() && step.sources.size() == 1 ? step.sources[0].text : step.operation;
    plan.titles.push_back(fill(QObject::tr("Step %1 (%2)"), index + 1, what));
    plan.operations.push_back(step.operation);
    const Operation* operation = findOperation(step.operation);
    if (operation == nullptr) fail(QObject::tr("There is no such operation."));
    const Settings settings(operation->settings, step.settings);
    StepContext context(plan, experiment, settings);
    plan.results.push_back(operation->build(context));
    if (!step.name().isEmpty() && !plan.stepsByName.emplace(step.name(), index).second)
        fail(QObject::tr("An earlier step is already named “%1”."), step.name());
}

void unplanLastStep(Plan& plan, const Experiment& experiment) {
    const auto last = static_cast<int>(plan.results.size()) - 1;
    while (!plan.nodes.empty() && plan.nodes.back().step == last) plan.nodes.pop_back();
    plan.stepsByName.erase(experiment.steps[last].name());
    plan.results.resize(last);
    plan.sources.resize(last);
    plan.titles.resize(last);
    plan.operations.resize(last);
}

Plan makePlan(const Experiment& experiment) {
    if (experiment.steps.empty()) fail(QObject::tr("There is no input."));
    Plan plan{experiment.effectiveType()};
    try {
        while (plan.results.size() < experiment.steps.size()) planNextStep(plan, experiment);
    } catch (const Error& error) {
        fail("%1: %2", plan.titles.back(), error.message());
    }
    return plan;
}

int64_t termCount(const Problem& problem) {
    return std::visit([](const auto& kind) { return kind.terms(); }, problem);
}

Products productsOf(const Problem& problem) {
    if (const auto* conv = std::get_if<ConvProblem>(&problem)) return conv->products;
    if (const auto* matmul = std::get_if<MatmulProblem>(&problem)) return matmul->products;
    return Products::Full;
}

bool onlyMoves(const Problem& problem) {
    const auto* unary = std::get_if<UnaryProblem>(&problem);
    const auto* resample = std::get_if<ResampleProblem>(&problem);
    return std::holds_alternative<CopyProblem>(problem) || std::holds_alternative<JoinProblem>(problem) ||
           (unary != nullptr && unary->activation.function == Function::Identity) ||
           (resample != nullptr && resample->taps == 1);
}

double flopCount(const Problem& problem) {
    if (onlyMoves(problem)) return 0;
    const bool multiplies = std::holds_alternative<ConvProblem>(problem) ||
                            std::holds_alternative<MatmulProblem>(problem) ||
                            std::holds_alternative<ResampleProblem>(problem);
    const int64_t outputs = std::visit([](const auto& kind) { return kind.outputs(); }, problem);
    return (multiplies ? 2.0 : 1.0) * static_cast<double>(outputs) * static_cast<double>(termCount(problem));
}

} // namespace convscope
