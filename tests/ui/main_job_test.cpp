// Dropping things on the window, and seeing maps and timings.

#include "engine/io/write.h"
#include "tests/ui/window_fixture.h"
#include "ui/model/steps_model.h"
#include "ui/panels/values_panel.h"
#include "ui/view/plot.h"
#include "ui/window/archive_dialog.h"

using namespace convscope;
using namespace convscope::test;

class MainJobTest : public WindowFixture {
    Q_OBJECT

    /// Red on the left half and blue on the right.
    static QImage flag(int width = 8, int height = 6) {
        QImage image(width, height, QImage::Format_RGB32);
        for (int at = 0; at < width * height; ++at)
            image.setPixel(at % width, at / width, at % width < width / 2 ? 0xffff0000 : 0xff0000ff);
        return image;
    }
    QString writeFlag(const QString& name, int width = 8) const {
        return flag(width).save(ui->pathOf(name)) ? ui->pathOf(name) : QString();
    }

private slots:
    void opensOnAWorkingExampleWithTheRightBackends() {
        ui = std::make_unique<WindowDriver>(QStringList());
        const QStringList shown = ui->bench().backends.shown();
        if (backendStatus("cuda", 0).available()) {
            QVERIFY(shown.contains("cpu") && shown.contains("cuda"));
        } else {
            QCOMPARE(shown, (QStringList{"cpu-naive", "cpu"}));
            ui->click("cudnn");
            VERIFY_CONTAINS(ui->notice(), backendStatus("cudnn", 0).reason);
        }
        ui->waitForTimings();
        for (const QString& backend : shown) {
            const auto& pane = ui->find<ResultPane>(backend);
            const Measurement measured = ui->bench().results.column(backend).measurement.value();
            QCOMPARE(pane.canvas().tiles().size(), 6);
            QCOMPARE(pane.time().text(), durationText(measured.compute.median));
            VERIFY_CONTAINS(pane.subtitle().text(), "✓");
            VERIFY_CONTAINS(pane.subtitle().text(), backend == "cpu" ? "baseline" : "than cpu");
        }
        const Chart& chart = ui->find<Plot>("Timings chart").chart();
        QCOMPARE(chart.rows, shown);
        QVERIFY(std::ssize(chart.boxes) >= shown.size());
        QCOMPARE(QFontInfo(ui->window().font()).family(), "Inter");
    }

    void aPhotoFiltersAndABiasLandWhereTheyBelong() {
        const Tensor redAndBlue = Tensor::of({2, 3, 1, 1}, {2, 0, 0, 0, 0, 1});
        ui->drop({writeFlag("flag.png")});
        ui->drop({ui->write("one.npy", redAndBlue)});
        ui->drop({ui->write("two.npy", Tensor::of({1, 2, 1, 1}, {0, -2}))});
        QCOMPARE(ui->steps(), "flag.png conv weights=one.npy bias=two.npy relu");

        QCOMPARE(ui->colourAt({0, {1, 1}}, "Input"), 0xffff0000);
        QCOMPARE(ui->colourAt({0, {6, 1}}, "Input"), 0xff0000ff);
        const ColorTable& signedColours = colorSchemes()[0].diverging;
        for (const char* pane : {"cpu-naive", "cpu"}) {
            QCOMPARE(ui->colourAt({0, {1, 1}}, pane), signedColours[255]); // 2
            QCOMPARE(ui->colourAt({0, {6, 1}}, pane), signedColours[128]); // 0
            QCOMPARE(ui->colourAt({1, {1, 1}}, pane), signedColours[0]);   // −2
            QCOMPARE(ui->colourAt({1, {6, 1}}, pane), signedColours[64]);  // −1
            QCOMPARE(ui->find<Pane>(pane).colorBar().accessibleDescription(), "From -2 to 2");
        }
        QTest::mouseClick(&ui->canvas(), Qt::LeftButton, {}, ui->pointOf({1, {6, 4}}));
        ui->settle();
        for (const char* pane : {"cpu-naive", "cpu"})
            QCOMPARE(ui->find<Pane>(pane).readout().text(), "[0, 1, 4, 6]  -1");
    }

    void filesDroppedTogetherSortThemselvesOut() {
        ui->drop({ui->write("p.npy", counting({1, 3, 1, 1})), ui->write("q.npy", counting({1, 2, 8, 8})),
                  ui->write("r.npy", ones({3, 2, 5, 5}))});
        QCOMPARE(ui->steps(), "q.npy conv weights=r.npy bias=p.npy relu");
        ui->drop({writeFlag("a.png"), writeFlag("b.png"), ui->write("keras.npy", ones({5, 5, 3, 4}))});
        QCOMPARE(ui->steps(), "a.png b.png conv weights=keras.npy layout=hwio relu");
        QCOMPARE(ui->result().shape(), (Shape{2, 4, 6, 8}));
    }

