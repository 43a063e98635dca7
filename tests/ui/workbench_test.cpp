// Explaining, editing, branching, looking closer and comparing.

#include "tests/ui/window_fixture.h"
#include "ui/editors/filter_editor.h"
#include "ui/panels/matmul_panel.h"
#include "ui/panels/parts_view.h"
#include "ui/panels/steps_panel.h"
#include "ui/view/plot.h"
#include "ui/view/theme.h"

using namespace convscope;
using namespace convscope::test;

class WorkbenchTest : public WindowFixture {
    Q_OBJECT

    void pin(const Spot& spot) const {
        QTest::mouseClick(&ui->canvas(), Qt::LeftButton, {}, ui->pointOf(spot));
        ui->canvas().setFocus();
        ui->settle();
    }
    WeightsTable& table() const { return ui->find<WeightsTable>("Weights"); }
    std::vector<double> weights() const { return table().weights().grid().values; }
    QPoint cell(int row, int column) const {
        return table().visualRect(table().weights().index(row, column)).center();
    }

private slots:
    void explainsAPixel() {
        ui->load("x conv weights=w bias=-50 stride=2 scale=0.5 relu",
                 {{"x", counting({4, 4})}, {"w", ones({3, 3})}});
        ui->showTab("Explain");
        pin({0, {0, 1}});
        const Explanation::Part& part = ui->find<PartsView>({}).parts().at(0);
        QCOMPARE(part.inputs.values, (std::vector<double>{9, 10, 11, 13, 14, 15, 0, 0, 0}));
        QVERIFY(!part.padded[5] && part.padded[6]);
        QCOMPARE(text("explainedLabels"), "sum of 9 products\n+ bias -50\n× scale 0.5\nrelu");
        QCOMPARE(text("explainedResults"), "72\n22\n11\n11");
        QCOMPARE(text("explainedValue"), "= 11");
        QCOMPARE(ui->find<Plot>("Activation curve").chart().marks.at(0).at, QPointF(11, 11));
        QCOMPARE(ui->find<InputPane>({}).cursorWindow().field, QRect(0, 2, 3, 3));
        QCOMPARE(ui->find<InputPane>({}).cursorWindow().padding, QMargins(0, 0, 1, 1));

        ui->press(Qt::Key_Right);
        QCOMPARE(text("explainedValue"), "= 2");
        ui->click("Play");
        QTRY_COMPARE(ui->bench().view.cursor().pixel, QPoint(0, 0));
    }

    void hoveringFollowsTheMouseThroughSeveralSteps() {
        ui->load("uniform:shape=1x64x32x32 conv weights=random:filters=2,size=5 maxpool conv weights=box");
        ui->showTab("Explain");
        const QPoint at = ui->pointOf({1, {5, 6}});
        QMouseEvent move(QEvent::MouseMove, at, at, Qt::NoButton, Qt::NoButton, Qt::NoModifier);
        QApplication::sendEvent(&ui->canvas(), &move);
        ui->settle();
        QCOMPARE(ui->find<InputPane>({}).cursorWindow().field, QRect(6, 8, 10, 10));
        ui->click("Step input");
        QCOMPARE(ui->find<InputPane>({}).cursorWindow().field, QRect(4, 5, 3, 3));

        ui->selectStep(1);
        ui->click("Largest first");
        const auto& parts = ui->find<PartsView>({});
        QCOMPARE(parts.parts().size(), 64);
        QVERIFY(std::ranges::is_sorted(parts.parts(), std::greater<>(),
                                       [](const auto& part) { return std::abs(part.sum); }));
        QVERIFY(parts.horizontalScrollBar()->maximum() > 0);
    }

    void showsProductsAsMatrices() {
        ui->load("a matmul with=b", {{"a", counting({2, 3})}, {"b", counting({3, 4})}});
        ui->showTab("As matmul");
        auto& panel = ui->find<MatmulPanel>({});
        QTest::mouseClick(&panel, Qt::LeftButton, {}, panel.cellRect(2, 1, 2).center().toPoint());
        ui->settle();
        QCOMPARE(ui->bench().view.cursor().pixel, QPoint(2, 1));
        QCOMPARE(panel.product()->sum, 4.0 * 3 + 5 * 7 + 6 * 11);

        ui->load("x conv weights=w pad=valid", {{"x", counting({3, 4})}, {"w", ones({2, 1, 2, 2})}});
        QTest::mouseClick(&panel, Qt::LeftButton, {}, panel.cellRect(1, 0, 4).center().toPoint());
        ui->settle();
        QCOMPARE(ui->find<InputPane>({}).cursorWindow().field, QRect(1, 1, 2, 2));
        for (int term = 0; term < 4; ++term)
            QCOMPARE(panel.product()->right.at(term, 4), (std::array{6.0, 7.0, 10.0, 11.0}[term]));
    }

