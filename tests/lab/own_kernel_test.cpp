// The user's kernel, through the process that compiles and runs it.

#include "engine/lab/own_kernel.h"
#include "tests/lab/helpers.h"

using namespace convscope;
using namespace convscope::lab;
using namespace convscope::test;

class OwnKernelTest : public QObject {
    Q_OBJECT

    const Workload relu_ = workOf("normal:shape=300x301 relu");
    const QString starter_ = starterCode(Kind::Activation);

    static KernelOutcome run(const QString& code, const Workload& work, double limit = 5) {
        Progress progress;
        return runOwnKernel({code, work, work.makeInputs(progress), 16, 0, 0.002, limit, true}, progress);
    }

    static QString errorsOf(const KernelOutcome& outcome) {
        QStringList lines;
        for (const Diagnostic& each : outcome.diagnostics) lines << fill("%1 %2", each.line, each.text);
        return lines.join(u'\n');
    }

private slots:
    void initTestCase() { REQUIRE_NVRTC(); }

    void startersAreRight_data() {
        QTest::addColumn<QString>("steps");
        QTest::addColumn<bool>("wide");
        QTest::newRow("conv")
            << "normal:shape=2x4x23x37 conv weights=random:filters=6,size=4,3 groups=2 stride=2,1 "
               "dilation=1,2 pad=1,2,3,0 border=reflect bias=normal scale=1/3"
            << false;
        QTest::newRow("plain conv") << "normal:shape=1x3x20x33 conv weights=random:filters=2,size=5" << true;
        QTest::newRow("matmul") << "normal:shape=3x1x35x19 matmul with=normal:shape=2x19x79 bias=normal"
                                << false;
        QTest::newRow("gelu") << "normal:shape=1000 gelu" << false;
        QTest::newRow("clamp") << "normal:shape=999 clamp min=-0.25" << true;
    }
    void startersAreRight() {
        QFETCH(QString, steps);
        QFETCH(bool, wide);
        const Workload work = workOf(steps, wide ? DType::F64 : DType::F32);
        const KernelOutcome outcome = run(starterCode(work.kind()), work);
        QCOMPARE(errorsOf(outcome), "");
        if (!backendStatus("cuda", 0).available()) {
            QVERIFY2(outcome.lacksGpu, qPrintable(outcome.timing.note));
            QSKIP("It compiles, and there is no GPU to run it.");
        }
        QVERIFY2(outcome.timing.isTimed(), qPrintable(outcome.timing.note + outcome.timing.verdict.failure));
        QCOMPARE(outcome.timing.verdict.checked, elementCount(work.shape));
        QVERIFY(compare(outcome.output, resultOf(experimentOf(steps, {}, work.type)), 1e-5).passed());
    }

    void errorsPointAtTheirLines() {
        const QString code = edited(starter_, "formula(x);", "formula(y);");
        const KernelOutcome outcome = run(code, relu_);
        QCOMPARE(outcome.timing.note, "It does not compile.");
        VERIFY_CONTAINS(errorsOf(outcome), fill("%1 identifier \"y\" is undefined",
                                                code.left(code.indexOf("(y)")).count(u'\n') + 1));
    }

    void aWrongLaunchOrSignatureIsACompileError() {
        VERIFY_CONTAINS(errorsOf(run(edited(starter_, "block(256)", "block(2048)"), relu_)),
                        "0 a block has 1 to 1024 threads");
        VERIFY_CONTAINS(errorsOf(run(edited(starter_, "real* output", "real* output, int n"), relu_)),
                        "the kernel must be void activation(const real*, real*)");
        VERIFY_CONTAINS(errorsOf(run("", relu_)), "\"activation\" is undefined");
        const QString greedy =
            edited(starter_, "const real x = input[i];",
                   "__shared__ real all[99999]; all[i] = input[i]; __syncthreads(); real x = all[i ^ 1];");
        VERIFY_CONTAINS(errorsOf(run(greedy, relu_)), "too much shared data");
    }

    void textbookHeadersAndQualifiersAreAccepted() {
        const QString code = "#include <cuda_runtime.h>\n#include <stdio.h>\n" +
                             edited(starter_, "real* ", "real* __restrict__ ");
        const KernelOutcome outcome = run(code, relu_);
        QVERIFY2(outcome.lacksGpu || outcome.timing.isTimed(), qPrintable(errorsOf(outcome)));
    }

    void oneWrongValueInMillionsIsFound() {
        REQUIRE_BACKEND("cuda");
        const KernelOutcome outcome =
            run(edited(starter_, "formula(x);", "formula(x) + (i == 1234567 ? 0.001f : 0);"),
                workOf("normal:shape=2000x2000 relu"));
        VERIFY_CONTAINS(outcome.timing.verdict.failure, "[617, 567]");
        QVERIFY(!outcome.timing.isTimed() && !outcome.output.isNull());
    }

    void strayingALittleIsCaught() {
        REQUIRE_BACKEND("cuda");
        VERIFY_CONTAINS(
            run(edited(starter_, "input[i]", "input[i] + 0 * input[i + 1]"), relu_).timing.verdict.failure,
            "read out of bounds");
        QCOMPARE(run(edited(starter_, "i >= COUNT", "i > COUNT"), workOf("normal:shape=1000 relu"))
                     .timing.verdict.failure,
                 "It wrote outside its output.");
    }

    void anIllegalAddressCostsOneMessage() {
        REQUIRE_BACKEND("cuda");
        VERIFY_CONTAINS(run(edited(starter_, "input[i]", "input[i + (1ULL << 40)]"), relu_).timing.note,
                        "illegal address");
        QVERIFY(run(starter_, relu_).timing.isTimed());
        QCOMPARE(resultOf(experimentOf("linspace:shape=2,start=-1,stop=1 relu"), "cuda").toVector(),
                 (std::vector<double>{0, 1}));
    }

    void aSlowKernelIsStoppedAtTheLimit() {
        REQUIRE_BACKEND("cuda");
        VERIFY_CONTAINS(run(slowKernel(3), relu_, 0.5).timing.note, "time limit of 0.5 s");
        QVERIFY(run(slowKernel(0.01), relu_, 0.5).timing.compute.median >= 0.009);
    }

    void whatItPrintsComesBack() {
        REQUIRE_BACKEND("cuda");
        QCOMPARE(
            run(edited(starter_, "const real x", "if (i == 7) printf(\"thread %d\", int(i)); const real x"),
                relu_)
                .printed,
            "thread 7");
    }

    void itCanBeStopped() {
        Progress progress;
        const KernelJob job{starter_, relu_, relu_.makeInputs(progress), 16, 0, 0.002, 5};
        progress.cancelled = true;
        QVERIFY_THROWS_EXCEPTION(Cancelled, runOwnKernel(job, progress));
    }
};

QTEST_GUILESS_MAIN(OwnKernelTest)
#include "own_kernel_test.moc"
