#include "app/cli/commands.h"
#include "engine/core/error.h"
#include "engine/gpu/gpus.h"
#include "engine/lab/records.h"
#include "engine/ops/step_words.h"
#include "engine/run/measure.h"

namespace convscope::cli {
namespace {

/// Between them, these reach every kind of kernel, with sizes that fill no tile evenly.
constexpr const char* selftestPipelines = R"(
normal:shape=2x3x70x150 conv weights=random:filters=10,size=5 bias=normal relu maxpool size=3 stride=2
normal:shape=1x3x75x131 conv weights=gaussian:sigma=1.5 border=reflect tanh avgpool
normal:shape=1x4x41x260 conv weights=random:filters=6,size=4,3 groups=2 stride=2 dilation=1,2 pad=1,2,3,0 gelu
normal:shape=2x40x7x7 conv weights=random:filters=70 bias=normal scale=0.5 sigmoid
normal:shape=1x32x61x130 conv weights=random:filters=40 bias=normal relu
normal:shape=3x67x45 matmul with=normal:shape=45x301 bias=normal silu softmax
normal:shape=5x33x40 as=x sin hypot with=x mean axis=1
normal:shape=1x24x19x23 conv weights=random:filters=33 stride=2 resize scale=2 pad by=-5 concat with=normal:shape=1x2x10x14 transpose
)";

Verdict checkBackend(const Backend& backend) {
    Verdict total;
    for (const DType type : {DType::F32, DType::F64}) {
        for (const QString& pipeline : QString(selftestPipelines).split(u'\n', Qt::SkipEmptyParts)) {
            Verdict verdict;
            const std::optional<QString> failure = failureOf([&] {
                const Plan plan = makePlan({parseSteps(pipeline.split(u' ')), type});
                Cache cache;
                Progress progress;
                verdict = measure(plan, plan.results.back(), backend, cache, progress, 0).verdict;
            });
            verdict.failure = failure.value_or(verdict.failure);
            if (!verdict.passed())
                verdict.failure = fill("%1 (%2): %3", pipeline, QString(nameOf(type)), verdict.failure);
            total.merge(verdict);
        }
    }
    return total;
}

QJsonObject hardwareOf(const lab::Machine& machine) {
    QJsonObject hardware{{"computer", QSysInfo::machineHostName()},
                         {"free_memory_bytes", qint64{hostDevice().freeBytes()}},
                         {"gpus", QJsonArray::fromStringList(gpuNames())}};
    for (const QString& key : lab::machineKeys()) hardware[key] = machine.fact(key);
    return hardware;
}

} // namespace

ExitStatus selftest(const Request& request) {
    if (!request.words.isEmpty()) fail(QObject::tr("selftest takes no files."));
    QStringList required;
    for (const QString& name : request.options.values("backend")) required << backendInfo(name).name;
    QJsonArray results;
    std::vector<QStringList> rows;
    bool allPassed = true;
    for (const BackendInfo& info : backendInfos()) {
        if (info.name == "auto") continue;
        const BackendStatus status = backendStatus(info.name, request.gpu());
        QJsonObject result{{"backend", info.name},
                           {"available", status.available()},
                           {"device", status.device},
                           {"reason", status.reason}};
        if (status.available()) {
            const Verdict verdict = checkBackend(openBackend(info.name, request.gpu()));
            allPassed = allPassed && verdict.passed();
            result["passed"] = verdict.passed();
            result["failure"] = verdict.failure;
            result["error"] = verdict.error;
            result["values_checked"] = qint64{verdict.checked};
            rows.push_back({info.name, verdict.passed() ? QObject::tr("passed") : QObject::tr("FAILED"),
                            verdict.passed()
                                ? fill(QObject::tr("%1 values on %2"), verdict.checked, status.device)
                                : verdict.failure});
        } else if (required.contains(info.name)) {
            allPassed = false;
            result["passed"] = false;
            result["failure"] = status.reason;
            rows.push_back({info.name, QObject::tr("MISSING"), status.reason});
        } else {
            rows.push_back({info.name, QObject::tr("skipped"), status.reason});
        }
        results << result;
    }
    const lab::Machine machine = lab::Machine::here(request.gpu());
    if (request.json()) {
        print(QJsonObject{{"passed", allPassed}, {"hardware", hardwareOf(machine)}, {"results", results}});
    } else {
        print(machine.text());
        printTable(rows);
    }
    return allPassed ? Success : Mismatch;
}

} // namespace convscope::cli
