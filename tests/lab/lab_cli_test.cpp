// The lab's commands, run as a user runs them.

#include <QProcess>
#include <QTemporaryDir>

#include "engine/experiment/experiment_file.h"
#include "engine/io/files.h"
#include "engine/lab/own_kernel.h"
#include "engine/lab/recording_file.h"
#include "tests/lab/helpers.h"

using namespace convscope;
using namespace convscope::lab;
using namespace convscope::test;

class LabCliTest : public QObject {
    Q_OBJECT

    struct Outcome {
        int status;
        QString out, errors;
    };

    QTemporaryDir folder_;

    Outcome cli(const QString& line) const {
        QProcess process;
        process.setWorkingDirectory(folder_.path());
        process.start(commandLineProgram(), line.split(u' '));
        process.waitForFinished(120000);
        return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
                process.readAllStandardOutput(), process.readAllStandardError()};
    }

private slots:
    void aSweepIsSavedAndOpensAsRecordedElsewhere() {
        const Outcome swept =
            cli("sweep filter normal:shape=1x2x30x30 conv weights=random --values 5,3 --backend cpu "
                "--seconds 0.002 --dtype f64 -o t.json -o t.csv");
        QVERIFY2(swept.status == 0, qPrintable(swept.errors));
        const Study study = openRecording(folder_.filePath("t.json")).studies.at(0);
        QCOMPARE(study.precision, "f64");
        QCOMPARE(study.rungs(), QStringList("cpu"));
        QCOMPARE(study.ladders.at(1).flops / study.ladders.at(0).flops, 25.0 / 9);
        QVERIFY(QFile::exists(folder_.filePath("t.csv")));
        const Outcome opened = cli("timings t.json");
        QVERIFY(swept.out.startsWith("Measured on") && opened.out.startsWith("Recorded elsewhere"));
        QCOMPARE(opened.out.section(u'\n', 1), swept.out.section(u'\n', 1));
    }

    void theShippedSetPrintsAnywhere() { VERIFY_CONTAINS(cli("timings").out, "cudnn:IMPLICIT_GEMM"); }

    void badUsageGetsOneMessage_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("message");
        for (const auto& [line, message] :
             {std::pair("sweep", "size, filter, channels"),
              {"sweep matrix normal:shape=9x9 conv weights=box", "does not suit"},
              {"sweep size --values 8,x", "“x”"},
              {"ladder --tile 5", "not 5"},
              {"ladder --backend fast", "not “fast”"},
              {"ladder --backend yours", "needs --kernel"},
              {"ladder --run-saved-kernel", "holds no kernel"},
              {"ladder --kernel none.cu", "none.cu"},
              {"ladder -o t.npy", ".json or .csv"},
              {"ladder normal:shape=9x9", "nothing to time"},
              {"timings none.json", "none.json"}}) {
            QTest::newRow(line) << line << message;
        }
    }
    void badUsageGetsOneMessage() {
        QFETCH(QString, line);
        QFETCH(QString, message);
        const Outcome outcome = cli(line);
        QCOMPARE(outcome.status, 2);
        VERIFY_CONTAINS(outcome.errors, message);
        QCOMPARE(outcome.errors.count(u'\n'), 1);
    }

    void aSavedKernelRunsOnlyWithTheFlag() {
        Experiment experiment = experimentOf("normal:shape=100 relu");
        experiment.kernels["activation"] = "\n#error it was compiled";
        saveExperiment(folder_.filePath("e.convscope"), {experiment});
        QCOMPARE(openExperiment(folder_.filePath("e.convscope")).experiment, experiment);
        for (const char* line :
             {"run e.convscope", "bench e.convscope --seconds 0.002", "ladder e.convscope --seconds 0.002"}) {
            const Outcome outcome = cli(line);
            QCOMPARE(outcome.status, 0);
            QVERIFY(!(outcome.out + outcome.errors).contains("it was compiled"));
            QCOMPARE(outcome.errors.contains("was not run"), QString(line).startsWith("ladder"));
        }
        REQUIRE_NVRTC();
        const Outcome asked = cli("ladder e.convscope --run-saved-kernel");
        QCOMPARE(asked.status, 2);
        VERIFY_CONTAINS(asked.errors, "kernel:2: error: #error directive: it was compiled");
    }

    void aWrongKernelIsAMismatch() {
        REQUIRE_NVRTC();
        REQUIRE_BACKEND("cuda");
        const QByteArray code = starterCode(Kind::Activation).toUtf8();
        for (const bool right : {true, false}) {
            writeAtomically(folder_.filePath("k.cu"), [&](QIODevice& file) {
                writeAll(file, right ? code : QByteArray(code).replace("formula(x);", "x;"));
            });
            const Outcome outcome =
                cli("ladder normal:shape=100 relu --kernel k.cu --backend cuda --seconds 0.002");
            QCOMPARE(outcome.status, right ? 0 : 1);
            VERIFY_CONTAINS(right ? outcome.out : outcome.errors, right ? "yours" : "should be 0");
        }
    }
};

QTEST_GUILESS_MAIN(LabCliTest)
#include "lab_cli_test.moc"
