// From a command's words to the experiment that they describe.

#include "app/cli/commands.h"
#include "engine/core/error.h"
#include "engine/experiment/experiment_file.h"
#include "engine/inspect/prediction.h"
#include "engine/io/text/labels.h"
#include "engine/ops/step_words.h"

namespace convscope::cli {
namespace {

ImportedModel modelWithSteps(const QString& path, const QStringList& words) {
    const auto [feeds, more] = splitFeeds(words);
    ImportedModel model = importModel(path, feeds);
    if (model.lacksResult && !more.empty())
        fail(QObject::tr("%1 So no steps can follow it."), model.obstacle);
    std::vector<Step>& steps = model.experiment.steps;
    if (wantsImageNetPreset(model.experiment)) {
        model.notes << QObject::tr(
            "The picture went in as 0..1. For a model that was trained on ImageNet, add "
            "preset=imagenet after it.");
    }
    steps.insert(steps.end(), more.begin(), more.end());
    return model;
}

} // namespace

ImportedModel Request::pipeline() const {
    if (words.isEmpty()) fail(QObject::tr("An input file is missing. See “convscope-cli --help”."));
    ImportedModel pipeline;
    Experiment& experiment = pipeline.experiment;
    if (isExperimentFile(words[0])) {
        experiment = openExperiment(words[0]).experiment;
        experiment.steps = continueSteps(experiment.steps, words.sliced(1));
    } else if (isModelFile(words[0])) {
        pipeline = modelWithSteps(words[0], words.sliced(1));
    } else {
        experiment.steps = parseSteps(words);
    }
    notes << pipeline.notes;
    if (!pipeline.obstacle.isEmpty()) notes << pipeline.obstacle;
    for (const Step& step : experiment.steps) {
        for (const AssetPtr& asset : step.assets()) {
            if (!asset->note.isEmpty()) notes << asset->name + ": " + asset->note;
        }
    }
    setPrecision(experiment);
    if (options.isSet("labels"))
        experiment.labels =
            fittedLabels(io::readLabels(options.value("labels")), classCount(makePlan(experiment)));
    return pipeline;
}

void Request::setPrecision(Experiment& experiment) const {
    if (options.isSet("dtype") && !experiment.setPrecision(options.value("dtype"))) {
        fail(QObject::tr("--dtype is one of %1, not “%2”."), Experiment::precisionNames().join(", "),
             options.value("dtype"));
    }
}

} // namespace convscope::cli
