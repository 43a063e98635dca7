// The command line, run as a user runs it.

#include <QImage>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>

#include "engine/experiment/experiment_file.h"
#include "engine/io/read_options.h"
#include "engine/io/write.h"
#include "tests/support/pipelines.h"

using namespace convscope;
using namespace convscope::test;

class CliTest : public QObject {
    Q_OBJECT

    struct Outcome {
        int status;
        QString out, errors;

        QJsonObject json() const { return QJsonDocument::fromJson(out.toUtf8()).object(); }
    };

    QTemporaryDir folder_;

    Outcome cli(const QStringList& arguments) const {
        QProcess process;
        process.setWorkingDirectory(folder_.path());
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char* display : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
            environment.remove(display);
        process.setProcessEnvironment(environment);
        process.start(qEnvironmentVariable("CONVSCOPE_CLI", CONVSCOPE_CLI), arguments);
        process.waitForFinished(120'000);
        return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
                process.readAllStandardOutput(), process.readAllStandardError()};
    }
    Outcome cli(const char* line) const { return cli(QString(line).split(u' ', Qt::SkipEmptyParts)); }

    void put(const QString& name, const Tensor& tensor) const {
        writeTensors(folder_.filePath(name), {{"x", tensor}});
    }
    Tensor get(const QString& name) const {
        return std::get<Tensor>(readAsset(folder_.filePath(name))->content);
    }

private slots:
    void initTestCase() {
        put("x.npy", counting({4, 4}).as(DType::F32));
        put("wide.npy", counting({4, 4}));
        put("ones.csv", Tensor::of({3, 3}, std::vector<double>(9, 1)));
        QImage step(8, 6, QImage::Format_RGB32);
        step.fill(Qt::black);
        for (int at = 0; at < 4 * 6; ++at) step.setPixel(4 + at % 4, at / 4, 0xffffffff);
        QVERIFY(step.save(folder_.filePath("step.png")));
        QFile broken(folder_.filePath("broken.png"));
        QVERIFY(QFile::copy(folder_.filePath("step.png"), broken.fileName()) && broken.resize(60));
    }

    void runsAPipelineFromFileToFile() {
        QCOMPARE(cli("run x.npy conv weights=ones.csv stride=2 bias=-50 relu -o y.npy").status, 0);
        QCOMPARE(get("y.npy").toVector(), (std::vector<double>{4, 0, 22, 4}));
        QCOMPARE(get("y.npy").type(), DType::F32);

        QCOMPARE(cli("run step.png color=gray as=g conv weights=sobel-x border=replicate as=gx conv from=g "
                     "weights=sobel-y border=replicate hypot with=gx -o e.npz")
                     .status,
                 0);
        const std::vector<double> edges = get("e.npz#output").toVector();
        QCOMPARE(std::vector(edges.begin(), edges.begin() + 8),
                 (std::vector<double>{0, 0, 0, 4, 4, 0, 0, 0}));
        QCOMPARE(get("e.npz#g").shape(), (Shape{1, 1, 6, 8}));
    }

    void takesItsPrecisionFromTheFirstInput() {
        for (const auto& [line, type] : {std::pair("run wide.npy neg -o t.npy", DType::F64),
                                         std::pair("run wide.npy --dtype f32 -o t.npy", DType::F32),
                                         std::pair("run x.npy matmul with=wide.npy -o t.npy", DType::F32),
                                         std::pair("run ones.csv -o t.npy", DType::F32)}) {
            QCOMPARE(cli(line).status, 0);
            QCOMPARE(get("t.npy").type(), type);
        }
    }

    void takesAnyCharacterInAPath() {
        QDir(folder_.path()).mkdir("København 日本");
        for (const QString name : {"pad=2", "a#b=c.npy", "København 日本/%1 x.npy"}) {
            QVERIFY(QFile::copy(folder_.filePath("x.npy"), folder_.filePath(name)));
            QCOMPARE(cli(QStringList{"run", name, "add", "with=" + name, "-o", name + ".npy"}).status, 0);
            QCOMPARE(get(name + ".npy").at(15), 32.0);
        }
    }

