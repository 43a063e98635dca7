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

} // namespace

std::vector<Step> parseSteps(const QStringList& words) {
    static const QRegularExpression settingForm("^([a-z_]+)=(.*)$",
                                                QRegularExpression::DotMatchesEverythingOption);
    static const QRegularExpression stepForm("^[A-Za-z][A-Za-z0-9_-]*$");
    std::vector<Step> steps;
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
    return withBatchesJoined(steps);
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