    void editsFiltersInTheGrid() {
        ui->load("impulse:shape=5x5 conv weights=identity flip=true");
        ui->showTab("Filters");
        const QAbstractItemModelTester tester(&table().weights());
        QTest::mouseClick(table().viewport(), Qt::LeftButton, {}, cell(0, 1));
        QTest::keyClick(&table(), '3');
        QTest::keyClicks(QApplication::focusWidget(), "/2");
        ui->press(Qt::Key_Return);
        QCOMPARE(ui->result().at(1 * 5 + 2), 1.5);

        const int undoable = ui->document().history().count();
        WindowDriver::dragMouse(*table().viewport(), cell(1, 1), cell(1, 1) - QPoint(0, 50));
        QCOMPARE(ui->result().at(2 * 5 + 2), 1.5);
        QCOMPARE(ui->document().history().count(), undoable + 1);
        ui->press(QKeySequence::Undo);
        QCOMPARE(ui->result().at(2 * 5 + 2), 1.0);

        table().setFocus();
        QApplication::clipboard()->setText("1\t2\t0\t0\n3\t4\t0\t0\n");
        ui->press(QKeySequence::Paste);
        ui->type("Filter width", "3");
        QCOMPARE(weights(), (std::vector<double>{1, 2, 0, 3, 4, 0}));
        ui->click("Rotate");
        QCOMPARE(weights(), (std::vector<double>{3, 1, 4, 2, 0, 0}));
        ui->click("Transpose");
        ui->click("Normalise");
        QCOMPARE(weights(), (std::vector<double>{0.3, 0.4, 0, 0.1, 0.2, 0}));
    }

    void refusesFiltersTooLargeToEdit() {
        ui->load("uniform:shape=64x4x4 conv weights=normal:shape=64x64x3x3");
        ui->showTab("Filters");
        ui->type("Filter height", "999");
        VERIFY_CONTAINS(ui->notice(), "would be 64×64×999×999");
        QCOMPARE(ui->find<QSpinBox>("Filter height").value(), 3);
    }

    void theGalleryIsLinkedToTheMaps() {
        ui->load("uniform:shape=1x3x9x9 conv weights=w relu",
                 {{"w", Tensor::of({2, 3, 1, 1}, {1, 0, 0, 0, 0, 1})}});
        ui->showTab("Filters");
        auto& gallery = ui->find<FilterGallery>({});
        QCOMPARE(gallery.grab().toImage().pixel(gallery.rectOf(1).center()), 0xff0000ff);
        QTest::mouseClick(&gallery, Qt::LeftButton, {}, gallery.rectOf(1).center());
        QCOMPARE(ui->bench().view.cursor().map, 1);
        ui->type("Bias of the filter", "-9");
        QVERIFY(!ui->bench().results.leading()->each[0].isDead() &&
                ui->bench().results.leading()->each[1].isDead());
        ui->click("Add a copy of the filter");
        pin({0, {0, 0}});
        ui->click("Remove the filter");
        QCOMPARE(ui->result().toVector(), std::vector<double>(size_t{2} * 81, 0));
    }

    void aSliderIsLiveAndUndoneAsOne() {
        ui->load("impulse:shape=41x41 conv weights=gaussian stride=2");
        VERIFY_CONTAINS(text("formula"), "H = (41 + 6 − 7) / 2 + 1 → 21");
        auto& slider = ui->find<QSlider>("Sigma slider");
        slider.setSliderDown(true);
        for (const int tenths : {15, 20, 30}) {
            slider.setValue(tenths);
            QVERIFY(std::abs(ui->result().at(10 * 21 + 10) * 2 * M_PI * tenths * tenths / 100 - 1) < 0.01);
        }
        slider.setSliderDown(false);
        QCOMPARE(ui->document().history().count(), 1);
        ui->choose({}, {"Edit", "Undo Change weights"});
        QCOMPARE(slider.value(), 10);
        ui->press(QKeySequence("Ctrl+Y"));
        QVERIFY(ui->steps().contains("gaussian:sigma=3"));
    }