    void printsAFewValues() {
        const Outcome outcome = cli("run x.npy conv weights=ones.csv stride=2 --backend cpu-naive");
        for (const char* part : {"2×2 f32", "min 45, max 72", "cpu-naive", "54  45\n72  54"})
            VERIFY_CONTAINS(outcome.out, part);
    }

    void comparesWithWhatIsExpected() {
        QCOMPARE(cli("run x.npy sqrt pow --expect wide.npy").status, 0);
        const Outcome off = cli("run x.npy mul with=1.001 --expect wide.npy");
        QCOMPARE(off.status, 1);
        VERIFY_CONTAINS(off.errors,
                        "16 of 16 values are too far off. The worst is at [3, 3], where ConvScope has 16.016 "
                        "and the file has 16.");
        QCOMPARE(cli("run x.npy add with=0.01 --expect wide.npy --tolerance 0.001").status, 0);
        QCOMPARE(cli("run x.npy neg sqrt --expect x.npy").status, 1);
        QCOMPARE(cli("run ones.csv --expect x.npy").status, 1);
    }

    void aScriptReplacesOnlyAnotherScriptsData() {
        for (int run = 0; run < 2; ++run) QCOMPARE(cli("run x.npy neg -o again.py").status, 0);
        put("mine.data.npz", counting({2}));
        VERIFY_CONTAINS(cli("run x.npy neg -o mine.py").errors, "would replace");
        QCOMPARE(get("mine.data.npz").toVector(), (std::vector<double>{1, 2}));
    }

    void resizesAFolderOfUnequalPictures() {
        QVERIFY(QDir(folder_.path()).mkdir("photos"));
        for (const int side : {5, 9}) put(fill("photos/%1.png", side), counting({side, side}));
        VERIFY_CONTAINS(cli("run photos").errors, "Add resize=5,5");
        VERIFY_CONTAINS(cli("run photos resize=5,5").out, "2×1×5×5");
        VERIFY_CONTAINS(cli("run photos preset=imagenet").out, "2×3×224×224");
    }

    void marksAFolderAndSparesItsFiles() {
        QVERIFY(QDir(folder_.path()).mkdir("class"));
        put("class/ada.csv", get("x.npy"));
        for (int run = 0; run < 2; ++run)
            QCOMPARE(cli("run x.npy --expect class/ -o class/marks.csv").status, 0);
        VERIFY_CONTAINS(cli("run x.npy neg --expect class -o class/ada.csv").errors,
                        "would replace the submission");
        QCOMPARE(get("class/ada.csv").toVector(), get("x.npy").toVector());
    }

