// A cure is found by trying it, so the rules of shapes stay in one place: the operations.

#include "engine/core/error.h"
#include "engine/io/read_options.h"
#include "engine/run/evaluate.h"
#include "ui/model/edits.h"

namespace convscope {
namespace {

int firstInvalidStep(const Experiment& experiment) {
    Plan plan{experiment.effectiveType()};
    int step = 0;
    failureOf([&] {
        for (; step < std::ssize(experiment.steps); ++step) planNextStep(plan, experiment);
    });
    return step;
}

std::optional<QString> sizeOfFirstInput(const Experiment& experiment) {
    const AssetPtr first =
        experiment.steps[0].sources.empty() ? nullptr : experiment.steps[0].sources[0].asset;
    if (experiment.steps[0].settings.contains("resize")) return experiment.steps[0].value("resize").text;
    if (!first || !first->isPicture()) return std::nullopt;
    const Frame& frame = std::get<Picture>(first->content).frames[0];
    return fill("%1,%2", frame.height, frame.width);
}

/// Shrinks the inputs until the window has room for two panes, their last results and a timing.
std::vector<Edit> curesForSize(const Edit& refused) {
    constexpr int timesOver = 5;
    constexpr int64_t smallestSide = 8;
    const Plan plan = makePlan(refused.experiment);
    for (int divisor = 2;; divisor += 1 + divisor / 4) {
        Edit cure{{}, refused.experiment, refused.selection};
        for (int step = 0; step < std::ssize(plan.results); ++step) {
            const Shape shape = withRank(plan.resultOf(step).shape, 2);
            const Shape smaller{shape.end()[-2] / divisor, shape.back() / divisor};
            if (!cure.experiment.steps[step].isInput() || std::ranges::min(smaller) < smallestSide) continue;
            cure.experiment.steps[step].settings["resize"] = fill("%1,%2", smaller[0], smaller[1]);
            if (cure.label.isEmpty()) cure.label = fill(QObject::tr("Resize the input to %1"), smaller);
        }
        if (cure.label.isEmpty()) return {};
        if (!failureOf([&] { checkFitsHost(makePlan(cure.experiment), Cache(), timesOver); })) return {cure};
    }
}

} // namespace

std::vector<Edit> curesFor(const Edit& refused) {
    const Experiment& broken = refused.experiment;
    const int step = firstInvalidStep(broken);
    if (step == std::ssize(broken.steps)) return curesForSize(refused);

    std::vector<Edit> cures;
    const auto attempt = [&](const QString& label, const std::vector<int>& steps,
                             const std::map<QString, Value>& settings) {
        Experiment cured = broken;
        for (const int at : steps) {
            for (const auto& [key, value] : settings) cured = withSetting(cured, at, key, value).experiment;
        }
        const bool works = isValid(cured);
        if (works) cures.push_back({label, cured, refused.selection});
        return works;
    };
    const int root = rootStep(broken, step);
    std::vector<int> inputs;
    for (int at = 0; at <= step; ++at) {
        if (broken.steps[at].isInput()) inputs.push_back(at);
    }

    attempt(QObject::tr("Make the input grey"), {root}, {{"color", "gray"}});
    attempt(QObject::tr("Read the input as RGB"), {root}, {{"color", "rgb"}});
    attempt(QObject::tr("Read the input as channels-last"), {root}, {{"layout", "hwc"}});
    attempt(QObject::tr("Apply to each channel"), {step}, {{"groups", "each"}});
    attempt(QObject::tr("Read the weights as HWIO"), {step}, {{"layout", "hwio"}});
    attempt(QObject::tr("Read the weights as IOHW"), {step}, {{"layout", "iohw"}});
    attempt(QObject::tr("Use one group"), {step}, {{"groups", {}}});
    attempt(QObject::tr("Pad to the same size"), {step}, {{"pad", "same"}});
    attempt(QObject::tr("Remove the bias"), {step}, {{"bias", {}}});
    if (const std::optional<QString> size = sizeOfFirstInput(broken)) {
        const QString label = fill(QObject::tr("Resize to %1"), QString(*size).replace(u',', u'×'));
        if (!attempt(label, inputs, {{"resize", *size}}))
            attempt(label + QObject::tr(", in RGB"), inputs, {{"resize", *size}, {"color", "rgb"}});
    }
    if (step > 0 && refused.replacesInput) {
        Experiment shorter = broken;
        shorter.steps.resize(step);
        cures.push_back({fill(QObject::tr("Remove the steps from %1 on"), step + 1), shorter, step - 1});
    }
    return cures;
}

} // namespace convscope
