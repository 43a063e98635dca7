// Planning, evaluating and checking: what lies between a user's steps and the kernels.

#include <numeric>
#include <thread>

#include "engine/ops/step_words.h"
#include "engine/run/choose.h"
#include "engine/run/measure.h"
#include "tests/support/pipelines.h"

using namespace convscope;
using namespace convscope::test;

class EngineTest : public QObject {
    Q_OBJECT

    Progress progress_;

    Evaluation evaluateLast(const QString& steps, Cache& cache, const Tensors& tensors = {}) {
        const Plan plan = makePlan(experimentOf(steps, tensors));
        return evaluate(plan, plan.results.back(), openBackend("cpu", 0), cache, progress_);
    }

    /// Measures a back end whose kernel does its work and then lets `spoil` at the output.
    Measurement measureSpoilt(const std::function<void(float*, int64_t)>& spoil) {
        const Plan plan = makePlan(experimentOf("uniform:shape=1x3x700x900 conv weights=random:filters=4"));
        Backend backend = openBackend("cpu", 0);
        const Kernel& honest = backend.choose(plan.nodes.back().problem);
        Kernel spoilt = honest;
        spoilt.prepare = [&](const Problem& problem, const Job& job) {
            Launch launch = honest.prepare(problem, job);
            launch.run = [&spoil, run = launch.run, count = elementCount(plan.nodes.back().shape)](
                             const Operands& operands, Progress& progress) {
                if (spoil) run(operands, progress);
                if (spoil) spoil(operands.out<float>(), count);
            };
            return launch;
        };
        backend.kernels = {&spoilt};
        Cache cache;
        return measure(plan, plan.results.back(), backend, cache, progress_, 0.01);
    }

    static std::vector<double> filterOf(const QString& preset) {
        return resultOf(experimentOf(preset, {}, DType::F64)).toVector();
    }

private slots:
    void namesWhatIsWrong_data() {
        QTest::addColumn<QString>("steps");
        QTest::addColumn<QStringList>("parts");
        const auto row = [](const char* steps, const QStringList& parts) {
            QTest::newRow(steps) << steps << parts;
        };
        row("uniform:shape=1x3x8x8 conv weights=normal:shape=4x2x3x3",
            {"Step 2", "1×3×8×8", "4×2×3×3", "3 channel"});
        row("uniform:shape=1x3x8x8 conv weights=normal:shape=5x5x3x16", {"layout=hwio"});
        row("uniform:shape=8x8x3 conv weights=normal:shape=4x3x5x5", {"layout=hwc"});
        row("uniform:shape=1x3x8x8 conv weights=normal:shape=4x1x5x5", {"color=gray", "groups=each"});
        row("uniform:shape=4x4 conv weights=box:size=3 dilation=2 pad=valid", {"empty", "5×5", "4×4"});
        row("uniform:shape=1x4x8x8 conv weights=normal:shape=3x2x3x3 groups=2", {"3 filter"});
        row("uniform:shape=1x3x8x8 conv weights=box groups=2", {"groups=2", "3 channel"});
        row("uniform:shape=1x1x8x8 conv weights=sobel bias=normal:shape=3", {"bias is 3", "2×8×8"});
        row("uniform:shape=2x2x2x2x2 conv weights=box", {"N×C×H×W"});
        row("uniform:shape=3x4 matmul with=normal:shape=5x2", {"3×4", "5×2", "4 column", "5 row"});
        row("uniform:shape=3x4 add with=normal:shape=3", {"3×4", "broadcast"});
        row("uniform conv", {"weights= is missing"});
        row("uniform conv weights=nothing.npy", {"nothing.npy", "not a file"});
        row("uniform conv weights=box stride=0", {"stride=0", "at least 1"});
        row("uniform conv weights=box stride=1.5", {"whole number"});
        row("uniform conv weights=box pad=some", {"same, valid, full"});
        row("uniform conv weights=box pad=1000000000", {"too long"});
        row("uniform conv weights=box strid=2", {"“strid”", "stride"});
        row("uniform conv weights=box scale=0,5", {"point for decimals"});
        row("uniform conv weights=gaussian:sigma=0", {"gaussian", "sigma=0"});
        row("uniform maxpool size=2 pad=2", {"only padding"});
        row("uniform sum axis=4", {"-4 to 3"});
        row("uniform relu from=elsewhere", {"“elsewhere”"});
        row("uniform as=a relu as=a", {"already named"});
        row("relu", {"no input"});
    }

    void namesWhatIsWrong() {
        QFETCH(QString, steps);
        QFETCH(QStringList, parts);
        const QString message = failureOf([&] { makePlan(experimentOf(steps)); }).value_or("no error");
        for (const QString& part : parts) VERIFY_CONTAINS(message, part);
    }

