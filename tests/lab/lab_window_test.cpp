// The timing lab in the real window.

#include "engine/lab/recording_file.h"
#include "tests/lab/helpers.h"
#include "tests/support/lab_driver.h"
#include "tests/ui/window_fixture.h"

using namespace convscope;
using namespace convscope::lab;
using namespace convscope::test;

class LabWindowTest : public WindowFixture {
    Q_OBJECT

    LabDriver enter(const QString& steps = "uniform:shape=1x3x40x50 conv weights=random:filters=4") {
        ui->load(steps);
        const LabDriver lab{*ui};
        lab.toggle();
        return lab;
    }
    const Chart& chart(const QString& name) const { return ui->find<Plot>(name).chart(); }

private slots:
    void oneClickRunsTheLadderAndDrawsTheRoofline() {
        const LabDriver lab = enter();
        QVERIFY(!ui->window().tabs().isVisible());
        QCOMPARE(lab.cell("cpu", "Compute"), ""); // the window's own timing of it is not taken over
        lab.run("Run the ladder");
        QVERIFY(lab.cell("cpu-naive", "Verdict").startsWith(u'✓'));
        QCOMPARE(lab.cell("cpu", "vs cpu"), "1.00×");
        ui->pick("Baseline of the speed-ups", "cpu-naive");
        QCOMPARE(lab.cell("cpu-naive", "vs cpu-naive"), "1.00×");
        VERIFY_CONTAINS(ui->find<CodeEdit>("Source of the rung").toPlainText(), "void convTile");
        QVERIFY(text("origin").startsWith("Measured on this PC"));
        ui->pick("Work to time", "A matrix product");
        VERIFY_CONTAINS(text("origin"), "Not the chosen work");

        ui->showTab("Roofline");
        VERIFY_CONTAINS(text("remarks"), "Bytes are modelled");
        QVERIFY(chart("Roofline chart").marks.size() >= 2);
        const double least = chart("Roofline chart").marks[0].at.x();
        QCOMPARE(least, 2.0 * 8000 * 27 / (4 * (6000 + 108 + 8000)));
        ui->pick("How bytes are modelled", "Bytes: as each");
        QCOMPARE(chart("Roofline chart").marks[0].at.x(), 2.0 * 27 / (4 * 55));
        lab.toggle();
        QVERIFY(ui->window().tabs().isVisible());
    }

