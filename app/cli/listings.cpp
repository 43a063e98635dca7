#include "app/cli/commands.h"
#include "engine/backends/backend.h"
#include "engine/core/error.h"
#include "engine/experiment/experiment_file.h"
#include "engine/gpu/gpus.h"
#include "engine/inspect/costs.h"
#include "engine/io/describe.h"
#include "engine/ops/operation.h"

namespace convscope::cli {
namespace {

void printSettings(const QString& name, const QString& summary, const SettingsTable& table) {
    print(name + ": " + summary);
    std::vector<QStringList> rows;
    for (const Setting& setting : table) {
        const bool listsChoices = setting.kind == Setting::Kind::Choice;
        rows.push_back(
            {"  " + setting.key + u'=' + (listsChoices ? setting.choices.join(u'|') : setting.fallback),
             setting.help});
    }
    printTable(rows);
}

FileDescription describeExperiment(const QString& path) {
    const Plan plan = makePlan(openExperiment(path).experiment);
    FileDescription description{"convscope"};
    for (int step = 0; step < std::ssize(plan.titles); ++step)
        description.tensors.push_back({plan.titles[step], plan.resultOf(step).shape, nameOf(plan.type)});
    return description;
}

/// A model's layers, at the input size that it declares.
QJsonArray describeLayers(const Request& request, std::vector<QStringList>& rows) {
    const ImportedModel model = importModel(request.words[0], {});
    if (!model.obstacle.isEmpty()) request.notes << model.obstacle;
    const Plan plan = makePlan(model.experiment);
    const std::vector<StepCost> costs = stepCosts(model.experiment, plan);
    rows.emplace_back();
    rows.push_back({QObject::tr("layer"), QObject::tr("shape"), QObject::tr("step"),
                    QObject::tr("parameters"), "FLOPs"});
    QJsonArray layers;
    for (int step = 0; step < std::ssize(costs); ++step) {
        const QString name = model.experiment.steps[step].name();
        const Shape& shape = plan.resultOf(step).shape;
        layers << QJsonObject{{"name", name},
                              {"operation", plan.operations[step]},
                              {"shape", toJson(shape)},
                              {"parameters", qint64{costs[step].parameters}},
                              {"flops", costs[step].flops}};
        rows.push_back({name, toText(shape), plan.operations[step], toText(costs[step].parameters),
                        toText(costs[step].flops, 3)});
    }
    return layers;
}

} // namespace

ExitStatus backends(const Request& request) {
    if (!request.words.isEmpty()) fail(QObject::tr("backends takes no files."));
    QJsonArray list;
    std::vector<QStringList> rows;
    for (const BackendInfo& info : backendInfos()) {
        const BackendStatus status = backendStatus(info.name, request.gpu());
        list << QJsonObject{{"name", status.name},
                            {"available", status.available()},
                            {"device", status.device},
                            {"reason", status.reason}};
        rows.push_back({status.name,
                        status.available() ? QObject::tr("available") : QObject::tr("unavailable"),
                        status.available() ? status.device : status.reason});
    }
    const QStringList gpus = gpuNames();
    for (qsizetype index = 0; index < gpus.size(); ++index)
        rows.push_back({fill("--gpu %1", index), gpus[index]});
    if (request.json()) {
        print(QJsonObject{{"backends", list}, {"gpus", QJsonArray::fromStringList(gpus)}});
    } else {
        printTable(rows);
    }
    return Success;
}

ExitStatus info(const Request& request) {
    if (request.words.size() != 1) fail(QObject::tr("info takes one file."));
    const FileDescription file = isExperimentFile(request.words[0]) ? describeExperiment(request.words[0])
                                                                    : describeFile(request.words[0]);
    QJsonArray tensors;
    std::vector<QStringList> rows;
    for (const ArchiveMember& member : file.tensors) {
        tensors << QJsonObject{
            {"name", member.name}, {"shape", toJson(member.shape)}, {"dtype", member.type}};
        rows.push_back({member.name, toText(member.shape), member.type});
    }
    const QJsonArray layers = isModelFile(request.words[0]) ? describeLayers(request, rows) : QJsonArray();
    if (request.json()) {
        QJsonObject description = tensors.size() == 1 ? tensors[0].toObject() : QJsonObject();
        description["format"] = file.format;
        description["note"] = file.note;
        description["tensors"] = tensors;
        if (!layers.isEmpty()) description["layers"] = layers;
        print(description);
    } else {
        print(file.note.isEmpty() ? file.format : file.format + ". " + file.note);
        printTable(rows);
    }
    return Success;
}

ExitStatus steps(const Request& request) {
    for (const QString& name : request.words) {
        if (const Operation* operation = findOperation(name)) {
            printSettings(name, operation->summary, operation->settings);
        } else if (const std::optional<PresetCall> call = PresetCall::parse(name)) {
            printSettings(name, call->preset->summary, call->preset->settings);
        } else {
            fail(QObject::tr("There is no step or preset “%1”."), name);
        }
    }
    if (!request.words.isEmpty()) return Success;

    std::vector<QStringList> rows{{QObject::tr("Steps, written NAME KEY=VALUE ...")}};
    for (const Operation& operation : operations())
        rows.push_back({"  " + operation.name, operation.summary});
    rows.push_back({QObject::tr("\nPresets and generators, written NAME:KEY=VALUE,KEY=VALUE")});
    for (const Preset& preset : presets()) rows.push_back({"  " + preset.name, preset.summary});
    printTable(rows);
    return Success;
}

} // namespace convscope::cli
