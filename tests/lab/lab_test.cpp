// The timing lab's engine: workloads, ladders, sweeps, ceilings and saved timings.

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>

#include "engine/gpu/gpus.h"
#include "engine/io/files.h"
#include "engine/lab/ceilings.h"
#include "engine/lab/ladder_table.h"
#include "engine/lab/recording_file.h"
#include "engine/lab/rungs.h"
#include "tests/lab/helpers.h"

using namespace convscope;
using namespace convscope::lab;
using namespace convscope::test;

class LabTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    static Samples exactly(double seconds) { return {seconds, seconds, seconds, 5}; }
    static Timing timing(const QString& rung, double seconds) {
        return {.rung = rung, .onGpu = !rung.startsWith("cpu"), .compute = exactly(seconds)};
    }

    /// Each row is a size, the CPU's time, the GPU's, and that of the transfers each way.
    static Study sweepOf(const std::vector<std::array<double, 4>>& rows) {
        Study study{.axis = SweepAxis::ImageSize, .complete = true};
        for (const auto& [size, cpu, gpu, transfer] : rows) {
            const Transfers both{exactly(transfer), exactly(transfer)};
            study.ladders.push_back(
                {"work",
                 static_cast<int>(size),
                 1e6,
                 1e3,
                 {both, both},
                 {timing("cpu-naive", 50 * cpu), timing("cpu", cpu), timing("cuda", gpu)}});
        }
        return study;
    }

    QString put(const QByteArray& bytes) const {
        QString path = folder_.filePath("timings.json");
        writeAtomically(path, [&](QIODevice& file) { writeAll(file, bytes); });
        return path;
    }