    void aSweepIsDrawnLiveAndCanBeCancelled() {
        const LabDriver lab = enter();
        ui->showTab("Sweep");
        ui->pick("What to sweep over", "Matrix size");
        ui->click("Run the sweep");
        QTRY_VERIFY_WITH_TIMEOUT(chart("Sweep chart").marks.size() >= 4, 60'000);
        QVERIFY(chart("Sweep chart").logX && chart("Sweep chart").logY);
        QVERIFY(ui->find<QProgressBar>("Progress of the lab").value() > 0);
        ui->click("Cancel");
        QVERIFY(!lab.lab().runner().isBusy());
        VERIFY_CONTAINS(text("origin"), "stopped early");
        QVERIFY(chart("Sweep chart").marks.size() >= 4);
    }

    void itDoesNotWaitBehindASlowColumn() {
        Worker& engine = ui->bench().results.engine();
        const auto untilStopped = [](Progress& progress) {
            while (!progress.cancelled) std::this_thread::yield();
            stopIfCancelled(progress);
            return true;
        };
        engine.request(this, {}, Worker::Urgency::Idle, untilStopped, [](bool) {});
        QTRY_VERIFY_WITH_TIMEOUT(engine.fractionOf(this, {}), 60'000);
        Lab& lab = ui->window().lab();
        lab.runLadder();
        QTRY_VERIFY_WITH_TIMEOUT(lab.shownStudy(false) != nullptr && !lab.shownStudy(false)->ladders.empty(),
                                 60'000);
    }

    void aDisturbedMeasurementIsTakenAgain() {
        ui->waitForTimings();
        SoloRunner runner(ui->bench().results.engine());
        Worker other;
        std::atomic<int> attempts = 0;
        std::atomic<bool> disturbed = false;
        int kept = 0;
        runner.start(
            {}, 0,
            [&](Progress&) {
                const int attempt = ++attempts;
                while (!disturbed) std::this_thread::yield();
                return attempt;
            },
            [&](int attempt) { kept = attempt; });
        QTRY_COMPARE(attempts.load(), 1);
        other.request(
            this, {}, Worker::Urgency::Now, [&](Progress&) { return disturbed = true; }, [](bool) {});
        QTRY_VERIFY(kept > 0);
        QVERIFY(kept > 1);
    }

    void theRecordedSetIsLabelledAndSwitchesMemory() {
        const LabDriver lab = enter();
        ui->pick("Timings from", "Recorded");
        VERIFY_CONTAINS(text("banner"), "Recorded elsewhere, not on this PC: NVIDIA");
        VERIFY_CONTAINS(text("origin"), "Recorded elsewhere");
        const QString pageable = lab.cell("cuda", "Download");
        const QString alone = lab.cell("cuda", "vs cpu");
        ui->pick("Host memory", "Pinned");
        QVERIFY(lab.cell("cuda", "Download") != pageable);
        QCOMPARE(lab.cell("cuda", "vs cpu"), alone);
        ui->click("Count transfers");
        QVERIFY(lab.cell("cuda", "vs cpu") != alone);
        QCOMPARE(chart("Ladder chart").legend.size(), 3);
        ui->showTab("Sweep");
        VERIFY_CONTAINS(text("findings"), "With pinned transfers");
        ui->click("Back to this PC");
        QVERIFY(chart("Sweep chart").isEmpty());
    }

    void exportsOpenAgainAsRecordedElsewhere() {
        const LabDriver lab = enter();
        lab.run("Run the ladder");
        const QString compute = lab.cell("cpu", "GFLOP/s");
        for (const char* name : {"t.json", "t.csv"}) lab.area().writeTimings(ui->pathOf(name));
        for (const char* name : {"c.png", "c.pdf"}) lab.area().writeChart(ui->pathOf(name));
        ui->settle();
        QVERIFY(QImage(ui->pathOf("c.png")).width() > 1500);
        QFile pdf(ui->pathOf("c.pdf"));
        QVERIFY(pdf.open(QIODevice::ReadOnly));
        const QByteArray bytes = pdf.readAll();
        QVERIFY(bytes.startsWith("%PDF") && !bytes.contains("/Subtype /Image"));
        lab.toggle();
        ui->drop({ui->pathOf("t.json")});
        VERIFY_CONTAINS(text("banner"), "Recorded elsewhere");
        QCOMPARE(lab.cell("cpu", "GFLOP/s"), compute);
    }

    void codeFromAFileWaitsUntilItIsAskedFor() {
        Experiment experiment = experimentOf("normal:shape=20x20 relu");
        experiment.kernels["activation"] = "// theirs\nnonsense";
        saveExperiment(ui->pathOf("theirs.convscope"), {experiment});
        ui->drop({ui->pathOf("theirs.convscope")});
        const LabDriver lab{*ui};
        lab.toggle();
        lab.run("Run the ladder");
        QVERIFY(!lab.lab().shownStudy(false)->rungs().contains("yours"));
        ui->showTab("Your kernel");
        QCOMPARE(lab.editor().toPlainText(), "// theirs\nnonsense");
        ui->press(Qt::Key_F5);
        VERIFY_CONTAINS(ui->notice(), "has not run yet");
        QVERIFY(!lab.lab().own() && ui->document().history().isClean());

        REQUIRE_NVRTC();
        lab.run("Compile and run");
        QCOMPARE(text("verdict"), "It does not compile.");
        VERIFY_CONTAINS(ui->find<QListWidget>("Messages").item(0)->text(), "Line 2: ");
        QCOMPARE(lab.editor().textCursor().blockNumber(), 1);
        QCOMPARE(lab.editor().extraSelections()[0].cursor.blockNumber(), 1);
    }

    void codeIsKeptWithTheExperimentAndUndone() {
        const LabDriver lab = enter();
        ui->showTab("Your kernel");
        QCOMPARE(lab.editor().toPlainText(), starterCode(Kind::Conv));
        lab.paste("{");
        QTest::keyClick(&lab.editor(), Qt::Key_Return);
        QTest::keyClicks(&lab.editor(), "x");
        QCOMPARE(ui->bench().snapshot().experiment.kernels.at("conv"), "{\n    x");
        ui->pick("Work to time", "A matrix product");
        QCOMPARE(lab.editor().toPlainText(), starterCode(Kind::Matmul));
        ui->pick("Work to time", "Step 2");
        ui->drop({ui->write("mine.cu", "\xEF\xBB\xBF// ×\r\nmine")});
        QCOMPARE(lab.editor().toPlainText(), "// ×\nmine");
        ui->choose({}, {"Edit", "Undo Edit the kernel"});
        QCOMPARE(lab.editor().toPlainText(), "{\n    x");
        QVERIFY(!lab.lab().own());
    }

    void yourKernelBecomesAColumn() {
        REQUIRE_NVRTC();
        REQUIRE_BACKEND("cuda");
        const LabDriver lab = enter();
        ui->showTab("Your kernel");
        lab.paste(edited(starterCode(Kind::Conv), "r < FILTER_H", "r < FILTER_H - (x == 7)"));
        lab.run("Compile and run");
        VERIFY_CONTAINS(text("verdict"), "Wrong, so not timed. The value at [0, 0, 0, 7]");
        const Tensor error = ui->canvas("Its error").look().maps->tensor;
        QVERIFY(std::abs(error.at(57)) > 1e-3 && std::abs(error.at(58)) < 1e-5);

        lab.paste(starterCode(Kind::Conv));
        lab.run("Compile and run");
        QVERIFY2(text("verdict").startsWith(u'✓'), qPrintable(text("verdict")));
        QVERIFY(chart("Your kernel's chart").rows.contains("yours"));
        lab.toggle();
        QVERIFY(compare(ui->canvas("yours").look().maps->tensor, ui->result(), 1e-5).passed());
        QVERIFY(chart("Timings chart").rows.contains("yours"));

        ui->type("filters", "5");
        QVERIFY(!ui->canvas("yours").look().maps && !chart("Timings chart").rows.contains("yours"));
        lab.run("Run it on this");
        QCOMPARE(ui->canvas("yours").look().maps->shape.maps, 5);
    }
};

QTEST_MAIN(LabWindowTest)
#include "lab_window_test.moc"
