// Models in the window: dropping one, the prediction, the overview, and editing what it became.

#include "engine/ops/operation.h"
#include "tests/io/onnx_writer.h"
#include "tests/ui/window_fixture.h"
#include "ui/network/overview_area.h"
#include "ui/network/prediction_panel.h"

using namespace convscope;
using namespace convscope::test;

class NetworkTest : public WindowFixture {
    Q_OBJECT

    /// The likeliest class, once the prediction has caught up.
    Guess best() const {
        const auto& panel = ui->find<PredictionPanel>("Prediction");
        return QTest::qWaitFor([&] { return panel.isUpToDate(); }) ? panel.guesses().at(0) : Guess();
    }
    void openExample() const { ui->choose({}, {"File", "Samples", "A trained network, for clothes"}); }
    /// Scores each class by the mean of one colour, over and over.
    QString writeColourModel(int classes, const QString& more = {}, int64_t side = 8) const {
        std::vector<double> weights(size_t{3} * classes);
        for (size_t colour = 0; colour < 3; ++colour) weights[4 * colour] = 1;
        testing::OnnxWriter model;
        model.input("x", {1, 3, side, side}).weights("w", Tensor::of({classes, 3, 1, 1}, weights));
        return ui->write(
            "colours.onnx",
            model.nodes("c = Conv x w; 7 = GlobalAveragePool c;" + (more.isEmpty() ? "y = Flatten 7" : more))
                .bytes());
    }

private slots:
    void theExampleKnowsItsClothes() {
        QVERIFY(ui->window().findChild<PredictionPanel*>()->isHidden());
        openExample();
        QCOMPARE(best().label, "sneaker");
        for (const char* name : {"trouser", "bag", "dress"}) {
            ui->choose({}, {"File", "Samples", "Clothes", name});
            QCOMPARE(best().label, name);
        }
        ui->choose({}, {"File", "Samples", "Cat"});
        VERIFY_CONTAINS(ui->notice(), "scaled and cut to 28×28");
    }

    void everyLayerHasMapsAndAnExplanation() {
        openExample();
        ui->showTab("Explain");
        for (int step = 0; step < ui->document().stepCount(); ++step) {
            ui->selectStep(step);
            const double shown = ui->result().at(ui->bench().view.cursor().indexIn(ui->bench().view.shape()));
            const double explained = text("explainedResults").section(u'\n', -1).toDouble();
            QVERIFY2(std::abs(explained - shown) <= 1e-3 * std::abs(shown) + 1e-6, qPrintable(toText(step)));
        }
    }

    void thePredictionFollowsEdits() {
        ui->drop({writeColourModel(3), ui->write("names.txt", "red\ngreen\nblue\n")});
        VERIFY_CONTAINS(ui->notice(), "chelsea.png is 300×451, so it is scaled and cut to the model's 8×8");
        QCOMPARE(best().label, "red");
        ui->showTab("Filters");
        ui->click("Zero the filter and its bias");
        QCOMPARE(best().label, "green");
        ui->press(QKeySequence::Undo);
        QCOMPARE(best().label, "red");

        ui->drop({ui->write("others.txt", "one\ntwo\n")});
        VERIFY_CONTAINS(ui->notice(), "There are 2 labels");
        ui->drop({ui->write("others.txt", "<b>rød</b>\ngrøn\nblå\n")});
        QCOMPARE(best().label, "<b>rød</b>");
        ui->press(QKeySequence::Undo);
        ui->press(QKeySequence::Undo);
        QCOMPARE(ui->steps().section(u' ', 0, 1), "chelsea.png conv");
    }

    void anImageNetClassifierGetsItsPresetVisibly() {
        ui->drop({writeColourModel(1000)});
        VERIFY_CONTAINS(ui->notice(), "ImageNet");
        ui->selectStep(0);
        QCOMPARE(ui->find<QLineEdit>("mean").text(), "0.485,0.456,0.406");
        ui->type("crop", "1");
        VERIFY_CONTAINS(ui->steps(), "chelsea.png color=rgb resize=8,8 crop=1 mean=0.485,0.456,0.406 std=");
    }

    void thePresetSizesABatchToo() {
        ui->drop({writeColourModel(1000, {}, -1), ":/samples/coffee.png", ":/samples/chelsea.png"});
        QCOMPARE(ui->document().plan()->resultOf(0).shape, (Shape{2, 3, 224, 224}));
    }

