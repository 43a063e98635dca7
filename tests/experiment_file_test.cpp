#include <QProcess>
#include <QTemporaryDir>

#include "engine/experiment/experiment_file.h"
#include "engine/experiment/torch_script.h"
#include "engine/io/read_options.h"
#include "engine/io/zip.h"
#include "engine/run/verify.h"
#include "tests/support/pipelines.h"

#ifdef Q_OS_UNIX
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif

using namespace convscope;
using namespace convscope::test;

class ExperimentFileTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    QString path_ = folder_.filePath("København 日本 #1=a.convscope");

    static QByteArray bytesOf(const QString& path) {
        QFile file(path);
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    QString failureOfOpening(const QByteArray& index) {
        writeZip(path_, {{"experiment.json", index}});
        return failureOf([&] { openExperiment(path_); }).value_or("no error");
    }

    /// With about half of its generators turned into stored tensors, and names that would break careless
    /// code.
    static Experiment randomExperiment(RandomSteps& random) {
        const QString steps =
            random.oneOf({random.conv(), random.conv(), random.matmul(), random.pool(), random.binary(),
                          random.reduce(), random.unary(), random.layer(), random.layer()});
        Experiment experiment = experimentOf(steps, {}, random.oneOf({DType::F32, DType::F64}));
        const auto store = [&](Value& value) {
            if (!value.text.startsWith("normal:") || random.between(0, 1) == 0) return;
            value = assetFromTensor(
                resultOf(experimentOf(value.text, {}, random.oneOf({DType::F32, DType::F64}))),
                "../\"data\" 日本.npy");
        };
        store(experiment.steps[0].sources[0]);
        for (auto& setting : experiment.steps[1].settings) store(setting.second);
        experiment.steps.back().settings["as"] = "\"\"\"\nraise SystemExit(3) # \\ é😀 %1";
        experiment.notes = "<b>notes</b>\r\n\t日本";
        return experiment;
    }

private slots:
    void savingAndOpeningChangeNothing() {
        RandomSteps random(21);
        for (int round = 0; round < 80; ++round) {
            const SavedExperiment saved{randomExperiment(random), {{"zoom", round}}};
            saveExperiment(path_, saved);
            const SavedExperiment opened = openExperiment(path_);
            QCOMPARE(opened.view, saved.view);
            QCOMPARE(opened.experiment.notes, saved.experiment.notes);
            QCOMPARE(opened.experiment.steps.back().name(), saved.experiment.steps.back().name());
            const Tensor result = resultOf(opened.experiment);
            QCOMPARE(result.type(), *saved.experiment.type);
            QVERIFY(compare(result, resultOf(saved.experiment), 0).passed());

            const QByteArray first = bytesOf(path_);
            saveExperiment(path_, opened);
            QVERIFY(bytesOf(path_) == first);
        }
    }

    void version1StillOpens() {
        const SavedExperiment saved = openExperiment(QFINDTESTDATA("version1.convscope"));
        QCOMPARE(saved.experiment.steps.size(), 4);
        QCOMPARE(saved.experiment.notes, "Version 1, kept for good.");
        QCOMPARE(saved.view["zoom"].toDouble(), 1.5);
        const Tensor result = resultOf(saved.experiment);
        QCOMPARE(result.type(), DType::F64);
        // A 3×2 grey PNG of 0, 51, ... 255 read as 0..5, under [[1, −2]] with a bias of 3, then ReLU, plus
        // the picture.
        QVERIFY(compare(result, Tensor::of({2, 3}, {1, 1, 7, 3, 4, 13}), 1e-15).passed());
    }

    void keepsNoPaths() {
        const QString secret = folder_.filePath("secret-folder");
        QDir().mkdir(secret);
        QFile file(secret + "/w.txt");
        QVERIFY(file.open(QIODevice::WriteOnly) && file.write("1 2\n3 4\n") > 0 && file.flush());
        saveExperiment(path_, {{{{inputOperation, {}, {readAsset(file.fileName())}}}}});
        const QByteArray index = ZipReader(path_).read("experiment.json", 1 << 20);
        QVERIFY(index.contains("w.txt") && !index.contains("secret-folder"));

        // Nor can a file that is handed out make the program read one.
        saveExperiment(path_, {{{{inputOperation, {}, {file.fileName()}}}}});
        QVERIFY(failureOf([&] { makePlan(openExperiment(path_).experiment); }).has_value());
    }

    void refusesWhatItCannotRead() {
        VERIFY_CONTAINS(failureOfOpening(R"({"format": "convscope", "version": 2})"), "format version 2");
        VERIFY_CONTAINS(failureOfOpening(R"({"format": "convscope", "version": 2})"), "København");
        VERIFY_CONTAINS(failureOfOpening(R"({"format": "other", "version": 1})"),
                        "not a ConvScope experiment");
        VERIFY_CONTAINS(failureOfOpening("{ cut off"), "damaged");
        VERIFY_CONTAINS(failureOfOpening(QByteArray(100'000, '[')), "damaged");
        VERIFY_CONTAINS(
            failureOfOpening(
                R"({"format": "convscope", "version": 1, "steps": [{"sources": [{"data": "gone"}]}]})"),
            "gone");
    }

    void aFullDiskOrAKillLosesNothing() {
#ifdef Q_OS_UNIX
        saveExperiment(path_, {experimentOf("impulse relu")});
        const QByteArray before = bytesOf(path_);
        const SavedExperiment large{experimentOf("x relu", {{ "x", counting({40'000}) }})};
        // A limit on file size stops the write halfway: with an error if its signal is ignored, and else by
        // killing.
        for (const bool killed : {false, true}) {
            const pid_t child = fork();
            if (child == 0) {
                const rlimit size{100'000, 100'000};
                const rlimit noCore{0, 0};
                setrlimit(RLIMIT_FSIZE, &size);
                setrlimit(RLIMIT_CORE, &noCore);
                std::signal(SIGXFSZ, killed ? SIG_DFL : SIG_IGN);
                _exit(failureOf([&] { saveExperiment(path_, large); }) ? 7 : 0);
            }
            int status = 0;
            waitpid(child, &status, 0);
            QVERIFY(killed ? WIFSIGNALED(status) : WEXITSTATUS(status) == 7);
            QVERIFY(bytesOf(path_) == before);
        }
#else
        QSKIP("Needs fork and a limit on file size.");
#endif
    }

    void theScriptGivesTheSameNumbers() {
        const QString python = qEnvironmentVariable("CONVSCOPE_PYTHON", "python3");
        if (QProcess::execute(
                python, {"-c", "import importlib.util as u; raise SystemExit(not u.find_spec('torch'))"}) !=
            0) {
            QSKIP("Needs PyTorch. CONVSCOPE_PYTHON can name a Python that has it.");
        }
        RandomSteps random(8);
        std::vector<Experiment> experiments{
            experimentOf("normal:shape=2x3x9x8 as=a threshold at=0 hard-sigmoid clamp max=0.6 mul with=a "
                         "softmax axis=1,2 sum keepdims=false")};
        for (const QString stride : {"1", "2"})
            experiments.push_back(experimentOf(
                "normal:shape=9x9 conv-transpose weights=normal:shape=3x3 pad=3 stride=" + stride));
        while (experiments.size() < 200) experiments.push_back(randomExperiment(random));
        for (size_t at = 0; at < experiments.size(); ++at) {
            exportTorchScript(folder_.filePath(fill("%1.py", at)), experiments[at],
                              static_cast<int>(experiments[at].steps.size()) - 1);
        }
        // One process for all, since importing PyTorch takes seconds.
        QProcess process;
        process.setWorkingDirectory(folder_.path());
        process.start(python, {"-c",
                               "import runpy, sys\nfor n in range(200):\n sys.argv = ['', f'{n}.npy']; "
                               "runpy.run_path(f'{n}.py')"});
        QVERIFY(process.waitForFinished(300'000));
        QVERIFY2(process.exitCode() == 0, process.readAllStandardError());
        for (size_t at = 0; at < experiments.size(); ++at) {
            const Tensor ours = resultOf(experiments[at]);
            const Tensor theirs = std::get<Tensor>(readAsset(folder_.filePath(fill("%1.npy", at)))->content);
            QCOMPARE(theirs.shape(), ours.shape());
            QCOMPARE(theirs.type(), ours.type());
            const Verdict near =
                compare(ours, theirs, 2000 * unitRoundoff(ours.type()), 200 * unitRoundoff(ours.type()));
            QVERIFY2(near.passed(),
                     qPrintable(near.failure + bytesOf(folder_.filePath(fill("%1.py", at))).sliced(600)));
        }
    }
};

QTEST_GUILESS_MAIN(ExperimentFileTest)
#include "experiment_file_test.moc"
