// The arithmetic behind the window's closer looks, against the engine and against first principles.

#include <numeric>

#include "engine/inspect/difference.h"
#include "engine/inspect/spectrum.h"
#include "engine/inspect/statistics.h"
#include "engine/inspect/summary.h"
#include "engine/ops/filter_bank.h"
#include "engine/ops/separable.h"
#include "kernels/cpu/simd.h"
#include "kernels/reference/reference.h"
#include "tests/support/pipelines.h"

using namespace convscope;
using namespace convscope::test;

class InspectTest : public QObject {
    Q_OBJECT

    static void addBackends() {
        QTest::addColumn<QString>("backend");
        for (const char* backend : {"cpu", "cuda"}) QTest::newRow(backend) << backend;
    }

    static std::pair<Derivation, Tensor> derive(const QString& steps, const QString& backend) {
        const auto plan = std::make_shared<const Plan>(makePlan(experimentOf(steps, {}, DType::F64)));
        Cache cache;
        Progress progress;
        const Backend opened = openBackend(backend, 0);
        return {Derivation::of(plan, plan->results.back(), opened, cache, progress),
                evaluate(*plan, plan->results.back(), opened, cache, progress).tensor.onHost()};
    }

    static bool near(double a, double b) {
        return (std::isnan(a) && std::isnan(b)) || a == b || std::abs(a - b) <= 1e-11 * (1 + std::abs(b));
    }

private slots:
    void explanationEndsInTheEnginesValue_data() { addBackends(); }
    void explanationEndsInTheEnginesValue() {
        QFETCH(QString, backend);
        if (!backendStatus(backend, 0).available()) QSKIP("There is no GPU.");
        RandomSteps random(11);
        for (int round = 0; round < 120; ++round) {
            for (const QString& steps :
                 {random.conv(), random.conv() + " neg sin", random.matmul(), random.pool(), random.binary(),
                  random.unary(), random.reduce(), random.layer(), random.layer()}) {
                const auto [derivation, result] = derive(steps, backend);
                for (const int64_t index :
                     {int64_t{0}, result.count() - 1,
                      int64_t{random.between(0, static_cast<int>(result.count()) - 1)}}) {
                    const Explanation explanation = explain(derivation, index);
                    QVERIFY2(near(explanation.lines.back().result, result.at(index)), qPrintable(steps));
                    const std::optional<ProductWindow> product = productWindow(derivation, index, 5, 7, 6);
                    if (!product) continue;
                    double shown = 0;
                    for (const Explanation::Part& part : explanation.parts) {
                        shown += std::inner_product(part.inputs.values.begin(), part.inputs.values.end(),
                                                    part.weights.values.begin(), 0.0);
                    }
                    QVERIFY2(near(shown, explanation.lines[0].result) && near(shown, product->sum),
                             qPrintable(steps));
                    QCOMPARE(product->firstIndex + product->row * product->columns + product->column, index);
                }
            }
        }
    }

    void receptiveFieldIsWhereANanReaches() {
        const QString steps =
            "x conv weights=box:size=3,2 stride=2 dilation=1,2 as=a maxpool size=3 stride=1 pad=1 add with=a";
        const Plan plan = makePlan(experimentOf(steps, {{"x", counting({17, 19})}}));
        for (const QPoint pixel : {QPoint(4, 3), QPoint(0, 0), QPoint(9, 8)}) {
            QRect reached;
            for (int at = 0; at < 17 * 19; ++at) {
                std::vector<double> values(size_t{17} * 19, 1);
                values[at] = NAN;
                const Tensor result = resultOf(experimentOf(steps, {{"x", Tensor::of({17, 19}, values)}}));
                if (std::isnan(result.at(pixel.y() * 10 + pixel.x())))
                    reached |= QRect(at % 19, at / 19, 1, 1);
            }
            // At an edge, a dilated filter's outermost tap inside the map can lie one short of the edge.
            const QRect field =
                receptiveField(plan, plan.results.back(), pixel, plan.results[0]) & QRect(0, 0, 19, 17);
            QVERIFY(field.contains(reached) && reached.adjusted(-1, 0, 1, 0).contains(field));
        }
    }

    void summariesMatchTheirDefinition_data() { addBackends(); }
    void summariesMatchTheirDefinition() {
        QFETCH(QString, backend);
        if (!backendStatus(backend, 0).available()) QSKIP("There is no GPU.");
        RandomSteps random(5);
        const std::vector<std::string> targets = cpu::simdTargets();
        for (size_t round = 0; round < 200; ++round) {
            cpu::useSimdTarget(targets[round % targets.size()]);
            const Shape shape{3, random.between(1, 40), random.between(1, 90)};
            std::vector<double> values = resultOf(experimentOf("normal:shape=" + toText(shape))).toVector();
            for (const double odd : {NAN, INFINITY})
                values[random.between(0, static_cast<int>(values.size()) - 1)] = odd;
            const Tensor tensor = Tensor::of(shape, values, random.oneOf({DType::F32, DType::F64}));
            const MapShape maps(shape);
            const QRect region(random.between(0, maps.width - 1), random.between(0, maps.height - 1),
                               random.between(1, 99), random.between(1, 99));
            const Summary summary(tensor.on(*openBackend(backend, 0).device), 1, 2, region,
                                  random.oneOf({1, 2, 3, 8, 50}));
            QVERIFY(summary.region().contains(region & maps.bounds()));

            const SummaryProblem problem{1,
                                         maps.height,
                                         maps.width,
                                         summary.region().top(),
                                         summary.region().left(),
                                         summary.rows(),
                                         summary.columns(),
                                         summary.factor()};
            summary.visitCells(2, [&](auto cells) {
                for (int64_t at = 0; at < std::ssize(cells); ++at) {
                    const Cell<double> expected =
                        reference::cellAt(problem, values.data() + 2 * maps.area(), at);
                    QVERIFY(cells[at].low == expected.low && cells[at].high == expected.high);
                    QVERIFY(near(cells[at].mean, expected.mean) ||
                            std::abs(cells[at].mean - expected.mean) < 1e-5);
                }
            });
        }
        cpu::useSimdTarget({});
    }