    void takesAFolderOfUnequalPhotographs() {
        QVERIFY(QDir().mkpath(ui->pathOf("photos")));
        for (const QString name : {"coffee.png", "chelsea.png"})
            QVERIFY(QImage(":/samples/" + name).save(ui->pathOf("photos/" + name)));
        ui->drop({ui->pathOf("photos")});
        ui->click("Resize to 300×451");
        QCOMPARE(ui->document().plan()->resultOf(0).shape, (Shape{2, 3, 300, 451}));
        ui->drop({writeColourModel(1000, {}, -1)});
        QCOMPARE(ui->document().plan()->resultOf(0).shape, (Shape{2, 3, 224, 224}));
    }

    void aModelOpensAsFarAsItCan() {
        ui->drop({writeColourModel(3, "y = ArgMax 7")});
        VERIFY_CONTAINS(ui->notice(), "stops at node 3 “y” (ArgMax)");
        QCOMPARE(ui->document().stepCount(), 3);
        const QString before = ui->steps();
        ui->drop({ui->write("cut.onnx", testing::contentsOf(writeColourModel(3)).left(60))});
        VERIFY_CONTAINS(ui->notice(), "cut short");
        QCOMPARE(ui->steps(), before);
    }

    void namesFollowRenamingAndRemoval() {
        ui->drop({writeColourModel(3, "n = Neg 7; y = Concat n 7 n axis:1")});
        const Tensor before = resultOf(ui->document().experiment());
        ui->selectStep(2);
        ui->type("as", "pooled");
        VERIFY_CONTAINS(ui->steps(), "concat with=pooled,n");
        QCOMPARE(resultOf(ui->document().experiment()).toVector(), before.toVector());
        ui->selectStep(3);
        ui->click("Remove the step");
        VERIFY_CONTAINS(ui->steps(), "as=pooled concat with=pooled,pooled");
    }

    void everyOperationCanBeAddedByHand() {
        const int steps = ui->document().stepCount();
        for (const Operation& operation : operations()) {
            if (operation.name == inputOperation) continue;
            QVERIFY2(ui->document().apply(withStepAdded(ui->document().experiment(), 1, operation.name)),
                     qPrintable(ui->notice()));
            ui->settle();
            QCOMPARE(ui->result().shape(), ui->document().plan()->resultOf(2).shape);
            ui->document().history().undo();
        }
        QCOMPARE(ui->document().stepCount(), steps);
    }

    void theOverviewListsEveryLayer() {
        openExample();
        ui->click("Overview");
        auto& table = ui->find<QTableView>("Layers");
        const LayersModel& layers = ui->window().findChild<OverviewArea*>()->layers();
        const QAbstractItemModelTester tester(table.model());
        QTRY_VERIFY_WITH_TIMEOUT(layers.isComplete(), 60'000);
        const auto cell = [&](int step, int column) { return layers.index(step, column).data().toString(); };
        QCOMPARE(layers.rowCount(), 12);
        QCOMPARE((QStringList{cell(1, LayersModel::Size), cell(1, LayersModel::Parameters),
                              cell(1, LayersModel::Flops), cell(1, LayersModel::Memory)}),
                 (QStringList{"1×8×28×28", "208", "314 k", "25.1 kB"}));
        QVERIFY(cell(1, LayersModel::FirstTime + 1).endsWith(u's') &&
                cell(2, LayersModel::FirstTime).endsWith(u's'));
        for (const int step : {2, 8, 9}) QCOMPARE(cell(step, LayersModel::FirstTime + 1), "fused");
        VERIFY_CONTAINS(text("totals"), "21.7 k parameters");

        const auto thumbnail = [&] {
            return layers.index(2, LayersModel::Thumbnail).data(Qt::DecorationRole).value<QImage>();
        };
        const QImage before = thumbnail();
        ui->choose({}, {"File", "Samples", "Clothes", "bag"});
        QTRY_VERIFY(!before.isNull() && !thumbnail().isNull() && thumbnail() != before);
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                          table.visualRect(layers.index(4, 0)).center());
        QTest::keyClick(&table, Qt::Key_Return);
        QCOMPARE(ui->document().selected(), 4);
        QVERIFY(!table.isVisible() && ui->canvas().isVisible());
    }
};

QTEST_MAIN(NetworkTest)
#include "network_test.moc"