    void asksWhereItIsUnclear() {
        const QString before = ui->steps();
        ui->drop({ui->write("m.csv", counting({9, 9}))});
        VERIFY_CONTAINS(ui->notice(), "What is m.csv (9×9)?");
        QCOMPARE(ui->steps(), before);
        ui->click("Use as the input");
        QVERIFY(ui->steps().startsWith("m.csv conv weights=gabor"));

        ui->drop({ui->write("image.npy", ones({50, 40, 3}))});
        ui->click("Use as an H×W×C input");
        QCOMPARE(ui->result().shape(), (Shape{6, 50, 40}));

        ui->load("uniform:shape=1x3x20x20 conv weights=box");
        ui->drop({ui->write("k.npy", ones({3, 3, 3, 16}))});
        ui->click("Use as H×W×in×out filters");
        QCOMPARE(ui->result().shape(), (Shape{1, 16, 20, 20}));
        // On a field, there is nothing to ask.
        ui->drop({ui->write("n.npy", counting({20, 20}))}, &ui->find("bias"));
        QVERIFY(ui->steps().contains("bias=n.npy"));
    }

    void pastesPicturesAndMatrices() {
        ui->canvas().setFocus();
        QApplication::clipboard()->setImage(flag());
        ui->press(QKeySequence::Paste);
        QApplication::clipboard()->setText("[[0, 1/2], [−1, 0]]");
        ui->press(QKeySequence::Paste);
        QCOMPARE(ui->steps(), "pasted image conv weights=pasted matrix relu");
        QCOMPARE(ui->result().at(0), -0.5);
    }

    void anArchiveOpensABrowserAndBringsTheBias() {
        writeTensors(ui->pathOf("model.npz"), {{"fc.weight", ones({4, 4})},
                                               {"conv1.weight", ones({5, 3, 3, 3})},
                                               {"conv1.bias", counting({5})}});
        ui->drop({ui->pathOf("model.npz")});
        QCOMPARE(ui->find<QTreeWidget>("Tensors").currentItem()->text(1), "5×3×3×3");
        QCOMPARE(ui->find<MapCanvas>("Preview").tiles().size(), 5);
        ui->find<ArchiveDialog>({}).accept();
        ui->settle();
        QVERIFY(ui->steps().contains("weights=model.npz#conv1.weight bias=model.npz#conv1.bias"));
    }

    void badInputIsNamedAndChangesNothing() {
        const Experiment before = ui->document().experiment();
        ui->drop({ui->write("w.npy", ones({4, 2, 3, 3}))});
        for (const char* part : {"1×3×300×451", "4×2×3×3"}) VERIFY_CONTAINS(ui->notice(), part);
        const QString markup =
            QSysInfo::productType() == "windows" ? "&lt;cut.png" : "<b>cut.png"; // no < there
        ui->drop({ui->write(markup, QByteArray("\x89PNG\r\n\x1a\n...."))});
        VERIFY_CONTAINS(ui->notice(), markup);
        ui->type("pad", "3000000");
        for (const char* part : {"1×6×6000290×6000441", "memory"}) VERIFY_CONTAINS(ui->notice(), part);
        QCOMPARE(ui->find<QComboBox>("pad").currentText(), "same");
        QVERIFY(ui->document().experiment() == before && ui->document().history().count() == 0);

        ui->load("uniform:shape=4x4 conv weights=box:size=5");
        ui->pick("pad", "valid");
        VERIFY_CONTAINS(ui->notice(), "empty");
        QCOMPARE(ui->steps(), "uniform:shape=4x4 conv weights=box:size=5");
    }

    void aMismatchOffersItsCure() {
        ui->drop({ui->write("grey.npy", ones({4, 1, 3, 3}))});
        ui->click("Apply to each channel");
        QCOMPARE(ui->result().shape(), (Shape{1, 12, 300, 451}));
        ui->press(QKeySequence::Undo);
        ui->drop({ui->pathOf("grey.npy")});
        ui->click("Make the input grey");
        QCOMPARE(ui->result().shape(), (Shape{1, 4, 300, 451}));
        ui->drop({ui->write("last.npy", ones({3, 5, 1, 7}))}, &ui->find("weights"));
        ui->click("Read the weights as HWIO");
        QCOMPARE(ui->result().shape(), (Shape{1, 7, 300, 451}));
    }

    void stepsCanBeAddedReorderedAndEdited() {
        const QAbstractItemModelTester tester(ui->find<QListView>("Steps").model());
        ui->load("x", {{"x", Tensor::of({2, 2}, {1, -2, 3, -4})}});
        ui->choose("Add a step", {"Activations", "relu"});
        ui->choose("Add a step", {"Functions", "neg"});
        QCOMPARE(ui->result().toVector(), (std::vector<double>{-1, 0, -3, 0}));
        ui->click("Move the step up");
        ui->selectStep(2);
        QCOMPARE(ui->result().toVector(), (std::vector<double>{0, 2, 0, 4}));
        ui->choose("Add a step", {"matmul"});
        ui->drop({ui->write("weights.npy", Tensor::of({2, 1}, {1, 10}))});
        QCOMPARE(ui->result().toVector(), (std::vector<double>{20, 40}));
        QVERIFY(
            ui->find<QListView>("Steps").model()->moveRow({}, 1, {}, 4)); // as dragging it to the end does
        QCOMPARE(ui->steps(), "x relu matmul with=weights.npy neg");
        ui->selectStep(1);
        ui->find("Steps").setFocus();
        ui->press(QKeySequence::Delete);
        ui->selectStep(2);
        ui->pick("Precision", "f64");
        QCOMPARE(ui->result().toVector(), (std::vector<double>{19, 37}));
        QCOMPARE(ui->result().type(), DType::F64);
    }