    void refusesWhatCannotFitBeforeAllocating() {
        Cache cache;
        const QString message =
            failureOf([&] {
                evaluateLast("uniform:shape=1x3x9000x9000 conv weights=random:filters=60000", cache);
            }).value_or("");
        for (const char* part : {"Step 2", "1×60000×9000×9000", "19.4 TB"}) VERIFY_CONTAINS(message, part);
        QCOMPARE(cache.bytesOn(hostDevice()), 0);
    }

    void keepsTheInputsAxes() {
        const auto shapeOf = [](const char* steps) {
            return makePlan(experimentOf(steps)).nodes.back().shape;
        };
        QCOMPARE(shapeOf("uniform:shape=5x6 conv weights=box"), (Shape{5, 6}));
        QCOMPARE(shapeOf("uniform:shape=5x6 conv weights=sobel"), (Shape{2, 5, 6}));
        QCOMPARE(shapeOf("uniform:shape=3x5x6 conv weights=box"), (Shape{3, 5, 6}));
        QCOMPARE(shapeOf("uniform:shape=3x5x6 conv weights=normal:shape=3x3x3"), (Shape{1, 5, 6}));
        QCOMPARE(shapeOf("uniform:shape=1x1x5x6 conv weights=normal:shape=4x3x3 stride=2"),
                 (Shape{1, 4, 3, 3}));
    }

    void fusesAndRecomputesOnlyWhatChanged() {
        Cache cache;
        const QString start = "uniform:shape=1x3x40x50 conv weights=random relu as=a maxpool ";
        QCOMPARE(evaluateLast(start + "conv weights=box tanh", cache).stages.size(), 3);
        QCOMPARE(evaluateLast(start + "conv weights=box:size=5 tanh", cache).stages.size(), 1);
        QCOMPARE(evaluateLast(start + "conv weights=box tanh as=renamed", cache).stages.size(), 0);
        QCOMPARE(evaluateLast(start + "neg from=a", cache).stages.size(), 1);
        Cache fresh;
        QCOMPARE(evaluateLast("uniform conv weights=box as=c relu add with=c", fresh).stages.size(), 3);
    }

    void cachedResultsEqualFreshOnes() {
        RandomSteps random(3);
        Cache shared;
        for (int round = 0; round < 150; ++round) {
            // Few choices, so that pipelines often differ in one setting only.
            auto steps = random.oneOf<QString>({"normal:shape=1x2x9x9", "normal:shape=1x2x9x9 range=0,2"});
            steps += " conv weights=normal:shape=2x2x2x2";
            for (const char* setting : {" flip=true", " layout=hwio", " border=wrap", " bias=0.5", " scale=2",
                                        " pad=1", " relu", " sum axis=1"}) {
                if (random.between(0, 2) == 0) steps += setting;
            }
            QVERIFY2(
                evaluateLast(steps, shared).tensor.toVector() == resultOf(experimentOf(steps)).toVector(),
                qPrintable(steps));
        }
    }

    void cacheKeepsToItsBudget() {
        Cache cache(1, 3 << 20);
        for (const char* key : {"a", "b", "c"}) cache.keep(key, Tensor({1 << 18}, DType::F32));
        QVERIFY(!cache.find("a", hostDevice()).isNull());
        cache.keep("d", Tensor({1 << 18}, DType::F32));
        QVERIFY(cache.find("b", hostDevice()).isNull() && !cache.find("a", hostDevice()).isNull());
        QCOMPARE(cache.bytesOn(hostDevice()), 3 << 20);

        Cache roomy(1, 200 << 20);
        roomy.keep("other", Tensor({1 << 22}, DType::F32), {}, "another step");
        for (const char* key : {"a", "b", "c", "d"})
            roomy.keep(key, Tensor({1 << 22}, DType::F32), {}, "dragged step");
        QCOMPARE(roomy.bytesOn(hostDevice()), 3 << 24);
        QVERIFY(!roomy.find("other", hostDevice()).isNull() && !roomy.find("c", hostDevice()).isNull());
    }

