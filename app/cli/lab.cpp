#include <QFileInfo>

#include "app/cli/commands.h"
#include "engine/core/error.h"
#include "engine/gpu/gpus.h"
#include "engine/lab/ceilings.h"
#include "engine/lab/ladder_table.h"
#include "engine/lab/own_kernel.h"
#include "engine/lab/recording_file.h"
#include "engine/lab/rungs.h"
#include "engine/lab/study_run.h"

namespace convscope::cli {
namespace {

using namespace lab;

Reading readingOf(const Request& request) {
    return {request.options.isSet("pinned") ? HostMemory::Pinned : HostMemory::Pageable};
}

void printLadder(const Ladder& ladder, const Reading& reading) {
    std::vector<QStringList> rows(1);
    for (const Heading& heading : ladderHeadings(ladder, reading)) rows[0] << heading.title;
    rows[0] << QObject::tr("Method");
    for (const Timing& timing : ladder.timings) {
        rows.push_back(ladderCells(ladder, timing, reading));
        if (timing.isTimed()) rows.back() << timing.method;
    }
    printTable(rows);
}

void printSweep(const Study& sweep, const Reading& reading) {
    QStringList rungs = sweep.rungs();
    rungs.removeIf([&](const QString& rung) {
        return std::ranges::none_of(sweep.ladders, [&](const Ladder& ladder) { return ladder.timed(rung); });
    });
    std::vector<QStringList> rows{QStringList("n") + rungs << QObject::tr("upload")
                                                           << QObject::tr("download")};
    const auto cell = [](const Samples& samples) {
        return samples.count > 0 ? durationText(samples.median) : "–";
    };
    for (const Ladder& ladder : sweep.ladders) {
        QStringList& row = rows.emplace_back(toText(ladder.value));
        for (const QString& rung : rungs) {
            const Timing* timing = ladder.timed(rung);
            row << (timing != nullptr ? labelled(cell(timing->compute), timing->precision) : cell({}));
        }
        const Transfers& transfers = ladder.transfers[static_cast<size_t>(reading.memory)];
        row << cell(transfers.upload) << cell(transfers.download);
    }
    printTable(rows);
    for (const QString& finding : sweepFindings(sweep, reading.memory)) print(finding);
}

void printRecording(const Request& request, const Recording& recording, const QString& origin) {
    if (request.json()) return print(QString::fromUtf8(toJson(recording).trimmed()));
    const Reading reading = readingOf(request);
    print(fill(origin, recording.machine.text()));
    for (const Study& study : recording.studies) {
        print(fill(QObject::tr("\n%1, with %2 transfers"), study.title(), nameOf(reading.memory)));
        if (study.axis) printSweep(study, reading);
        if (!study.axis && !study.ladders.empty()) printLadder(study.ladders[0], reading);
    }
    for (const Ceiling& ceiling : recording.ceilings) {
        print(fill(QObject::tr("Ceilings of the %1 in %2: %3 GFLOP/s, %4 GB/s"),
                   QString(ceiling.onGpu ? "GPU" : "CPU"), QString(nameOf(ceiling.type)),
                   threeDigits(ceiling.flopsPerSecond / 1e9), threeDigits(ceiling.bytesPerSecond / 1e9)));
    }
}

/// Prints first, so that a file that cannot be written does not cost the measurements.
void report(const Request& request, const Recording& recording, const QString& origin) {
    printRecording(request, recording, origin);
    for (const QString& path : request.options.values("output")) saveRecording(path, recording);
}

int wholeNumber(const QString& option, const QString& text) {
    const int number = text.toInt();
    if (number < 1 || number > 1'000'000)
        fail(QObject::tr("--%1 takes whole numbers from 1 to 1000000, not “%2”."), option, text);
    return number;
}

/// Only a flag makes code run, wherever the code comes from.
QString kernelCode(const Request& request, const Experiment& experiment, Kind kind) {
    if (request.options.isSet("kernel")) {
        const QString path = request.options.value("kernel");
        QString code = readKernelFile(path);
        if (code.trimmed().isEmpty()) fail(QObject::tr("%1 is empty."), QFileInfo(path).fileName());
        return code;
    }
    const auto saved = experiment.kernels.find(nameOf(kind));
    const bool isSaved = saved != experiment.kernels.end() && !saved->second.isEmpty();
    if (request.options.isSet("run-saved-kernel")) {
        if (!isSaved) fail(QObject::tr("The experiment holds no kernel for %1."), nameOf(kind));
        return saved->second;
    }
    if (request.options.values("backend").contains(ownRung))
        fail(QObject::tr("The rung “yours” needs --kernel FILE or --run-saved-kernel."));
    if (isSaved)
        request.notes << QObject::tr("The experiment's own kernel was not run. --run-saved-kernel runs it.");
    return {};
}

/// Says what the compiler does and what the kernel prints, which a ladder leaves out. Returns whether
/// its values are right.
bool tryKernel(const Request& request, const Workload& work, const StudyOptions& options) {
    Progress progress;
    const KernelOutcome outcome = runOwnKernel({options.code, work, work.makeInputs(progress), options.tile,
                                                options.gpu, 0, options.limit.value_or(usualLimit), true},
                                               progress);
    const QString file =
        request.options.isSet("kernel") ? request.options.value("kernel") : QObject::tr("kernel");
    for (const Diagnostic& each : outcome.diagnostics) {
        printToErrors(fill("%1: %2: %3", each.line > 0 ? fill("%1:%2", file, each.line) : file,
                           QString(each.isError ? "error" : "warning"), each.text));
    }
    if (!outcome.printed.isEmpty()) printToErrors(QObject::tr("The kernel printed:\n") + outcome.printed);
    if (!outcome.timing.note.isEmpty()) throw Error(outcome.timing.note);
    const Verdict& verdict = outcome.timing.verdict;
    if (!verdict.passed()) printToErrors(QObject::tr("The kernel is wrong. ") + verdict.failure);
    return verdict.passed();
}

Workload workloadOf(const Experiment& experiment) {
    const auto plan = std::make_shared<const Plan>(makePlan(experiment));
    const std::optional<int> step = timeableStep(*plan, static_cast<int>(experiment.steps.size()) - 1);
    if (!step) fail(QObject::tr("There is nothing to time. Add a conv, a matmul or an activation."));
    return *Workload::of(plan, *step, std::make_shared<Cache>());
}

ExitStatus study(const Request& request, std::optional<SweepAxis> axis) {
    const QCommandLineParser& given = request.options;
    for (const QString& path : given.values("output")) checkRecordingPath(path);
    Experiment experiment = request.words.isEmpty() ? Experiment() : request.experiment();
    request.setPrecision(experiment);
    const Workload work = !request.words.isEmpty() ? workloadOf(experiment)
                          : axis                   ? sweepable({}, *axis, experiment.precision())
                                                   : stockWorkloads()[0].make(experiment.precision());
    StudyOptions options{axis, {}, given.values("backend")};
    for (const QString& value : given.values("values").join(u',').split(u',', Qt::SkipEmptyParts))
        options.values.push_back(wholeNumber("values", value));
    if (given.isSet("tile")) options.tile = wholeNumber("tile", given.value("tile"));
    options.gpu = request.gpu();
    options.seconds = request.positiveNumber("seconds");
    options.limit = request.positiveNumber("limit");
    options.code = kernelCode(request, experiment, work.kind());
    if (!options.code.isEmpty() && !options.rungs.isEmpty()) options.rungs << ownRung;

    StudyRun run(work, options);
    for (const QString& rung : given.values("backend")) {
        if (rung != ownRung)
            openBackend(backendOf(rung), options.gpu); // one that was asked for must be there
    }
    if (axis == SweepAxis::TileSize) openBackend("cuda-tiled", options.gpu);
    if (!options.code.isEmpty() && !tryKernel(request, work, options)) return Mismatch;
    Progress progress;
    while (!run.isDone()) run = run.next(progress);

    Recording recording{Machine::here(options.gpu), {run.study()}};
    if (given.isSet("roofline")) {
        recording.ceilings.push_back(measureCeiling(hostDevice(), work.type, progress));
        if (isGpuOpen(options.gpu))
            recording.ceilings.push_back(measureCeiling(openGpu(options.gpu), work.type, progress));
    }
    report(request, recording, QObject::tr("Measured on %1"));
    // That one of cuDNN's algorithms is too coarse for some work is a finding, unless it was asked for.
    const auto isFault = [&](const Timing& timing) {
        return !timing.verdict.passed() && (given.isSet("backend") || !timing.rung.contains(u':'));
    };
    for (const Ladder& ladder : run.study().ladders) {
        if (std::ranges::any_of(ladder.timings, isFault)) return Mismatch;
    }
    return Success;
}

} // namespace

ExitStatus ladder(const Request& request) {
    return study(request, std::nullopt);
}

ExitStatus sweep(const Request& request) {
    return study({request.options, request.words.mid(1), request.notes}, axisNamed(request.words.value(0)));
}

ExitStatus timings(const Request& request) {
    if (request.words.size() > 1) fail(QObject::tr("timings takes one file."));
    report(request, openRecording(request.words.value(0, shippedRecording)),
           QObject::tr("Recorded elsewhere, on %1"));
    return Success;
}

ExitStatus kernelProcess(const Request& request) {
    serveOwnKernel(request.words.value(0));
}

} // namespace convscope::cli
