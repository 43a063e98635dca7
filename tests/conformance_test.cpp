// Every test here runs once for each lane: each kernel, in each precision, on each instruction set.

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "engine/run/verify.h"
#include "kernels/cpu/simd.h"
#include "tests/support/lane.h"

using namespace convscope;
using namespace convscope::test;

class ConformanceTest : public QObject {
    Q_OBJECT

    Lane lane_{};
    int casesRun_ = 0;

    bool isOurs() const { return lane_.backend != "cudnn" && lane_.backend != "cublas"; }

    std::optional<Tensor> run(const QString& steps, const Tensors& tensors = {}) {
        std::optional<Tensor> result;
        const auto failure = failureOf([&] { result = lane_.run(steps, tensors); });
        if (failure) QTest::qFail(qPrintable(*failure), __FILE__, __LINE__);
        casesRun_ += result ? 1 : 0;
        return result;
    }

    /// Each value within `roundings` of the largest.
    void expect(const QString& steps, const Tensors& tensors, const Tensor& answer, double roundings = 16) {
        const std::optional<Tensor> result = run(steps, tensors);
        if (!result) return;
        QCOMPARE(result->shape(), answer.shape());
        const Verdict verdict = compare(*result, answer, roundings * unitRoundoff(lane_.type));
        QVERIFY2(verdict.passed(), qPrintable(steps + ": " + verdict.failure));
    }

    static Tensor list(const std::vector<double>& values) { return Tensor::of({std::ssize(values)}, values); }

    static Tensor fromJson(const QJsonValue& json) {
        Shape shape;
        std::vector<double> values;
        for (const auto& size : json["shape"].toArray()) shape.push_back(size.toInt());
        for (const QString& word : json["values"].toString().split(u' ')) values.push_back(word.toDouble());
        return Tensor::of(shape, values);
    }

    void knownConvolutions() {
        const Tensor ones = Tensor::of({3, 3}, std::vector<double>(9, 1));
        expect("x conv weights=w stride=2", {{"x", counting({4, 4})}, {"w", ones}},
               Tensor::of({2, 2}, {54, 45, 72, 54}));
        expect("x conv weights=w", {{"x", counting({4})}, {"w", list({1, 1})}}, list({3, 5, 7, 4}));

        const Tensors asymmetric{{"w", counting({3, 3})}};
        expect("impulse:shape=3x3 conv weights=w", asymmetric,
               Tensor::of({3, 3}, {9, 8, 7, 6, 5, 4, 3, 2, 1}));
        expect("impulse:shape=3x3 conv weights=w flip=true", asymmetric, counting({3, 3}));
        expect("x conv weights=w layout=hwio flip=true pad=full",
               {{"x", Tensor::of({1, 1}, {1})}, {"w", counting({2, 2, 1, 2}, 0)}},
               Tensor::of({2, 2, 2}, {0, 2, 4, 6, 1, 3, 5, 7}));

        // TF32 keeps ten bits, and would round these to 1.
        std::vector<double> identity(size_t{64} * 64);
        for (size_t channel = 0; channel < 64; ++channel) identity[channel * 65] = 1;
        const Tensor fine =
            Tensor::of({1, 64, 32, 32}, std::vector<double>(size_t{64} * 32 * 32, 1 + 0x1p-12));
        expect("x conv weights=w", {{"x", fine}, {"w", Tensor::of({64, 64, 1, 1}, identity)}}, fine);
        const Tensor fineRows = fine.reshaped({1024, 64});
        expect("x matmul with=w", {{"x", fineRows}, {"w", Tensor::of({64, 64}, identity)}}, fineRows);
    }

    void knownFunctions() {
        expect("x relu", {{"x", list({NAN, -1, 2})}}, list({NAN, 0, 2}));
        expect("x conv weights=1 bias=0 relu", {{"x", list({NAN, -1, 2})}}, list({NAN, 0, 2}));
        const double sevenDecimals = 1e-5 / unitRoundoff(lane_.type);
        expect("x gelu", {{"x", list({-2.7})}}, list({-0.0093608}), sevenDecimals);
        expect("x gelu-tanh", {{"x", list({-2.7})}}, list({-0.0088875}), 2 * sevenDecimals);
        expect("x sigmoid", {{"x", list({-200, 200})}}, list({1.3838965267367376e-87, 1}));
        expect("x silu", {{"x", list({-200, 200})}}, list({-2.767793053473475e-85, 200}));
        expect("x tanh", {{"x", list({-200, 200})}}, list({-1, 1}));
        expect("x sin", {{"x", list({1e6})}}, list({-0.34999350217129294}));
        expect("x tan", {{"x", list({1e6})}}, list({-0.373624453987599}));
        expect("x log", {{"x", list({0, -1})}}, list({-INFINITY, NAN}));
        if (const std::optional<Tensor> rounded =
                run("x round", {{"x", list({-2.5, -0.5, 0.5, 1.5, 2.5})}})) {
            QCOMPARE(rounded->toVector(), (std::vector<double>{-2, 0, 0, 2, 2}));
            QVERIFY(std::signbit(rounded->at(1)) && !std::signbit(rounded->at(2)));
        }
    }