    void aCancelledRunLeavesNothingBehind() {
        const Plan plan = makePlan(experimentOf("uniform:shape=1x3x2000x2000 conv weights=box:size=301"));
        Cache cache;
        Progress progress;
        const std::jthread stopper([&] {
            while (progress.fraction == 0) std::this_thread::yield();
            progress.cancelled = true;
        });
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, evaluate(plan, plan.results.back(), openBackend("cpu-naive", 0), cache, progress));
        QVERIFY(cache.find(plan.nodes.back().key + "cpu-naive", hostDevice()).isNull());
    }

    void timesOnlyWhatIsRight() {
        const Measurement honest = measureSpoilt([](float*, int64_t) {});
        QVERIFY(honest.verdict.passed() && honest.verdict.checked < honest.verdict.total);
        QVERIFY(honest.compute.count > 0 && honest.compute.median > 0 && honest.firstRunSeconds > 0);

        const std::function<void(float*, int64_t)> faults[] = {
            nullptr, // writes nothing, into pooled memory that has just held the right answer
            [](float* values, int64_t count) { values[count / 3 + 17] = NAN; },
            [](float* values, int64_t count) { values[count - 1] += 0.01F; },
            [](float* values, int64_t count) {
                std::for_each(values, values + count, [](float& value) { value *= 1.0003F; });
            },
            [](float* values, int64_t count) {
                for (int64_t at = 899; at < count; at += 900) values[at] = 0;
            }};
        for (const auto& fault : faults) {
            const Measurement spoilt = measureSpoilt(fault);
            VERIFY_CONTAINS(spoilt.verdict.failure, "should be");
            QCOMPARE(spoilt.compute.count, 0);
        }
    }

    void coarserProductsAreLabelledWhereTheyAreUsed_data() {
        QTest::addColumn<QString>("backend");
        for (const char* backend : {"cpu", "cuda", "cublas"}) QTest::newRow(backend) << backend;
    }

    void coarserProductsAreLabelledWhereTheyAreUsed() {
        QFETCH(QString, backend);
        if (backend != "cpu" && !backendStatus("cublas", 0).available())
            QSKIP("There is no GPU with cuBLAS.");
        Experiment experiment = experimentOf("normal:shape=300x500 matmul with=normal:seed=2 sin");
        Cache cache;
        for (const auto& [precision, label] :
             {std::pair("tf32", "TF32"), std::pair("split", "split"), std::pair("f32", "")}) {
            QVERIFY(experiment.setPrecision(precision));
            const Plan plan = makePlan(experiment);
            // The second and third come partly and wholly from the cache.
            for (const int step : {1, 2, 2})
                QCOMPARE(evaluateStep(plan, step, backend, 0, cache, progress_).precision,
                         backend == "cpu" ? "" : label);
            const Measurement measured = measure(
                plan, plan.results[1], chooseBackend(backend, 0, plan, plan.results[1], cache, progress_),
                cache, progress_, 0);
            QVERIFY(measured.verdict.passed());
            QCOMPARE(measured.verdict.error > 1e-5, precisionLabel(measured.stages) == "TF32");
        }
    }

    void nanMatchesOnlyNan() {
        const auto matches = [](double actual, double expected) {
            return compare(Tensor::of({}, {actual}), Tensor::of({}, {expected}), 1e9).passed();
        };
        QVERIFY(matches(NAN, NAN) && matches(INFINITY, INFINITY));
        QVERIFY(!matches(NAN, 1) && !matches(1, NAN) && !matches(INFINITY, 1) &&
                !matches(-INFINITY, INFINITY));
    }

    void samplesGiveMedianAndQuartiles() {
        const Samples samples = Samples::of({5, 100, 1, 3, 4});
        QCOMPARE(samples.median, 4.0);
        QCOMPARE(samples.spread(), 0.5);
    }

    void presetsHaveTheirProperties() {
        const auto sum = [](const std::vector<double>& taps) {
            return std::accumulate(taps.begin(), taps.end(), 0.0);
        };
        QCOMPARE(filterOf("sobel-x"), (std::vector<double>{-1, 0, 1, -2, 0, 2, -1, 0, 1}));
        for (const char* keepsBrightness :
             {"box:size=3,5", "gaussian:sigma=2.5", "sharpen", "emboss", "identity"})
            QCOMPARE(sum(filterOf(keepsBrightness)), 1.0);
        for (const char* ignoresIt : {"prewitt", "laplacian", "gabor:filters=1,angle=30"})
            QVERIFY(std::abs(sum(filterOf(ignoresIt))) < 1e-12);
        const std::vector<double> bell = filterOf("gaussian:sigma=2");
        QCOMPARE(bell.size(), 13 * 13);
        QCOMPARE(bell[6 * 13 + 8] / bell[6 * 13 + 6], std::exp(-0.5));
        QVERIFY(filterOf("random:seed=4") == filterOf("random:seed=4") &&
                filterOf("random:seed=4") != filterOf("random:seed=5"));
        QCOMPARE(filterOf("linspace:shape=5,start=-1"), (std::vector<double>{-1, -0.5, 0, 0.5, 1}));
        QCOMPARE(filterOf("checkerboard:shape=2x4,size=2"), (std::vector<double>{0, 0, 1, 1, 0, 0, 1, 1}));
    }

    void inputsInARowAreABatchUnlessNamed() {
        const auto parse = [](const QString& words) { return parseSteps(words.split(u' ')); };
        const Tensor batch =
            resultOf({parse("linspace:shape=1x2 linspace:shape=1x2,start=2,stop=3 range=0,10")});
        QCOMPARE(batch.shape(), (Shape{2, 1, 1, 2}));
        QCOMPARE(batch.toVector(), (std::vector<double>{0, 10, 20, 30}));
        QCOMPARE(parse("uniform as=a normal add with=a").size(), 3);
        VERIFY_CONTAINS(
            failureOf([&] { makePlan({parse("uniform:shape=2x2 uniform:shape=3x3")}); }).value_or(""),
            "resize=");
    }
};

QTEST_GUILESS_MAIN(EngineTest)
#include "engine_test.moc"