    void statisticsCountTheOddValuesApart() {
        const Statistics few = Statistics::of(Tensor::of({7}, {0, 2, 4, 10, NAN, INFINITY, -INFINITY}), 5);
        QCOMPARE(few.histogram, (std::vector<int64_t>{1, 1, 1, 0, 1}));
        QVERIFY(few.finite == 4 && few.nans == 1 && few.infinities == 2 && few.zeros == 1 && few.low == 0 &&
                few.high == 10);
        QCOMPARE(few.mean, 4.0);
        QCOMPARE(few.deviation, std::sqrt(14.0));
        // Over many spans, and far from zero, where a sum of squares would cancel.
        const Statistics many = Statistics::of(counting({200'001}, 1e12));
        QVERIFY(std::abs(many.deviation / std::sqrt((200'001.0 * 200'001 - 1) / 12) - 1) < 1e-8);
    }

    void spectrumFindsAWave() {
        std::vector<double> wave;
        wave.reserve(size_t{32} * 48);
        for (int at = 0; at < 32 * 48; ++at)
            wave.push_back(
                3 * std::cos(2 * std::acos(-1.0) * (5 * (at % 48) / 48.0 + 2 * std::floor(at / 48.0) / 32)));
        const Tensor spectrum = spectrumOf(Tensor::of({32, 48}, wave), 0);
        QVERIFY(std::abs(spectrum.at((16 + 2) * 48 + 24 + 5) - std::log10(1.5)) < 1e-4);
        QVERIFY(spectrum.at((16 - 2) * 48 + 24 + 5) < -5);

        const Tensor gain = frequencyResponse({1, 3, {0.25, 0.5, 0.25}}, 1, 1);
        QVERIFY(std::abs(gain.at(128) - 1) < 1e-6 && std::abs(gain.at(192) - 0.5) < 1e-6 &&
                gain.at(0) < 1e-6);
    }

    void separatesOnlyWhatIsSeparable() {
        const auto separate = [](const std::vector<double>& taps) {
            return Factors::of(taps, 3, DType::F32);
        };
        const std::vector<double> sobel{-1, 0, 1, -2, 0, 2, -1, 0, 1};
        const Factors factors = separate(sobel).value();
        for (int tap = 0; tap < 9; ++tap)
            QCOMPARE(factors.column[tap / 3] * factors.row[tap % 3], sobel[tap]);
        QVERIFY(!separate({0, 1, 0, 1, -4, 1, 0, 1, 0}) && !separate({0, 0, 0}) &&
                !separate({1, 1, 1, 1, 1, NAN}));
        // Near enough to fool the eye, but not a pixel of 1e10 under the last tap.
        QVERIFY(!separate({1, 1, 0, 1, 1, 1e-9}));
    }

    void differenceFindsTheWorst() {
        const Difference gap = Difference::of(Tensor::of({4}, {1, NAN, INFINITY, 5}, DType::F32),
                                              Tensor::of({1, 4}, {2, NAN, INFINITY, 2}));
        QCOMPARE(gap.values.toVector(), (std::vector<double>{-1, 0, 0, 3}));
        QVERIFY(gap.worstIndex == 3 && gap.unequal == 2);
        QCOMPARE(Difference::of(Tensor::of({3}, {1, NAN, 9}), Tensor::of({3}, {1, 1, 1})).worstIndex, 1);
    }

    void anEditedBankMeansWhatItsStepMeant() {
        for (const char* conv : {"weights=normal:shape=3x2x4x6 layout=hwio flip=true bias=normal",
                                 "weights=gaussian bias=0.5", "weights=sobel groups=each",
                                 "weights=normal:shape=6x2x3x3 groups=2", "weights=normal:shape=4x3x3"}) {
            Experiment experiment =
                experimentOf(QString("normal:shape=1x4x7x8 conv ") + conv, {}, DType::F64);
            const Tensor before = resultOf(experiment);
            FilterBank bank(experiment.steps[1], {1, 4, 7, 8});
            QVERIFY(bank.written() == experiment.steps[1]);
            // Zeros around the edge change no result, but make the step hold the bank's own values.
            bank.resize(bank.rows() + 2, bank.columns() + 2);
            bank.duplicate(0);
            bank.remove(1);
            for (int turn = 0; turn < 4; ++turn) bank.rotate(0);
            experiment.steps[1] = bank.written();
            const Tensor after = resultOf(experiment);
            QCOMPARE(after.shape(), before.shape());
            for (int64_t at = 0; at < after.count(); ++at) QVERIFY2(near(after.at(at), before.at(at)), conv);
        }
    }
};

QTEST_GUILESS_MAIN(InspectTest)
#include "inspect_test.moc"
