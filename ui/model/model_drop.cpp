#include "ui/model/model_drop.h"

#include <QFileInfo>
#include <QRegularExpression>

#include "engine/core/error.h"
#include "engine/inspect/prediction.h"
#include "engine/io/text/labels.h"
#include "engine/model/import.h"

namespace convscope {

std::optional<QStringList> labelsIn(const QString& path) {
    static const QRegularExpression labelsName(R"((label|class|synset).*\.(txt|csv|json|names)$)",
                                               QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression word(R"([^\W\d_eE])", QRegularExpression::UseUnicodePropertiesOption);
    if (!QFileInfo(path).isFile()) return std::nullopt;
    if (labelsName.match(QFileInfo(path).fileName()).hasMatch()) return io::readLabels(path);
    QStringList labels;
    failureOf([&] { labels = io::readLabels(path); });
    return labels.filter(word).size() > labels.size() / 2 ? std::optional(labels) : std::nullopt;
}

Placement placeModel(const Experiment& current, const QString& path, const std::vector<AssetPtr>& feeds) {
    std::vector<Step> inputs;
    for (const AssetPtr& asset : feeds) {
        const bool joinsBatch = asset->isPicture() && !inputs.empty() && inputs.back().readsPictures();
        (joinsBatch ? inputs.back() : inputs.emplace_back(Step{inputOperation})).sources.emplace_back(asset);
    }
    Step standIn{inputOperation, {}, current.steps[0].sources};
    ImportedModel model = importModel(path, inputs, standIn);
    Experiment experiment = current;
    experiment.steps = model.experiment.steps;
    experiment.labels = model.experiment.labels;

    const QString name = QFileInfo(path).fileName();
    const int selection = std::min(1, static_cast<int>(experiment.steps.size()) - 1);
    Placement placement{{fill(QObject::tr("Open %1"), name), experiment, selection}};
    if (wantsImageNetPreset(experiment)) {
        placement.choices.push_back({QObject::tr("Use 0..1 instead"), experiment});
        // Opened afresh, since the size that was chosen for the pictures must be the preset's.
        (inputs.empty() ? standIn : inputs[0]).settings["preset"] = "imagenet";
        model = importModel(path, inputs, standIn);
        placement.edit.experiment.steps = model.experiment.steps;
        model.notes << QObject::tr("It looks like an ImageNet classifier, so the input has that preset.");
    }
    model.notes.prepend(model.obstacle.isEmpty() ? fill(QObject::tr("%1 has %2 steps, which Overview lists."),
                                                        name, experiment.steps.size())
                                                 : model.obstacle);
    placement.message = model.notes.join(u' ');
    placement.isTrouble = !model.obstacle.isEmpty();
    return placement;
}

} // namespace convscope