    void knownPooling() {
        expect("x maxpool size=2 pad=1 ceil=true", {{"x", counting({5, 5})}},
               Tensor::of({3, 3}, {1, 3, 5, 11, 13, 15, 21, 23, 25}));
        for (int corner = 0; corner < 4; ++corner) {
            std::vector<double> values{1, 2, 3, 4};
            values[corner] = NAN;
            expect("x maxpool size=2", {{"x", Tensor::of({2, 2}, values)}}, Tensor::of({1, 1}, {NAN}));
        }
    }

private slots:
    void initTestCase_data() {
        QTest::addColumn<Lane>("lane");
        for (const Lane& lane : Lane::all()) QTest::newRow(qPrintable(lane.name())) << lane;
    }

    void init() {
        QFETCH_GLOBAL(Lane, lane);
        const BackendStatus status = backendStatus(lane.backend, 0);
        if (!status.available()) QSKIP(qPrintable(status.reason));
        cpu::useSimdTarget(lane.simdTarget);
        lane_ = lane;
        casesRun_ = 0;
    }

    void matchesOtherLibraries() {
        QFile file(":/golden.json");
        QVERIFY(file.open(QIODevice::ReadOnly));
        for (const QJsonValue each :
             QJsonDocument::fromJson(file.readAll()).array()) { // NOLINT(performance-for-range-copy)
            Tensors tensors;
            for (const QString& name : each["tensors"].toObject().keys())
                tensors[name] = fromJson(each["tensors"][name]);
            expect(each["steps"].toString(), tensors, fromJson(each["answer"]), 32);
        }
        QVERIFY(casesRun_ > 0);
    }

    void matchesReferenceOnRandomShapes() {
        RandomSteps random(7);
        const int rounds = qEnvironmentVariableIsSet("CONVSCOPE_TEST_ROUNDS")
                               ? qEnvironmentVariableIntValue("CONVSCOPE_TEST_ROUNDS")
                               : 60;
        for (int round = 0; round < rounds && !QTest::currentTestFailed(); ++round) {
            // The vendors' libraries take turns at the precisions that a user can allow them.
            if (!isOurs()) lane_.products = static_cast<Products>(round % 2 == 0 ? 0 : 1 + round / 2 % 2);
            for (const QString& steps : {random.conv(), random.smallConv(), random.matmul(), random.unary(),
                                         random.unary(), random.unary(), random.binary(), random.pool(),
                                         random.reduce(), random.layer(), random.layer()}) {
                run(steps);
            }
        }
        QVERIFY(casesRun_ > 0);
    }

