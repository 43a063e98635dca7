#include <QFileInfo>

#include "app/cli/commands.h"
#include "engine/core/error.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/experiment/experiment_file.h"
#include "engine/experiment/torch_script.h"
#include "engine/inspect/prediction.h"
#include "engine/inspect/statistics.h"
#include "engine/io/files.h"
#include "engine/io/write.h"
#include "engine/run/choose.h"
#include "engine/run/verify.h"

namespace convscope::cli {
namespace {

constexpr int64_t fewValues = 256;

void printValues(const Tensor& tensor) {
    const Shape shape = withRank(tensor.shape(), 2);
    const int64_t width = shape.back();
    const int64_t area = width * shape.end()[-2];
    const int digits = tensor.type() == DType::F32 ? 7 : 15;
    for (int64_t first = 0; first < tensor.count(); first += area) {
        print(tensor.count() > area ? u'\n' + indexText({shape.begin(), shape.end() - 2}, first / area)
                                    : QString());
        std::vector<QStringList> rows(area / width);
        for (int64_t index = 0; index < area; ++index)
            rows[index / width] << toText(tensor.at(first + index), digits);
        printTable(rows);
    }
}

void printReport(const Plan& plan, const Backend& backend, const Evaluation& evaluation,
                 const Tensor& result) {
    const Statistics values = Statistics::of(result);
    QString summary = values.finite == 0 ? QObject::tr("none finite")
                                         : fill("min %1, max %2, mean %3, std %4", values.low, values.high,
                                                values.mean, values.deviation);
    if (values.nans > 0) summary += fill(", %1 NaN", values.nans);
    if (values.infinities > 0) summary += fill(QObject::tr(", %1 infinite"), values.infinities);
    std::vector<QStringList> rows{
        {QObject::tr("shape"),
         labelled(toText(result.shape()) + u' ' + nameOf(result.type()), evaluation.precision)},
        {QObject::tr("values"), summary},
        {QObject::tr("back end"), fill("%1 (%2)", backend.name, backend.device->name())}};
    constexpr size_t fewStages = 12;
    for (const StageReport& stage : evaluation.stages) {
        if (evaluation.stages.size() <= fewStages)
            rows.push_back({{}, plan.titles[stage.step] + ": " + stage.text(backend.name)});
    }
    if (!evaluation.stages.empty()) {
        rows.push_back(
            {QObject::tr("time"), fill(QObject::tr("%1 for this first run; bench repeats and checks it"),
                                       durationText(evaluation.seconds))});
    }
    printTable(rows);
    if (result.count() <= fewValues) printValues(result);
}

void printGuesses(const Experiment& experiment, const Tensor& scores) {
    for (int64_t image = 0; image < scores.shape()[0]; ++image) {
        print(u'\n' + imageName(experiment.steps[0], image));
        std::vector<QStringList> rows;
        for (const Guess& guess : bestGuesses(scores, image, experiment.labels))
            rows.push_back({percentText(guess.probability).rightJustified(7), toText(guess.index),
                            guess.label.simplified()});
        printTable(rows);
    }
}

QString unusedName(const std::vector<NamedTensor>& results) {
    QString name = "output";
    while (std::ranges::count(results, name, &NamedTensor::name) > 0) name += u'_';
    return name;
}

/// Prints or writes a row for each file.
ExitStatus checkFolder(Examiner& examiner, const QString& folder, const QString& report) {
    QString csv;
    const bool allMatch = examineSubmissions(examiner, folder, report, csv);
    if (report.isEmpty()) {
        print(csv.chopped(1));
    } else {
        // Without the mark, Excel takes students' names for another encoding.
        writeAtomically(report,
                        [&](QIODevice& file) { writeAll(file, (QChar::ByteOrderMark + csv).toUtf8()); });
    }
    return allMatch ? Success : Mismatch;
}

ExitStatus checkFile(Examiner& examiner, const Asset& expected) {
    Progress progress;
    const Diagnosis diagnosis = examiner.examine(expected, progress);
    diagnosis.verdict.passed() ? print(diagnosis.text(expected.name))
                               : printToErrors(diagnosis.text(expected.name));
    return diagnosis.verdict.passed() ? Success : Mismatch;
}

struct Computed {
    Backend backend;
    /// Of the last step.
    Evaluation evaluation;
    /// On the host: the last step's result and, if `several` are wanted, every named one before it.
    std::vector<NamedTensor> results;
};

Computed compute(const Request& request, const Experiment& experiment, const Plan& plan, bool several) {
    // A single result needs no cache; several share their earlier steps through one.
    Cache cache(several ? 0.25 : 0);
    Progress progress;
    Computed computed;
    const QString name = request.options.isSet("backend") ? request.options.value("backend") : "auto";
    const auto open = [&, gpu = request.gpu()] {
        return chooseBackend(name, gpu, plan, plan.results.back(), cache, progress);
    };
    const auto work = [&](const Backend& backend) {
        computed = {backend};
        for (size_t step = 0; step < plan.results.size(); ++step) {
            const QString given = experiment.steps[step].name();
            if (step + 1 < plan.results.size() && (!several || given.isEmpty())) continue;
            computed.evaluation = evaluate(plan, plan.results[step], backend, cache, progress);
            computed.results.push_back({given.isEmpty() ? unusedName(computed.results) : given,
                                        computed.evaluation.tensor.onHost()});
        }
    };
    name == "auto" ? void(orOnCpu(open, work)) : work(open());
    if (!computed.backend.remark.isEmpty()) request.notes << computed.backend.remark;
    return computed;
}

} // namespace

ExitStatus run(const Request& request) {
    const QCommandLineParser& options = request.options;
    if (options.values("backend").size() > 1)
        fail(QObject::tr("run takes one --backend. To compare several, use bench."));
    if (options.values("output").size() > 1)
        fail(QObject::tr("run takes one -o. An .npz holds every named step."));
    const ImportedModel pipeline = request.pipeline();
    const Experiment& experiment = pipeline.experiment;
    const Plan plan = makePlan(experiment);
    const int last = static_cast<int>(plan.results.size()) - 1;
    const QString output = options.value("output");
    // Some earlier layer must not pass for the model's result.
    if (pipeline.lacksResult &&
        (options.isSet("expect") || (options.isSet("output") && !holdsSeveral(output))))
        fail(QObject::tr("%1 To get the layers before it, write an .npz."), pipeline.obstacle);
    if (options.isSet("expect") && QFileInfo::exists(output) &&
        QFileInfo(output) == QFileInfo(options.value("expect")))
        fail(QObject::tr("-o would replace %1, the file that is to be checked."), output);
    if (output.endsWith(".convscope", Qt::CaseInsensitive) || output.endsWith(".py", Qt::CaseInsensitive)) {
        if (options.isSet("expect"))
            fail(QObject::tr("--expect needs a result, and %1 holds only the steps."), output);
        output.endsWith(".py", Qt::CaseInsensitive) ? void(exportTorchScript(output, experiment, last))
                                                    : saveExperiment(output, {experiment});
        return Success;
    }
    const std::optional<double> tolerance = request.positiveNumber("tolerance");
    if (QFileInfo(options.value("expect")).isDir()) {
        if (options.isSet("output") && !output.endsWith(".csv", Qt::CaseInsensitive))
            fail(QObject::tr("With a folder of submissions, -o names the report, which must be a .csv."));
        if (options.isSet("output")) checkWritable(output, {});
        Examiner examiner(experiment, last, compute(request, experiment, plan, false).results.back().tensor,
                          tolerance);
        return checkFolder(examiner, options.value("expect"), output);
    }
    if (options.isSet("output")) checkWritable(output, plan.resultOf(last).shape);
    const AssetPtr expected = options.isSet("expect") ? readAsset(options.value("expect")) : nullptr;

    const Computed computed = compute(request, experiment, plan, holdsSeveral(output));
    const Tensor& result = computed.results.back().tensor;
    if (!options.isSet("output")) {
        printReport(plan, computed.backend, computed.evaluation, result);
        const bool classifies =
            isModelFile(request.words[0]) ? !pipeline.lacksResult : !experiment.labels.isEmpty();
        if (classifies && classCount(plan) > 0) printGuesses(experiment, result);
    } else if (const QString note = writeTensors(output, computed.results); !note.isEmpty()) {
        print(note);
    }
    if (!expected) return Success;
    Examiner examiner(experiment, last, result, tolerance);
    return checkFile(examiner, *expected);
}

} // namespace convscope::cli
