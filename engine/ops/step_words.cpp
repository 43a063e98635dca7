#include "engine/ops/step_words.h"

#include <QRegularExpression>

#include "engine/core/error.h"
#include "engine/ops/operation.h"

namespace convscope {
namespace {

void addSetting(std::vector<Step>& steps, const QString& key, const QString& text) {
    Step& step = steps.back();
    if (step.settings.contains(key)) fail(QObject::tr("%1= is given twice for %2."), key, step.operation);
    if (text.isEmpty()) fail(QObject::tr("%1= has no value."), key);
    const Setting* setting = findSetting(findOperation(step.operation)->settings, key);
    const bool namesStep =
        std::any_of(steps.begin(), steps.end(), [&](const Step& other) { return other.name() == text; });
    const bool takesFile = setting != nullptr && (setting->kind == Setting::Kind::Tensor ||
                                                  (setting->kind == Setting::Kind::Operand && !namesStep));
    step.settings[key] = takesFile ? tensorValue(text) : Value(text);
}

/// A file with no settings of its own is read as the rest of its batch is, so they can be given once, at the
/// end.
std::vector<Step> withBatchesJoined(const std::vector<Step>& steps) {
    std::vector<Step> joined;
    for (const Step& step : steps) {
        if (joined.empty() || !step.isInput() || !joined.back().isInput() ||
            !joined.back().name().isEmpty()) {
            joined.push_back(step);
            continue;
        }
        Step& batch = joined.back();
        auto shared = step.settings;
        shared.erase("as");
        if (!batch.settings.empty() && batch.settings != shared) {
            fail(QObject::tr("%1 and %2 make a batch, but have different settings. Give the settings once, "
                             "after the last "
                             "file, or name each input with as=."),
                 batch.sources.back().text, step.sources.front().text);
        }
        batch.settings = step.settings;
        batch.sources.insert(batch.sources.end(), step.sources.begin(), step.sources.end());
    }
    return joined;
}

std::vector<Step> unjoinedSteps(const QStringList& words, std::vector<Step> steps) {
    static const QRegularExpression settingForm("^([a-z_]+)=(.*)$",
                                                QRegularExpression::DotMatchesEverythingOption);
    static const QRegularExpression stepForm("^[A-Za-z][A-Za-z0-9_-]*$");
    for (const QString& word : words) {
        const QRegularExpressionMatch setting = settingForm.match(word);
        const bool isFile = namesFile(word);
        if (word != inputOperation && findOperation(word) != nullptr && !(steps.empty() && isFile)) {
            steps.push_back({word});
        } else if (setting.hasMatch() && !steps.empty() && !isFile) {
            addSetting(steps, setting.captured(1), setting.captured(2));
        } else if (!isFile && !steps.empty() && stepForm.match(word).hasMatch() && !PresetCall::parse(word)) {
            fail(QObject::tr("“%1” is neither a step nor a file. “convscope-cli steps” lists the steps."),
                 word);
        } else {
            steps.push_back({inputOperation,
                             {},
                             {!isFile && PresetCall::parse(word) ? Value(word) : Value(readAsset(word))}});
        }
    }
    return steps;
}

} // namespace

std::vector<Step> parseSteps(const QStringList& words) {
    return withBatchesJoined(unjoinedSteps(words, {}));
}

std::pair<std::vector<Step>, std::vector<Step>> splitFeeds(const QStringList& words) {
    const std::vector<Step> all = unjoinedSteps(words, {});
    const auto rest = std::ranges::find_if_not(all, &Step::isInput);
    return {{all.begin(), rest}, withBatchesJoined({rest, all.end()})};
}

std::vector<Step> continueSteps(std::vector<Step> saved, const QStringList& words) {
    const std::vector<Step> all = unjoinedSteps(words, saved);
    if (!std::equal(saved.begin(), saved.end(), all.begin()))
        fail(QObject::tr("A setting must follow a file or a step, not the experiment."));
    const auto inputs = std::ranges::count_if(saved, &Step::isInput);
    auto given = all.begin() + std::ssize(saved);
    for (Step& step : saved) {
        if (!step.isInput() || given == all.end() || !given->isInput()) continue;
        step.sources = given->sources;
        for (const auto& [key, value] : given++->settings) step.settings[key] = value;
    }
    if (given != all.end() && given->isInput())
        fail(QObject::tr("The experiment has %1 input(s), so %2 is one file too many."), inputs,
             given->sources[0].text);
    for (const Step& step : withBatchesJoined({given, all.end()})) saved.push_back(step);
    return saved;
}

QStringList stepWords(const std::vector<Step>& steps) {
    QStringList words;
    for (const Step& step : steps) {
        if (!step.isInput()) words << step.operation;
        for (const Value& source : step.sources) words << source.text;
        for (const Setting& setting : findOperation(step.operation)->settings) {
            if (step.settings.contains(setting.key))
                words << setting.key + u'=' + step.value(setting.key).text;
        }
    }
    return words;
}

} // namespace convscope