    void survivesKnownTraps() {
        knownConvolutions();
        knownFunctions();
        knownPooling();

        // Sizes that no tile divides, and counts beyond the 65,535 of a grid's y and z.
        for (const char* steps :
             {"normal:shape=256x256 matmul with=normal:shape=256x257,seed=2",
              "normal:shape=35x19 matmul with=normal:shape=19x79,seed=2",
              "normal:shape=1x1 matmul with=normal:shape=1x1,seed=2",
              "normal:shape=66000x1x2 matmul with=normal:shape=2x1,seed=2",
              "normal:shape=1x133x5x9 conv weights=normal:shape=70x133x3x3,seed=2 relu",
              "normal:shape=1x37x3x251 conv weights=normal:shape=17x37x3x3,seed=2",
              "normal:shape=2x35x33x31 conv weights=normal:shape=35x1x5x5,seed=2 groups=35 stride=2 relu",
              "normal:shape=1x2x45x701 conv weights=normal:shape=4x2x3x3,seed=2 relu",
              "normal:shape=61x701 conv weights=normal:shape=3x5,seed=2 stride=2x1",
              "normal:shape=2x40x9x61 conv weights=normal:shape=6x20x1x1,seed=2 groups=2",
              "normal:shape=70000x3 conv weights=sobel-x relu maxpool size=2",
              "normal:shape=260x260x2x2 conv weights=sobel-y avgpool add with=1 sum axis=2"}) {
            run(steps);
        }
        const Tensors extremes{{"x", list({NAN, INFINITY, -INFINITY, 0, -0.0, 1e-42, -1e-30, 3e38, -3e38,
                                           88.5, -88.5, 1e10, 0.1, 8388609})}};
        for (const char* function : {"relu",
                                     "leaky-relu",
                                     "sigmoid",
                                     "tanh",
                                     "gelu",
                                     "gelu-tanh",
                                     "silu",
                                     "hard-sigmoid",
                                     "hard-swish",
                                     "sin",
                                     "cos",
                                     "tan",
                                     "floor",
                                     "ceil",
                                     "round",
                                     "exp",
                                     "log",
                                     "sqrt",
                                     "abs",
                                     "neg",
                                     "pow",
                                     "clamp min=0 max=1",
                                     "threshold at=0.1",
                                     "hypot with=x",
                                     "div with=x",
                                     "erf",
                                     "maximum with=1",
                                     "prelu with=x",
                                     "add with=x relu",
                                     "slice index=::-1 concat with=x pad by=2,1",
                                     "rem with=3"}) {
            run(QString("x ") + function, extremes);
        }
        QVERIFY(casesRun_ > 0);

        if (!isOurs()) return splitCoversTheRangeOfF32();
        outlierStaysInItsWindow();
        blurIsNeverNegative();
        run("uniform:shape=9x9 conv weights=w pad=valid",
            {{"w", Tensor::of({3, 3}, {1, 2, 3, 4, INFINITY, 6, 7, 8, 9})}});
    }

private:
    void splitCoversTheRangeOfF32() {
        lane_.products = Products::Split;
        const Tensor left = Tensor::of({5, 2}, {3e30, 1e30, 3e-30, 1e-30, 0, 0, INFINITY, 1, NAN, 1});
        const std::optional<Tensor> product =
            run("x matmul with=w", {{"x", left}, {"w", Tensor::of({2, 2}, {1e7, 1e-7, 1e7, -1e-7})}});
        const double expected[] = {4e37, 2e23, 4e-23, 2e-37};
        for (int at = 0; product && at < 4; ++at)
            QVERIFY(std::abs(product->at(at) / expected[at] - 1) < 1e-5);
    }

    /// Or a square root after it would show specks of NaN.
    void blurIsNeverNegative() {
        const std::optional<Tensor> blurred =
            run("impulse:shape=3x41 conv weights=w",
                {{"w", Tensor::of({2, 7}, {0, 0, 0.3, 0.7, 0.3, 0, 0, 0, 0.1, 0.9, 1.3, 0.9, 0.1, 0})}});
        if (blurred) QVERIFY(std::ranges::min(blurred->toVector()) >= 0);
    }

    void outlierStaysInItsWindow() {
        const Tensor clean = resultOf(experimentOf("normal:shape=20x70", {}, DType::F64));
        const std::pair<const char*, int> stepsAndReaches[] = {
            {"x conv weights=normal:shape=3x5 sigmoid", 2},
            {"x conv weights=random:filters=5,size=3,5 tanh", 2},
            {"x conv weights=random:filters=5", 1},
            {"x conv weights=normal:shape=3x7", 3},
            {"x conv weights=random:filters=4,size=3,21 relu", 10},
            {"x conv weights=box:size=3,5", 2}};
        for (const auto& [steps, reach] : stepsAndReaches) {
            const std::optional<Tensor> before = run(steps, {{"x", clean}});
            for (const double outlier : {double{NAN}, double{INFINITY}, -1e10}) {
                std::vector<double> values = clean.toVector();
                values[9 * 70 + 33] = outlier;
                const std::optional<Tensor> after = run(steps, {{"x", Tensor::of(clean.shape(), values)}});
                for (int64_t index = 0; before && after && index < after->count(); ++index) {
                    const bool covered =
                        std::abs(index / 70 % 20 - 9) <= 1 && std::abs(index % 70 - 33) <= reach;
                    if (!covered) QVERIFY(after->at(index) == before->at(index));
                    if (covered && std::isnan(outlier)) QVERIFY(std::isnan(after->at(index)));
                }
            }
        }
    }
};

QTEST_GUILESS_MAIN(ConformanceTest)
#include "conformance_test.moc"