    void failsWithOneMessageAndNoOutput_data() {
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* line, const char* cause) { QTest::newRow(line) << cause; };
        row("run missing.png relu", "missing.png");
        row("run broken.png relu", "broken.png");
        row("run step.png conv weights=normal:shape=2x2x3x3", "1×3×6×8");
        row("run x.npy conv weights=box:size=9 pad=valid", "empty");
        row("run step.png resize=30000 conv weights=random:filters=5000", "memory");
        row("run x.npy rellu", "“rellu”");
        row("run x.npy relu --backend gpu", "“gpu”");
        row("run x.npy relu --backend cuda --gpu 99", "cuda is unavailable");
        row("run x.npy --dtype f16", "f16");
        row("run x.npy --nonsense", "nonsense");
        row("run x.npy --expect kept.npy", "would replace kept.npy");
        row("run x.npy -o other.npy", "one -o");
        row("run x.npy maxpool size=2 dilation=6 pad=3 stride=1", "only padding");
        row("run", "input");
        row("walk x.npy", "“walk”");
    }

    void failsWithOneMessageAndNoOutput() {
        QFETCH(QString, cause);
        put("kept.npy", counting({2}));
        const Outcome outcome = cli(QByteArray(QTest::currentDataTag()) + " -o kept.npy");
        QCOMPARE(outcome.status, 2);
        QCOMPARE(outcome.out, "");
        QCOMPARE(outcome.errors.count(u'\n'), 1);
        VERIFY_CONTAINS(outcome.errors, cause);
        QCOMPARE(get("kept.npy").toVector(), (std::vector<double>{1, 2}));
    }

    void listsBackendsAndSaysWhyNot() {
        QStringList names;
        for (const auto& entry : cli("backends --json").json()["backends"].toArray()) {
            const QJsonObject backend = entry.toObject();
            names << backend["name"].toString();
            QCOMPARE(backend["reason"].toString().isEmpty(), backend["available"].toBool());
            const Outcome run =
                cli(QStringList{"run", "x.npy", "conv", "weights=box", "--backend", names.back()});
            QCOMPARE(run.status, backend["available"].toBool() ? 0 : 2);
            QVERIFY(run.errors.contains(backend["reason"].toString()));
        }
        QCOMPARE(names, (QStringList{"cpu-naive", "cpu", "cuda-naive", "cuda-tiled", "cuda", "cudnn",
                                     "cublas", "auto"}));
    }

    void benchChecksAndTimes() {
        const QJsonArray results = cli("bench step.png conv weights=sobel relu --backend cpu --backend "
                                       "cpu-naive --seconds 0.02 --json")
                                       .json()["results"]
                                       .toArray();
        QCOMPARE(results.size(), 2);
        QCOMPARE(results[1]["backend"], "cpu-naive");
        for (const QJsonValue& result : {results[0], results[1]}) {
            QVERIFY(result["verified"].toBool() && result["compute_ms"].toDouble() > 0 &&
                    result["first_run_ms"].toDouble() > 0);
            QCOMPARE(result["upload_ms"], 0);
            QCOMPARE(result["values_checked"].toInt() % (2 * 6 * 8), 0);
        }
    }

    void describesFilesAndItself() {
        QCOMPARE(cli("info step.png --json").json()["shape"].toArray(), (QJsonArray{1, 3, 6, 8}));
        VERIFY_CONTAINS(cli("info wide.npy").out, "4×4  f64");
        VERIFY_CONTAINS(cli("steps conv").out, "border=zero|replicate");
    }

    void selftestReportsTheHardwareAndMissesWhatIsRequired() {
        const QJsonObject report = cli("selftest --json --backend cpu").json();
        QCOMPARE(report["passed"], true);
        QCOMPARE(report["hardware"]["cpu"], hostDevice().name());
        QVERIFY(report["hardware"]["free_memory_bytes"].toDouble() > 0);
        const Outcome missing = cli("selftest --json --backend cuda --gpu 99");
        QCOMPARE(missing.status, 1);
        QCOMPARE(missing.json()["passed"], false);
        QCOMPARE(cli("selftest --backend gpu").status, 2);
    }

    void runsASavedExperimentOnOtherInputs() {
        saveExperiment(folder_.filePath("e.convscope"),
                       {experimentOf("x as=a x mul with=a", {{"x", counting({4, 4}, 0)}})});
        QCOMPARE(cli("run e.convscope -o r.npy").status, 0);
        QCOMPARE(get("r.npy").at(3), 9.0);
        QCOMPARE(cli("run e.convscope x.npy neg -o r.npy").status, 0);
        QCOMPARE(get("r.npy").at(3), -12.0);
        QCOMPARE(cli("run e.convscope x.npy wide.npy range=0,2 -o r.npy").status, 0);
        QCOMPARE(get("r.npy").at(3), 32.0);
        VERIFY_CONTAINS(cli("run e.convscope x.npy x.npy x.npy").errors, "2 input");
        VERIFY_CONTAINS(cli("info e.convscope").out, "mul");

        QCOMPARE(cli("run x.npy conv weights=ones.csv stride=2 -o made.convscope").status, 0);
        VERIFY_CONTAINS(cli("run made.convscope").out, "54  45");
    }
};

QTEST_GUILESS_MAIN(CliTest)
#include "cli_test.moc"