    void buildsSobelMagnitudeWithTheMouse() {
        ui->load("x", {{"x", counting({4, 4})}});
        ui->choose("Add a step", {"conv"});
        ui->choose("Filters", {"sobel-x"});
        ui->choose("Add a step", {"conv"});
        ui->choose("Filters", {"sobel-y"});
        ui->pick("from", "1");
        ui->choose("Add a step", {"Two inputs", "hypot"});
        ui->choose("With", {"2  conv"});
        QCOMPARE(ui->result().at(5), double{std::hypot(8.0F, 32.0F)});
        // Renaming a step keeps what reads it.
        ui->selectStep(1);
        ui->type("as", "across");
        QCOMPARE(
            ui->steps(),
            "x as=input1 conv weights=sobel-x as=across conv weights=sobel-y from=input1 hypot with=across");
    }

    void buildsUnsharpMaskingWithTheMouse() {
        ui->load("impulse:shape=5x5");
        ui->choose("Add a step", {"conv"});
        ui->choose("Filters", {"box"});
        ui->choose("Add a step", {"Two inputs", "sub"});
        ui->choose("With", {"1  impulse"});
        ui->choose("Add a step", {"Two inputs", "mul"});
        ui->type("number", "-9");
        ui->choose("Add a step", {"Two inputs", "add"});
        ui->choose("With", {"1  impulse → input1"});
        QVERIFY(std::abs(ui->result().at(12) - 9) < 1e-5 && std::abs(ui->result().at(11) + 1) < 1e-5);
    }

    void buildsAHybridImageWithTheMouse() {
        ui->choose({}, {"Edit", "Remove the step"});
        ui->selectStep(1);
        ui->choose({}, {"Edit", "Remove the step"});
        ui->choose("Add a step", {"conv"});
        ui->choose({}, {"File", "Samples", "Coffee"});
        ui->click("Add as another input");
        ui->choose("Add a step", {"conv"});
        ui->choose("Add a step", {"Two inputs", "sub"});
        ui->choose("With", {"3  coffee.png"});
        ui->choose("Add a step", {"Functions", "neg"});
        ui->choose("Add a step", {"Two inputs", "add"});
        ui->choose("With", {"2  conv"});
        ui->click("Resize to 300×451");
        QCOMPARE(ui->result().shape(), (Shape{1, 3, 300, 451}));
        QVERIFY(ui->canvas().look().rgb);
        QVERIFY(ui->steps().endsWith("sub with=input1 neg add with=conv1"));
    }

    void looksCloser() {
        ui->load("x relu", {{"x", Tensor::of({4, 1, 3}, {1, 1, 1, -1, -2, -3, 8, 6, 4, NAN, INFINITY, 0})}});
        ui->showTab("Histogram");
        QCOMPARE(text("statistics"), "12\n0 to 8\n2.1 ± 2.74\n33.3%\n1, 1\n1 of 4");
        QCOMPARE(ui->find<Plot>("Histogram").chart().legend.at(0).first, "NaN: 1");
        QCOMPARE(ui->colourAt({3, {0, 0}}), colorSchemes()[0].nan);
        QCOMPARE(ui->colourAt({3, {1, 0}}), ColorScheme::infinity);

        QCOMPARE(ui->colourAt({0, {2, 0}}), colorSchemes()[0].sequential[32]);
        ui->choose({}, {"View", "Colours", "One scale for all maps"});
        ui->choose({}, {"View", "Colours", "Viridis, light zero"});
        QCOMPARE(ui->colourAt({0, {2, 0}}), colorSchemes()[1].sequential[255]);
        ui->choose({}, {"View", "Colours", "Strongest maps first"});
        QCOMPARE(ui->canvas().tiles(), (std::vector<int64_t>{2, 0, 1, 3}));

        ui->showTab("Values");
        pin({2, {0, 0}});
        auto& values = ui->find<QTableView>("Values of the map at the cursor");
        const QAbstractItemModelTester tester(values.model());
        values.selectAll();
        QTest::keySequence(&values, QKeySequence::Copy);
        QCOMPARE(QApplication::clipboard()->text(), "8\t6\t4\n");
    }

    void showsAMapOverItsInput() {
        ui->load("checkerboard:shape=4x4,size=2 mul with=0");
        QCOMPARE(ui->colourAt({0, {0, 3}}), ui->colourAt({0, {3, 3}}));
        ui->choose({}, {"View", "Colours", "Maps over the input"});
        QVERIFY(qGray(ui->colourAt({0, {0, 3}})) > qGray(ui->colourAt({0, {3, 3}})) + 80);
    }

