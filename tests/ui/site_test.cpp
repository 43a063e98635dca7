// What an administrator sets up: defaults, the course folder, folders of libraries, and the log.

#include "engine/core/site.h"

#include "engine/core/log.h"
#include "engine/core/platform.h"
#include "engine/experiment/experiment_file.h"
#include "engine/gpu/library.h"
#include "engine/gpu/library_folders.h"
#include "tests/ui/window_fixture.h"
#include "ui/window/file_dialogs.h"

using namespace convscope;
using namespace convscope::test;

class SiteTest : public WindowFixture {
    Q_OBJECT

    static void setForMachine(const QString& key, const QVariant& value) {
        QSettings(QSettings::SystemScope).setValue(key, value);
    }

    /// Returns its file name, which is new each time because a library stays loaded.
    static QString putLibrary(const QString& folder) {
        static int count = 0;
        QString name = platform::nvidiaLibraryName("standin", ++count);
        if (!QDir().mkpath(folder) || !QFile::copy(CONVSCOPE_STAND_IN, folder + u'/' + name))
            fail("Cannot copy a library to %1.", folder);
        return name;
    }

    void answerFileDialog(const QString& path) const {
        auto* dialog = ui->window().findChild<QFileDialog*>();
        QVERIFY(dialog != nullptr);
        emit dialog->fileSelected(path);
        delete dialog;
    }

private slots:
    void machineDefaultsHoldUntilTheUserChooses() {
        ui.reset();
        QSettings().clear();
        setForMachine("backends", "cpu, auto"); // one string, as "reg add" writes it
        QCOMPARE(Backends().shown(), (QStringList{"cpu", "auto"}));
        QCOMPARE(QSettings().allKeys(), QStringList("backends")); // starting froze no default
        Backends().show({"cpu-naive"});
        QCOMPARE(Backends().shown(), QStringList("cpu-naive"));
    }

    void aCourseExperimentOpensAsACopy() {
        const QString course = ui->pathOf("Course, autumn");
        const QString handout = course + "/week 1/edges.convscope";
        QVERIFY(site::courseFolder().isEmpty() && QDir().mkpath(course + "/week 1"));
        saveExperiment(handout, {experimentOf("impulse:shape=5x5 relu")});
        setForMachine("courseFolder", QDir::toNativeSeparators(course));
        QCOMPARE(site::courseFolder(), course);
        QVERIFY(!site::isHandedOut(ui->pathOf("Course, autumn 2.convscope")));

        ui->choose({}, {"File", "Open from the course…"});
        QCOMPARE(ui->window().findChild<QFileDialog*>()->directory(), QDir(course));
        delete ui->window().findChild<QFileDialog*>();
        rememberFolderOf(handout);
        QVERIFY(!lastFolder().startsWith(course));

        ui->drop({handout});
        QTRY_VERIFY(ui->steps().startsWith("impulse"));
        ui->choose("Add a step", {"Functions", "neg"});
        ui->choose({}, {"File", "Save"});
        answerFileDialog(handout);
        QTRY_VERIFY(ui->notice().contains("read-only"));
        QCOMPARE(openExperiment(handout).experiment.steps.size(), 2);
        ui->choose({}, {"File", "Save"});
        answerFileDialog(ui->pathOf("mine.convscope"));
        QTRY_VERIFY(ui->document().history().isClean());
        QCOMPARE(openExperiment(ui->pathOf("mine.convscope")).experiment.steps.size(), 3);
    }

    void librariesAreFoundWhereInstallersPutThem_data() {
        QTest::addColumn<QString>("variable");
        const auto row = [](const char* variable, const char* folder) { QTest::newRow(folder) << variable; };
        if (QSysInfo::productType() == "windows") {
            row("ProgramFiles", "NVIDIA GPU Computing Toolkit/CUDA/v12.9/bin");
            row("ProgramFiles", "NVIDIA GPU Computing Toolkit/CUDA/v13.0/bin/x64");
            row("ProgramFiles", "NVIDIA/CUDNN/v9.10/bin/12.9");
            row("APPDATA", "Python/Python312/site-packages/nvidia/cudnn/bin");
            row("LOCALAPPDATA", "Programs/Python/Python312/Lib/site-packages/nvidia/cu13/bin/x86_64");
            row("VIRTUAL_ENV", "Lib/site-packages/torch/lib");
            row("USERPROFILE", "miniconda3/envs/course/Library/bin");
            row("CONVSCOPE_CUDA_LIBRARIES", "nvidia/cublas/bin");
        } else {
            row("CUDA_HOME", "lib64");
            row("HOME", ".local/lib/python3.11/site-packages/nvidia/cudnn/lib");
            row("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib");
            row("HOME", "miniconda3/envs/course/lib");
            row("CONVSCOPE_CUDA_LIBRARIES", "nvidia/cublas/lib");
        }
    }
    void librariesAreFoundWhereInstallersPutThem() {
        QFETCH(QString, variable);
        const QTemporaryDir root;
        const QString folder = root.filePath(QTest::currentDataTag());
        const QString name = putLibrary(folder);
        QVERIFY(!Library::find(name));
        const QByteArray before = qgetenv(qPrintable(variable));
        qputenv(qPrintable(variable), QDir::toNativeSeparators(root.path()).toLocal8Bit());
        const std::optional<Library> library = Library::find(name);
        qputenv(qPrintable(variable), before);
        QCOMPARE(library ? library->folder() : QString(), folder);
        QCOMPARE(library ? library->symbol<int (*)()>("standInAnswer")() : 0, 42);
    }

    void theUserAndTheAdministratorNameFolders() {
        const QString mine = putLibrary(ui->pathOf("mine"));
        const QString theirs = putLibrary(ui->pathOf("theirs"));
        setForMachine("cudaLibraries", ui->pathOf("theirs"));
        ui->choose({}, {"Help", "GPU libraries…"});
        QVERIFY(std::ranges::any_of(ui->window().findChildren<QLabel*>(), [](const QLabel* label) {
            return label->text().startsWith("pip install " + pipPackage("cudnn"));
        }));
        QVERIFY(!Library::find(mine));
        ui->click("Choose a folder…");
        answerFileDialog(ui->pathOf("mine"));
        QVERIFY(Library::find(mine) && Library::find(theirs));
        QTRY_VERIFY_WITH_TIMEOUT(text("state of nvrtc") != "Looking…", 60'000);
    }

    void theWorkingDirectoryIsNeverSearched() {
        const QString name = putLibrary(ui->pathOf("here"));
        const auto back = qScopeGuard([before = QDir::currentPath()] { QDir::setCurrent(before); });
        QVERIFY(QDir::setCurrent(ui->pathOf("here")));
        site::nameLibraryFolder(".");
        QVERIFY(!Library::find(name));
    }

    void theLogKeepsProblemsAndStaysSmall() {
        startLog();
        for (int line = 0; line < 1000; ++line) writeLog(toText(line) + QString(5000, u'x'));
        ui->drop({ui->pathOf("missing.png")});
        QTRY_VERIFY(!ui->notice().isEmpty());
        ui->choose({}, {"Help", "Log"});
        const QString shown = ui->find<QPlainTextEdit>("Log").toPlainText();
        QVERIFY(shown.contains(ui->notice()) && shown.contains("  999x") && shown.contains("  920x"));
        QVERIFY(QFileInfo(logPath()).size() + QFileInfo(logPath() + ".old").size() < 210'000);
    }
};

QTEST_MAIN(SiteTest)
#include "site_test.moc"
