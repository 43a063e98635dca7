#include <QJsonArray>

#include "app/cli/commands.h"
#include "engine/core/error.h"
#include "engine/run/choose.h"
#include "engine/run/measure.h"

namespace convscope::cli {
namespace {

QJsonObject measurementJson(const QString& asked, const Measurement& measurement) {
    const Verdict& verdict = measurement.verdict;
    const auto milliseconds = [&](double seconds) {
        return verdict.passed() ? QJsonValue(seconds * 1e3) : QJsonValue();
    };
    QJsonArray stages;
    for (const StageReport& stage : measurement.stages) {
        stages << QJsonObject{{"step", stage.step + 1},
                              {"backend", stage.backend},
                              {"method", stage.method},
                              {"workspace_bytes", qint64{stage.workspaceBytes}}};
    }
    return {{"backend", asked},
            {"ran_on", measurement.backend},
            {"device", measurement.device},
            {"reduced_precision", precisionLabel(measurement.stages)},
            {"verified", verdict.passed()},
            {"failure", verdict.failure},
            {"error", verdict.error},
            {"values_checked", qint64{verdict.checked}},
            {"compute_ms", milliseconds(measurement.compute.median)},
            {"compute_q1_ms", milliseconds(measurement.compute.lowerQuartile)},
            {"compute_q3_ms", milliseconds(measurement.compute.upperQuartile)},
            {"repeats", measurement.compute.count},
            {"upload_ms", milliseconds(measurement.upload.median)},
            {"download_ms", milliseconds(measurement.download.median)},
            {"first_run_ms", milliseconds(measurement.firstRunSeconds)},
            {"flops", measurement.flops},
            {"stages", stages}};
}

QStringList toRow(const QString& asked, const Measurement& measurement) {
    const QString name =
        labelled(asked == measurement.backend ? asked : fill("%1 (%2)", asked, measurement.backend),
                 precisionLabel(measurement.stages));
    if (!measurement.verdict.passed())
        return {name, QObject::tr("wrong, so not timed. ") + measurement.verdict.failure};
    const auto transfer = [](const Samples& samples) {
        return samples.count > 0 ? durationText(samples.median) : QString("-");
    };
    QStringList methods;
    for (const StageReport& stage : measurement.stages) methods << stage.text(measurement.backend);
    return {name,
            durationText(measurement.compute.median),
            QString::number(100 * measurement.compute.spread(), 'f', 1) + u'%',
            transfer(measurement.upload),
            transfer(measurement.download),
            durationText(measurement.firstRunSeconds),
            toText(measurement.verdict.error, 2),
            methods.join("; ")};
}

} // namespace

ExitStatus bench(const Request& request) {
    const Plan plan = makePlan(request.experiment());
    const int target = plan.results.back();
    if (plan.nodes[target].isConstant())
        fail(QObject::tr("There is nothing to time. Add a step, such as “conv weights=sobel”."));
    const double seconds = request.positiveNumber("seconds").value_or(0.5);

    QStringList names = request.options.values("backend");
    for (const BackendInfo& info : backendInfos()) {
        if (!request.options.isSet("backend") && info.name != "auto" &&
            backendStatus(info.name, request.gpu()).available())
            names << info.name;
    }
    // The times leave out the start of the GPU, so `auto` must not count it either.
    if (names.contains("auto")) backendStatus("cuda", request.gpu());
    Cache cache;
    Progress progress;
    std::vector<Backend> chosen;
    for (const QString& name : names)
        chosen.push_back(chooseBackend(name, request.gpu(), plan, target, cache, progress));

    QJsonArray results;
    std::vector<QStringList> rows{{QObject::tr("back end"), QObject::tr("compute"), QObject::tr("spread"),
                                   QObject::tr("upload"), QObject::tr("download"), QObject::tr("first run"),
                                   QObject::tr("error"), QObject::tr("method")}};
    ExitStatus status = Success;
    for (qsizetype index = 0; index < names.size(); ++index) {
        const Measurement measurement = measure(plan, target, chosen[index], cache, progress, seconds);
        if (!measurement.verdict.passed()) status = Mismatch;
        results << measurementJson(names[index], measurement);
        rows.push_back(toRow(names[index], measurement));
    }
    if (request.json()) {
        const Shape& shape = plan.nodes[target].shape;
        print(QJsonObject{{"dtype", nameOf(plan.type)}, {"shape", toJson(shape)}, {"results", results}});
    } else {
        printTable(rows);
    }
    return status;
}

} // namespace convscope::cli
