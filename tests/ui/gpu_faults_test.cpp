// Whatever goes wrong with the GPU, the user gets one message and the work goes on with the CPU.
// The order matters: a process keeps a driver and a GPU once they have started, and a lost GPU stays lost.

#include "engine/core/platform.h"
#include "engine/run/verify.h"
#include "tests/ui/window_fixture.h"

using namespace convscope;
using namespace convscope::test;

class GpuFaultsTest : public WindowFixture {
    Q_OBJECT

    QTemporaryDir whole_;
    QTemporaryDir partial_;
    QStringList told_;

    static void inject(const char* fault) { qputenv("CONVSCOPE_FAULT", fault); }

    void start(const QStringList& backends = {}, bool isFirstStart = true) {
        ui.reset();
        if (isFirstStart) WindowDriver::isolate();
        ui = std::make_unique<WindowDriver>(backends);
        told_ = ui->notice().isEmpty() ? QStringList() : QStringList(ui->notice());
        const auto note = [this] {
            if (!told_.endsWith(ui->notice())) told_ << ui->notice();
        };
        connect(&ui->bench().backends, &Backends::faulted, this, note);
        connect(&ui->bench().results, &Results::gpuFailed, this, note);
    }

    /// Makes two edits, and checks that they show the right values, with one message.
    void verifyGoesOn(const char* message, int firstStride = 2) {
        for (const int stride : {firstStride, firstStride + 1}) {
            QVERIFY(
                ui->document().apply(withSetting(ui->document().experiment(), 1, "stride", toText(stride))));
            ui->settle();
            QTRY_VERIFY(ui->bench().backends.isSettled());
            ui->settle();
            Experiment upToHere = ui->document().experiment();
            upToHere.steps.resize(2);
            QVERIFY(compare(ui->result(), resultOf(upToHere, "cpu-naive"), 1e-5).passed());
            QVERIFY(ui->canvas("cpu").look().maps && ui->bench().results.derivation());
        }
        QVERIFY2(told_.size() == 1 && told_[0].contains(message) && told_[0].contains("CPU"),
                 qPrintable(told_.join(u'\n')));
    }

    static std::pair<int, QString> cli(const char* fault, const QString& more) {
        QProcess process;
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("LD_LIBRARY_PATH", QFileInfo(FAULTY_DRIVER).path());
        environment.insert("CONVSCOPE_FAULT", fault);
        environment.insert("OMP_NUM_THREADS", "1"); // so that this job is worth a GPU on any PC
        process.setProcessEnvironment(environment);
        process.start(CONVSCOPE_CLI,
                      ("run uniform:shape=1x1x1024x1024 conv weights=box:size=151 mean" + more).split(u' '));
        process.waitForFinished(120'000);
        return {process.exitCode(), process.readAllStandardError() + process.readAllStandardOutput()};
    }

private slots:
    void initTestCase() {
        inject("old-driver");
        QVERIFY(platform::openLibrary(FAULTY_DRIVER) != nullptr);
        // Libraries with none of their functions keep this PC's real ones out.
        for (const char* part : {"", "_graph", "_ops", "_cnn", "_heuristic", "_engines_precompiled",
                                 "_engines_runtime_compiled"})
            QVERIFY(QFile::copy(FAULTY_DRIVER,
                                whole_.filePath(platform::nvidiaLibraryName(QString("cudnn") + part, 9))));
        for (const QTemporaryDir* folder : {&whole_, &partial_}) {
            for (const char* stem : {"cublas", "cublasLt"})
                QVERIFY(QFile::copy(FAULTY_DRIVER,
                                    folder->filePath(platform::nvidiaLibraryName(stem, CUDA_MAJOR))));
        }
        QVERIFY(QFile::copy(FAULTY_DRIVER, partial_.filePath(platform::nvidiaLibraryName("cudnn", 9))));
        qputenv("CONVSCOPE_CUDA_LIBRARIES", QFile::encodeName(whole_.path()));
    }

    void anOldDriver() {
        start();
        verifyGoesOn("The NVIDIA driver supports CUDA 11.4");
        start({}, false);
        QCOMPARE(ui->notice(), "");
        inject("old-card");
    }

    void anUnsupportedCard() {
        start({"cuda"});
        verifyGoesOn("The Test GPU has compute capability 3.5");
        inject("");
    }

    void aPartialCudnn() {
        qputenv("CONVSCOPE_CUDA_LIBRARIES", QFile::encodeName(partial_.path()));
        start({"cpu", "cudnn"});
        verifyGoesOn("cuDNN is incomplete: libcudnn_graph.so.9 is missing");
        QVERIFY(ui->bench().backends.isAvailable("cuda"));
        qputenv("CONVSCOPE_CUDA_LIBRARIES", QFile::encodeName(whole_.path()));
    }

    void noMemory() {
        int stride = 2;
        for (const char* fault : {"taken", "full"}) {
            start({"cuda"});
            inject(fault);
            ui->load("normal:shape=1x3x700x900 conv weights=random:filters=4");
            verifyGoesOn("Test GPU", stride += 2);
            inject("");
            QVERIFY(ui->document().apply(withSetting(ui->document().experiment(), 1, "stride", "40")));
            ui->settle();
            QVERIFY(ui->bench().results.column("cuda").maps != nullptr);
        }
    }

    void aLostDevice() {
        start({"cuda-naive", "cuda"});
        inject("lost");
        verifyGoesOn("The GPU was lost");
        QVERIFY(!ui->bench().backends.isAvailable("cuda"));
    }

    void theCommandLine() {
        for (const char* fault : {"old-driver", "old-card", "full", "taken", "lost"}) {
            const auto [status, text] = cli(fault, {});
            QVERIFY2(status == 0 && text.count("convscope-cli:") == 1 &&
                         text.contains("The CPU took over.") && text.contains("mean 0.46"),
                     qPrintable(text));
            // A back end that was asked for never runs elsewhere.
            QCOMPARE(cli(fault, " --backend cuda").first, 2);
        }
    }
};

QTEST_MAIN(GpuFaultsTest)
#include "gpu_faults_test.moc"