    void showsSpectraAndFactors() {
        ui->load("normal:shape=64x64 conv weights=gaussian:sigma=2 border=wrap");
        ui->showTab("Spectrum");
        const auto at = [&](const QString& canvas, int64_t index) {
            return ui->find<MapCanvas>(canvas).look().maps->tensor.at(index);
        };
        // The result's spectrum is the input's times the gain, here at 4 cycles in 64.
        const double gain = at("Frequency response", 128 * 256 + 128 + 16);
        QVERIFY(std::abs(at("Result spectrum", 32 * 64 + 36) - at("Input spectrum", 32 * 64 + 36) -
                         std::log10(gain)) < 1e-4);
        QVERIFY(gain > 0.7 && gain < 0.76);
        QCOMPARE(ui->find<Plot>("The filter's factors").chart().curves.size(), 2);
        ui->choose("Filters", {"laplacian"});
        VERIFY_CONTAINS(text("separability"), "not separable");
        ui->load("normal:shape=9x9 conv-transpose weights=normal:shape=4x4 stride=2");
        QVERIFY(failureOf([&] { ui->find<MapCanvas>("Frequency response"); }));
    }

    void comparesPrecisionsStepsAndFiles() {
        ui->load("x abs", {{"x", Tensor::of({2, 4}, {1, 2, 3, 4, 5, 6, -7, 8})}});
        ui->click("Compare");
        QTRY_COMPARE(text("comparison"), "The two are identical.");
        ui->pick("B: step or file", "1");
        QTRY_VERIFY(text("comparison").startsWith("Largest difference 14 at [1, 2]"));
        ui->pick("How to compare", "Difference");
        ui->click("Go to the largest difference");
        QCOMPARE(ui->find<Pane>("A").readout().text(), "[1, 2]  14");

        ui->drop({ui->write("mine.npy", ones({2, 4}))});
        QTRY_VERIFY(text("comparison").startsWith("Largest difference 7 at [1, 3]"));
        ui->pick("How to compare", "Wipe");
        const Spot right{0, {2, 0}};
        QCOMPARE(ui->colourAt(right, "A"), colorSchemes()[0].sequential[32]); // B's 1
        MapCanvas& canvas = ui->canvas("A");
        WindowDriver::dragMouse(canvas, canvas.rect().center(), {canvas.width(), canvas.height() / 2});
        QCOMPARE(ui->colourAt(right, "A"), colorSchemes()[0].sequential[96]); // A's 3
        ui->drop({ui->write("small.npy", ones({3}))});
        QTRY_COMPARE(text("comparison"), "The shapes differ: 2×4 and 3.");
    }

    void everyControlHasANameAndTheKeyboardReachesEachPart() {
        for (const char* tab :
             {"Timings", "Explain", "Histogram", "Filters", "Spectrum", "Values", "Notes"}) {
            ui->showTab(tab);
            for (QWidget* widget : ui->window().findChildren<QWidget*>()) {
                if (!widget->isVisible() || (widget->focusPolicy() & Qt::TabFocus) == 0 ||
                    widget->focusProxy() != nullptr)
                    continue;
                QVERIFY2(!QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty(),
                         widget->metaObject()->className());
            }
        }
        QSet<QWidget*> visited;
        for (int part = 0; part < 4; ++part) {
            ui->press(Qt::Key_F6);
            visited << QApplication::focusWidget();
        }
        QCOMPARE(visited.size(), 4);
    }

    // Qt does neither of two things that share a shortcut.
    void noTwoActionsShareAShortcut() {
        QStringList keys;
        for (const QAction* action : ui->window().findChildren<QAction*>()) {
            for (const QKeySequence& shortcut : action->shortcuts()) keys << shortcut.toString();
        }
        for (const QShortcut* shortcut : ui->window().findChildren<QShortcut*>())
            keys << shortcut->key().toString();
        QVERIFY(keys.contains("Ctrl+E"));
        for (const QString& key : keys) QVERIFY2(keys.count(key) == 1, qPrintable(key));
    }

    void remembersThemeAndLayoutAndFitsASmallScreen() {
        const int usual = em(&ui->canvas());
        ui->choose({}, {"View", "Dark"});
        ui->choose({}, {"View", "Large text"});
        QVERIFY(em(&ui->canvas()) > 1.2 * usual && qGray(ui->canvas().grab().toImage().pixel(0, 0)) > 240);
        QVERIFY(ui->window().minimumSizeHint().width() <= 1366 &&
                ui->window().minimumSizeHint().height() <= 700);
        ui->showTab("Histogram");
        static_cast<QSplitter*>(ui->window().steps().parentWidget())->setSizes({300, 700});
        const int width = ui->window().steps().width();
        QVERIFY(ui->window().close());
        ui = std::make_unique<WindowDriver>();
        QCOMPARE(ui->window().tabs().tabText(ui->window().tabs().currentIndex()), "Histogram");
        QVERIFY(std::abs(ui->window().steps().width() - width) < 12);
    }
};

QTEST_MAIN(WorkbenchTest)
#include "workbench_test.moc"