private slots:
    void timesTheStepAloneOnItsRealInputs() {
        const Workload work =
            workOf("linspace:shape=1x1x4x4,start=1,stop=16 neg conv weights=box bias=1 maxpool size=2");
        QCOMPARE(work.describe(), "conv 1×1×4×4, 1 filter of 3×3, bias");
        Progress progress;
        QCOMPARE(work.makeInputs(progress)[0].at(15), -16);
        QCOMPARE(flopCount(work.problem), 2 * 16 * 9);
        QCOMPARE(work.leastBytes(), 4 * (16 + 9 + 1 + 16));
        QCOMPARE(workOf("normal:shape=5x7 matmul with=normal:shape=7x3 relu").describe(), "relu 5×3");
        QVERIFY(!timeableStep(makePlan(experimentOf("normal:shape=8x8 maxpool size=2")), 1));
    }

    void resizingGivesWorkThatEveryKernelGetsRight() {
        RandomSteps random(7);
        int timed = 0;
        for (int round = 0; round < 60; ++round) {
            const QString steps = round % 3 == 0 ? random.matmul() : random.conv();
            const auto plan = std::make_shared<const Plan>(makePlan(experimentOf(steps)));
            const Workload work = Workload::of(plan, 1, std::make_shared<Cache>()).value();
            for (const AxisInfo& axis : axisInfos()) {
                if (axis.axis == SweepAxis::TileSize || std::ranges::count(axis.kinds, work.kind()) == 0)
                    continue;
                const Ladder ladder =
                    studyOf(work, {axis.axis, {random.between(1, 9)}, {"cpu"}, 16, 0, 1e-4}).ladders[0];
                const Timing& cpu = ladder.timings[0];
                QVERIFY2(cpu.isTimed() || cpu.note == "The filter is larger than the image.",
                         qPrintable(steps + u' ' + axis.name + u' ' + untimedText(cpu)));
                timed += cpu.isTimed() ? 1 : 0;
            }
        }
        QVERIFY(timed > 100);
    }

    void aSweepChangesOneSize() {
        const Workload conv = workOf("normal:shape=2x3x20x30 conv weights=random:filters=4,size=5 stride=2");
        QCOMPARE(conv.with(SweepAxis::ImageSize, 64).shape, (Shape{2, 4, 32, 32}));
        QCOMPARE(conv.with(SweepAxis::FilterSize, 11).inputShapes[1], (Shape{4, 3, 11, 11}));
        QCOMPARE(conv.with(SweepAxis::FilterSize, 11).shape, conv.shape);
        QCOMPARE(conv.with(SweepAxis::Channels, 16).inputShapes[1], (Shape{4, 16, 5, 5}));
        QCOMPARE(conv.with(SweepAxis::Batch, 5).describe(), "conv 5×3×20×30, 4 filters of 5×5, stride 2,2");
        QCOMPARE(conv.describe(SweepAxis::ImageSize), "conv 2×3×n×n, 4 filters of 5×5, stride 2,2");
        QCOMPARE(workOf("normal:shape=1x3x9x9 conv weights=box").with(SweepAxis::Channels, 8).shape,
                 (Shape{1, 8, 9, 9}));
        QCOMPARE(sweepable(conv, SweepAxis::MatrixSize, "f64").with(SweepAxis::MatrixSize, 9).leastBytes(),
                 3 * 81 * 8);
    }

    void aLadderTimesWhatItCanAndExplainsTheRest() {
        const Study study =
            studyOf(workOf("normal:shape=1x3x40x50 conv weights=random:filters=4,size=3"), {});
        QStringList expected = rungsFor(Kind::Conv, backendStatus("cudnn", 0).available());
        expected.removeAll(ownRung);
        QCOMPARE(study.rungs(), expected);
        for (const Timing& each : study.ladders[0].timings) {
            const BackendStatus status = backendStatus(backendOf(each.rung), 0);
            QVERIFY2(each.verdict.passed(), qPrintable(each.rung + each.verdict.failure));
            if (!status.available()) QCOMPARE(each.note, status.reason);
            if (!each.rung.contains(u':')) QCOMPARE(each.isTimed(), status.available());
            QCOMPARE(each.note.isEmpty(), each.isTimed());
            if (each.isTimed()) QCOMPARE(each.verdict.checked, 4 * 40 * 50);
        }
    }

    void eachCudnnAlgorithmIsTheOneThatRuns() {
        REQUIRE_BACKEND("cudnn");
        const Ladder ladder =
            studyOf(workOf("normal:shape=2x8x24x24 conv weights=random:filters=8,size=3 bias=normal"), {})
                .ladders[0];
        int algorithms = 0;
        for (const Timing& each : ladder.timings) {
            if (!each.rung.contains(u':') || !each.isTimed()) continue;
            ++algorithms;
            QCOMPARE(each.method.section(u',', 0, 0), each.rung.section(u':', 1));
        }
        QVERIFY(algorithms >= 5);
        for (const Transfers& transfers : ladder.transfers)
            QVERIFY(transfers.upload.count > 0 && transfers.download.count > 0);
    }

    void eachTileSizeIsTheOneThatRuns() {
        REQUIRE_BACKEND("cuda-tiled");
        const Workload work = workOf("normal:shape=1x1x90x90 conv weights=random:size=51,filters=1");
        for (const Ladder& ladder : studyOf(work, {SweepAxis::TileSize, {}, {"cuda-tiled"}}).ladders) {
            const Timing& tiled = ladder.timings[0];
            if (ladder.value <= 8)
                QVERIFY2(tiled.method.startsWith(fill("%1×%1 tiles", ladder.value)), qPrintable(tiled.note));
            if (ladder.value > 8) VERIFY_CONTAINS(tiled.note, "does not fit in shared memory");
        }
    }

    void aSlowRungIsDroppedAndTheRestGoOn() {
        // The last size would take cpu-naive a minute or so.
        const Workload work = workOf("normal:shape=8x8 matmul with=normal");
        const Study sweep =
            studyOf(work, {SweepAxis::MatrixSize, {8, 2048, 2049}, {"cpu-naive", "cpu"}, 16, 0, 1e-3, 2});
        QVERIFY(sweep.ladders[0].timed("cpu-naive") != nullptr);
        VERIFY_CONTAINS(sweep.ladders[1].timings[0].note, "One run would take about");
        QCOMPARE(sweep.ladders[2].timings[0].note, sweep.ladders[1].timings[0].note);
        QVERIFY(sweep.ladders[1].timed("cpu") != nullptr);
        VERIFY_CONTAINS(sweepFindings(sweep, HostMemory::Pinned).join(u' '),
                        "cpu-naive at n = 2048: One run");
    }

    void aSizeBeyondMemoryIsRefused() {
        const Study sweep =
            studyOf(workOf("normal:shape=8x8 relu"), {SweepAxis::ImageSize, {4, 1'000'000}, {"cpu"}});
        QVERIFY(sweep.ladders[0].timed("cpu") != nullptr);
        VERIFY_CONTAINS(sweep.ladders[1].timings[0].note, "too little memory");
    }

    void aStoppedMeasurementLeavesTheRunAsItWas() {
        Progress progress;
        const StudyRun run =
            StudyRun(workOf("normal:shape=999x999 matmul with=normal"), {.limit = 1e3}).next(progress);
        progress.cancelled = true;
        QVERIFY_THROWS_EXCEPTION(Cancelled, run.next(progress));
        QVERIFY(run.study().ladders[0].timings.empty());
    }

    void breakEvenIsWhereTheGpuGetsAheadForGood() {
        using Outcome = BreakEven::Outcome;
        const Study sweep = sweepOf({{10, 1, 4, 6}, {100, 16, 4, 30}, {1000, 256, 4, 30}});
        QCOMPARE(BreakEven::of(sweep, {}).value, std::sqrt(10 * 100));
        QCOMPARE(BreakEven::of(sweep, HostMemory::Pinned).value, std::sqrt(100 * 1000));
        QCOMPARE(BreakEven::of(sweepOf({{1, 2, 1, 9}, {2, 2, 1, 9}}), {}).outcome, Outcome::Always);
        QCOMPARE(BreakEven::of(sweepOf({{1, 2, 1, 9}, {2, 2, 1, 9}}), HostMemory::Pageable).outcome,
                 Outcome::Never);
        QCOMPARE(BreakEven::of(sweepOf({{1, 2, 1, 0}, {2, 1, 2, 0}, {8, 2, 1, 0}}), {}).value, 4.0);
        QCOMPARE(BreakEven::of(sweepOf({}), {}).outcome, Outcome::Unknown);
    }

    void cellsNameTheirBaselineAndVendor() {
        const Ladder ladder{"work",
                            0,
                            8e9,
                            2e9,
                            {{{exactly(0.5), exactly(1)}, {exactly(0.1), exactly(0.4)}}},
                            {timing("cpu", 4), timing("cuda", 0.5), timing("cublas", 0.25)}};
        QCOMPARE(ladderCells(ladder, ladder.timings[1], {}).sliced(6),
                 (QStringList{"16.0", "4.00", "50.0%", "8.00×"}));
        QCOMPARE(ladderCells(ladder, ladder.timings[1], {HostMemory::Pageable, true}).back(), "2.00×");
        QCOMPARE(ladderCells(ladder, ladder.timings[1], {HostMemory::Pinned, true}).back(), "4.00×");
        QCOMPARE(ladderHeadings(ladder, {}).end()[-2].title, "Of cublas");
        QCOMPARE(ladderHeadings(ladder, {.baseline = "cuda"}).back().title, "vs cuda");
        QCOMPARE(ladderHeadings(ladder, {.baseline = "cudnn"}).back().title, "vs cpu");
    }

    void tilesCutTheBytesAskedFor() {
        const Workload matmul = workOf("normal:shape=64x64 matmul with=normal");
        QCOMPARE(requestedBytes("cuda-naive", matmul, 16), 4.0 * 64 * 64 * (2 * 64 + 1));
        // Each of 16 blocks loads 4 tiles of each matrix.
        QCOMPARE(requestedBytes("cuda-tiled", matmul, 16), 4.0 * (16 * 2 * 4 * 256 + 64 * 64));
        // Each of 4 blocks loads an 18×18 patch and 9 weights.
        QCOMPARE(requestedBytes("cuda-tiled", workOf("normal:shape=32x32 conv weights=box"), 16),
                 4.0 * (4 * (324 + 9) + 1024));
    }

    void everyRungHasItsIdeaAndSource() {
        for (const Kind kind : {Kind::Conv, Kind::Matmul, Kind::Activation}) {
            for (const QString& rung : rungsFor(kind, true)) {
                QVERIFY2(!ideaOf(rung, kind).isEmpty(), qPrintable(rung));
                const std::vector<SourceFile> files = sourcesOf(timing(rung, 1), kind);
                QCOMPARE(files.empty(), rung == ownRung);
                QVERIFY2(files.empty() || files[0].text().contains(files[0].landmark),
                         qPrintable(rung + nameOf(kind)));
                for (const SourceFile& file : files) QVERIFY2(!file.text().isEmpty(), qPrintable(file.path));
            }
        }
        for (const Kernel& kernel : kernelTable()) {
            if ((kernel.backend != "cpu" && kernel.backend != "cuda") || !kernel.name.endsWith("conv"))
                continue;
            Timing ran = timing(kernel.backend, 1);
            ran.kernel = kernel.name;
            const QString first = sourcesOf(ran, Kind::Conv).at(0).path;
            QVERIFY2(first.endsWith(".cpp") || first.endsWith(".cu"), qPrintable(kernel.name + ": " + first));
        }
    }

    void ceilingsAreMeasured() {
        Progress progress;
        const Ceiling cpu = measureCeiling(hostDevice(), DType::F32, progress, 0.01);
        // Only a loop that the compiler had removed could pass these.
        QVERIFY(cpu.flopsPerSecond > 0 && cpu.flopsPerSecond < 1e14);
        QVERIFY(cpu.bytesPerSecond > 0 && cpu.bytesPerSecond < 1e13);
        QCOMPARE(cpu.at(1e-3), cpu.bytesPerSecond / 1e3);
        QCOMPARE(cpu.at(1e9), cpu.flopsPerSecond);
    }

    void savedTimingsReadBackTheSame() {
        Recording recording{
            Machine::here(0), {sweepOf({{10, 1, 4, 6}, {100, 16, 4, 30}})}, {{true, DType::F64, 3e12, 2e11}}};
        recording.put(studyOf(workOf("normal:shape=30x20 matmul with=normal", DType::F64), {}));
        const QString path = put(toJson(recording));
        QVERIFY(isRecordingFile(path));
        const Recording read = openRecording(path);
        QCOMPARE(toJson(read), toJson(recording));
        QCOMPARE(read.machine.fact("cpu"), hostDevice().name());
        QCOMPARE(read.studies[1].title(), "matmul 30×20 by 20×20, f64");
        QCOMPARE(read.studies[0].ladders[1].timed("cpu")->compute.median, 16);
    }

    void damagedTimingsAreRefused() {
        const QByteArray good = toJson({{}, {sweepOf({{10, 1, 4, 6}})}});
        const auto refusal = [&](QByteArray bytes, const char* from = "", const char* to = "") {
            return failureOf([&] { openRecording(put(bytes.replace(from, to))); }).value_or("accepted");
        };
        QCOMPARE(refusal("\xEF\xBB\xBF" + good, "\n", "\r\n"), "accepted");
        VERIFY_CONTAINS(refusal(good.chopped(20)), "damaged");
        VERIFY_CONTAINS(refusal("{}"), "no timings");
        VERIFY_CONTAINS(refusal(good, "\"version\": 1", "\"version\": 2"), "newer");
        VERIFY_CONTAINS(refusal(good, "\"median_ms\": 1000", "\"median_ms\": -1"), "median_ms");
        VERIFY_CONTAINS(refusal(good, "\"median_ms\": 1000", "\"median_ms\": \"1,5\""), "median_ms");
        VERIFY_CONTAINS(refusal(good, "\"n\": 10", "\"n\": 0"), "“n”");
        VERIFY_CONTAINS(refusal(good + QByteArray(9 << 20, ' ')), "limit");
    }

    void csvKeepsTextAsText() {
        Recording recording{{{{"gpu", "=cmd(\"x\"),1"}}}, {sweepOf({{10, 1, 4, 6}})}};
        const QStringList lines = QString::fromUtf8(toCsv(recording)).split("\r\n", Qt::SkipEmptyParts);
        QCOMPARE(lines.size(), 4);
        const qsizetype column = lines[0].split(u',').indexOf("pinned_upload_ms");
        QCOMPARE(lines[3].split(u',')[column], "6000");
        QCOMPARE(lines[2].split(u',')[column], "");
        VERIFY_CONTAINS(lines[3], ",\"'=cmd(\"\"x\"\"),1\",");
        VERIFY_CONTAINS(lines[3], "Bytes are modelled");
    }

    void theShippedSetIsWhole() {
        const Recording shipped = openRecording(shippedRecording);
        for (const QString& key : machineKeys())
            QVERIFY2(!shipped.machine.fact(key).isEmpty(), qPrintable(key));
        QVERIFY(shipped.ceiling(true, DType::F32) != nullptr &&
                shipped.ceiling(false, DType::F32) != nullptr);
        for (const AxisInfo& axis : axisInfos())
            QVERIFY(std::ranges::count(shipped.studies, axis.axis, &Study::axis) > 0);
        for (const Study& study : shipped.studies)
            QVERIFY(study.complete && study.ladders[0].vendor() != nullptr);
    }
};

QTEST_GUILESS_MAIN(LabTest)
#include "lab_test.moc"