    void panesShareZoomAndShowNumbersWhenClose() {
        ui->load("checkerboard:shape=64x64,size=1 mul with=7");
        const Spot spot{0, {21, 40}};
        const QPoint held = ui->pointOf(spot);
        QWheelEvent wheel(held, held, {}, {0, 1100}, Qt::NoButton, Qt::NoModifier, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&ui->canvas(), &wheel);
        ui->settle();
        const QRectF pixel = ui->canvas().rectOf(spot).value();
        QVERIFY(pixel.width() > 50 && pixel.adjusted(-9, -9, 9, 9).contains(held));
        WindowDriver::dragMouse(ui->canvas(), {150, 150}, {130, 160});
        ui->settle();
        QVERIFY(
            (ui->canvas().rectOf(spot)->topLeft() - pixel.topLeft() - QPointF(-20, 10)).manhattanLength() <
            1);
        QVERIFY((ui->pointOf(spot) - ui->pointOf(spot, "cpu-naive")).manhattanLength() <= 4);

        // The pixel is the colour of 7, with dark ink in the middle.
        QCOMPARE(ui->colourAt(spot), colorSchemes()[0].sequential[255]);
        const QImage middle =
            ui->canvas().grab(QRect(ui->pointOf(spot) - QPoint(6, 6), QSize(12, 12))).toImage();
        int ink = 0;
        for (int at = 0; at < 144; ++at) ink += qGray(middle.pixel(at % 12, at / 12)) < 100 ? 1 : 0;
        QVERIFY(ink > 5);
    }

    void aThinLineAndANanSurviveZoomingOut() {
        std::vector<double> values(size_t{1500} * 1500);
        for (size_t y = 0; y < 1500; ++y) values[y * 1500 + 701] = 1;
        values[300 * 1500 + 200] = NAN;
        ui->load("x relu", {{"x", Tensor::of({1500, 1500}, values)}});
        const QImage shown = ui->canvas().grab().toImage();
        const auto most = [&](const Spot& spot, int (*channel)(QRgb)) {
            int level = 0;
            for (int at = 0; at < 9; ++at)
                level =
                    std::max(level, channel(shown.pixel(ui->pointOf(spot) + QPoint(at % 3 - 1, at / 3 - 1))));
            return level;
        };
        // Plain averaging would leave a fifth of the line's 252, and a twenty-fifth of the NaN's 255.
        QVERIFY(most({0, {701, 1200}}, qRed) > 120);
        QVERIFY(most({0, {200, 300}}, qGreen) > 60);
        QVERIFY(most({0, {1200, 1200}}, qRed) < 5);
    }

    void aSlowBackendHoldsNothingUpAndCanBeStopped() {
        ui->bench().restore({experimentOf("uniform:shape=1x3x1200x1200 conv weights=box:size=75")});
        using State = Results::Column::State;
        const Results& results = ui->bench().results;
        QTRY_VERIFY_WITH_TIMEOUT(results.column("cpu").state != State::Computing, 30'000);
        QTRY_VERIFY_WITH_TIMEOUT(ui->find<QProgressBar>("Progress of cpu-naive").value() > 0, 30'000);
        QCOMPARE(results.column("cpu-naive").state, State::Computing);
        QCOMPARE(ui->canvas().look().maps->shape.width, 1200);
        ui->click("Stop");
        QTRY_VERIFY(ui->bench().results.engine().isIdle());
        VERIFY_CONTAINS(ui->find<Pane>("cpu-naive").subtitle().text(), "Stopped");
        QVERIFY(ui->canvas("cpu-naive").tiles().empty());
    }

    void nothingStaleIsLeftAfterAStop() {
        ui->showTab("Values");
        const QWidget& values = *ui->window().findChild<ValuesPanel*>();
        ui->bench().restore(
            {experimentOf("uniform:shape=1x3x1500x1500 conv weights=normal:shape=9x3x99x99")});
        ui->window().exporter().writeFigure(ui->pathOf("figure.png"));
        VERIFY_CONTAINS(ui->notice(), "is still computing");
        ui->bench().results.stop();
        QVERIFY(!ui->bench().results.leading() && !values.isVisible());
        ui->load("impulse:shape=9x9 neg");
        QVERIFY(values.isVisible());
    }

    void aSlowComparisonHoldsNothingUp() {
        ui->bench().backends.show({"cpu"});
        ui->load("uniform:shape=1x3x1200x1200 conv weights=box:size=175");
        ui->click("Compare");
        ui->pick("B: back end", "cpu-naive");
        ui->selectStep(0);
        ui->selectStep(1);
        ui->click("Compare");
        QTRY_VERIFY_WITH_TIMEOUT(ui->bench().results.engine().isIdle(), 30'000);
    }
};

QTEST_MAIN(MainJobTest)
#include "main_job_test.moc"
