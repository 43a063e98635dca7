#include "app/cli/commands.h"
#include "engine/core/error.h"
#include "engine/experiment/experiment_file.h"
#include "engine/experiment/torch_script.h"
#include "engine/inspect/prediction.h"
#include "engine/inspect/statistics.h"
#include "engine/io/read_options.h"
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

/// Rounding errors add up like a random walk over each sum. A stored result is also only as fine as its
/// format.
double usualTolerance(const Plan& plan, const Asset& expected) {
    double steps = 1;
    for (const Node& node : plan.nodes)
        steps += node.isConstant() ? 0 : std::sqrt(static_cast<double>(termCount(node.problem)));
    const Tensor* stored = std::get_if<Tensor>(&expected.content);
    const bool allF64 = plan.type == DType::F64 && stored != nullptr && stored->type() == DType::F64;
    const bool inTf32 = std::ranges::any_of(
        plan.nodes, [](const Node& node) { return productsOf(node.problem) == Products::Tf32; });
    return (inTf32 ? 0x1p-8 : 0) + 32 * steps * unitRoundoff(allF64 ? DType::F64 : DType::F32);
}

QString unusedName(const std::vector<NamedTensor>& results) {
    QString name = "output";
    while (std::ranges::count(results, name, &NamedTensor::name) > 0) name += u'_';
    return name;
}

/// The gap between two levels of an 8- or 16-bit picture.
double quantumOf(const Asset& asset) {
    const Picture* picture = std::get_if<Picture>(&asset.content);
    return picture != nullptr && picture->frames[0].white > 1 ? 1 / picture->frames[0].white : 0;
}

ExitStatus checkAgainst(const Asset& expected, const Tensor& result, double tolerance) {
    const Verdict verdict =
        compare(result, toTensor(expected, {}, DType::F64), tolerance, quantumOf(expected) / 2);
    if (!verdict.passed()) {
        printToErrors(fill(QObject::tr("The result does not match %1. %2"), expected.name, verdict.failure));
        return Mismatch;
    }
    print(fill(QObject::tr("The result matches %1: the error is %2, and %3 is allowed."), expected.name,
               toText(verdict.error, 2), toText(tolerance, 2)));
    return Success;
}

} // namespace

ExitStatus run(const Request& request) {
    const QCommandLineParser& options = request.options;
    if (options.values("backend").size() > 1)
        fail(QObject::tr("run takes one --backend. To compare several, use bench."));
    const ImportedModel pipeline = request.pipeline();
    const Experiment& experiment = pipeline.experiment;
    const Plan plan = makePlan(experiment);
    const int last = static_cast<int>(plan.results.size()) - 1;
    const QString output = options.value("output");
    if (output.endsWith(".convscope", Qt::CaseInsensitive) || output.endsWith(".py", Qt::CaseInsensitive)) {
        if (options.isSet("expect"))
            fail(QObject::tr("--expect needs a result, and %1 holds only the steps."), output);
        output.endsWith(".py", Qt::CaseInsensitive) ? void(exportTorchScript(output, experiment, last))
                                                    : saveExperiment(output, {experiment});
        return Success;
    }
    // Some earlier layer must not pass for the model's result.
    if (pipeline.lacksResult &&
        (options.isSet("expect") || (options.isSet("output") && !holdsSeveral(output))))
        fail(QObject::tr("%1 To get the layers before it, write an .npz."), pipeline.obstacle);
    if (options.isSet("output")) checkWritable(output, plan.resultOf(last).shape);
    const AssetPtr expected = options.isSet("expect") ? readAsset(options.value("expect")) : nullptr;
    const std::optional<double> tolerance = request.positiveNumber("tolerance");

    // A single result needs no cache; several share their earlier steps through one.
    const bool several = options.isSet("output") && holdsSeveral(output);
    Cache cache(several ? 0.25 : 0);
    Progress progress;
    const Backend backend = chooseBackend(options.isSet("backend") ? options.value("backend") : "auto",
                                          request.gpu(), plan, plan.results[last], cache, progress);
    std::vector<NamedTensor> results;
    Evaluation evaluation;
    for (int step = 0; step <= last; ++step) {
        const QString name = experiment.steps[step].name();
        if (step < last && (!several || name.isEmpty())) continue;
        evaluation = evaluate(plan, plan.results[step], backend, cache, progress);
        results.push_back({name.isEmpty() ? unusedName(results) : name, evaluation.tensor.onHost()});
    }

    if (!options.isSet("output")) {
        printReport(plan, backend, evaluation, results.back().tensor);
        const bool classifies =
            isModelFile(request.words[0]) ? !pipeline.lacksResult : !experiment.labels.isEmpty();
        if (classifies && classCount(plan) > 0) printGuesses(experiment, results.back().tensor);
    } else if (const QString note = writeTensors(output, results); !note.isEmpty()) {
        print(note);
    }
    if (!expected) return Success;
    return checkAgainst(*expected, results.back().tensor,
                        tolerance.value_or(usualTolerance(plan, *expected)));
}

} // namespace convscope::cli
