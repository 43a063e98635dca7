// Saving, recovering, reloading and exporting from the window.

#include "tests/ui/window_fixture.h"

using namespace convscope;
using namespace convscope::test;

class KeepingWorkTest : public WindowFixture {
    Q_OBJECT

    void answer(QMessageBox::StandardButton button) const {
        QTest::mouseClick(ui->find<QMessageBox>({}).button(button), Qt::LeftButton);
        ui->settle();
    }
    void giveName(const QString& name) const {
        auto& dialog = ui->find<QFileDialog>({});
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(ui->pathOf(name));
        static_cast<QDialog&>(dialog).accept();
        ui->settle();
    }
    static QStringList autosaves() {
        return QDir(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/autosave")
            .entryList({"*.convscope"});
    }

private slots:
    void initTestCase() { QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }

    void anExperimentOpensAsItWasSaved() {
        ui->showTab("Filters");
        ui->click("Rotate");
        ui->showTab("Notes");
        ui->type("Notes", "Turned one filter");
        ui->bench().view.reveal({4, {30, 20}});
        const std::vector<double> values = ui->result().toVector();
        const QJsonObject view = ui->bench().view.toJson();
        QVERIFY(ui->window().isWindowModified());
        ui->press(QKeySequence::Save);
        giveName("mine");
        QVERIFY(!ui->window().isWindowModified() && ui->window().windowTitle().startsWith("mine"));

        WindowDriver other;
        other.drop({ui->pathOf("mine.convscope")});
        QVERIFY(other.result().toVector() == values);
        QCOMPARE(other.bench().view.toJson(), view);
        QCOMPARE(other.document().experiment().notes, "Turned one filter\n");
    }

    void closingAsksAboutUnsavedWork() {
        ui->type("scale", "2");
        QVERIFY(!ui->window().close());
        answer(QMessageBox::Cancel);
        QVERIFY(ui->window().isVisible());

        // A save that fails does not let the window close.
        QVERIFY(QDir().mkpath(ui->pathOf("gone")));
        ui->window().file().saveTo(ui->pathOf("gone/e.convscope"));
        ui->settle();
        QVERIFY(QDir(ui->pathOf("gone")).removeRecursively());
        ui->type("scale", "3");
        QVERIFY(!ui->window().close());
        answer(QMessageBox::Save);
        VERIFY_CONTAINS(ui->notice(), "e.convscope");
        QVERIFY(ui->window().isVisible() && ui->window().isWindowModified());

        QTRY_COMPARE_WITH_TIMEOUT(autosaves().size(), 1, 20'000);
        QVERIFY(!ui->window().close());
        answer(QMessageBox::Discard);
        QVERIFY(!ui->window().isVisible() && autosaves().isEmpty());
    }

    void closingWaitsForAnExportUnlessItFails() {
        ui->window().exporter().writeResult(ui->pathOf("nowhere/result.npy"));
        QVERIFY(!ui->window().close());
        QTRY_VERIFY(ui->notice().contains("result.npy"));
        QTest::qWait(100);
        QVERIFY(ui->window().isVisible());
        ui->window().exporter().writeResult(ui->pathOf("result.npy"));
        QVERIFY(!ui->window().close());
        QTRY_VERIFY(!ui->window().isVisible());
        QVERIFY(QFile::exists(ui->pathOf("result.npy")));
    }

    void aLateSaveLeavesTheNextExperimentUntitled() {
        ui->window().file().saveTo(ui->pathOf("first.convscope"));
        ui->window().file().startAfresh();
        ui->settle();
        QVERIFY(QFile::exists(ui->pathOf("first.convscope")) &&
                ui->window().windowTitle().startsWith("Untitled"));
    }

    void autosaveBringsWorkBack() {
        ui->type("scale", "7");
        QTRY_COMPARE_WITH_TIMEOUT(autosaves().size(), 1, 20'000);
        {
            WindowDriver second; // must leave the work of a living window alone
            second.window().file().recover();
            second.settle();
            QVERIFY(!second.steps().contains("scale=7"));
        }
        ui.reset(); // gone without being closed
        ui = std::make_unique<WindowDriver>();
        ui->window().file().recover();
        ui->settle();
        QVERIFY(ui->steps().contains("scale=7") && ui->window().isWindowModified());
        QCOMPARE(autosaves().size(), 1);
    }

    void aChangedFileReloadsAndAHalfWrittenOneDoesNoHarm() {
        ui->load("impulse:shape=9x9 conv weights=box");
        ui->drop({ui->write("kernel.npy", ones({3, 3}))});
        ui->bench().view.reveal({0, {4, 4}});
        const QJsonObject view = ui->bench().view.toJson();

        QFile whole(ui->write("next.npy", counting({5, 5})));
        QVERIFY(whole.open(QIODevice::ReadOnly));
        const QByteArray bytes = whole.readAll();
        ui->write("kernel.npy", bytes.chopped(30));
        QTRY_VERIFY_WITH_TIMEOUT(ui->notice().contains("stays in use"), 20'000);
        QCOMPARE(ui->result().at(40), 1.0);
        ui->write("kernel.npy", bytes);
        QTRY_COMPARE_WITH_TIMEOUT(ui->result().at(40), 13.0, 20'000);
        QCOMPARE(ui->bench().view.toJson(), view);

        const int undoable = ui->document().history().count();
        ui->write("kernel.npy", counting({7, 7}));
        QTRY_COMPARE_WITH_TIMEOUT(ui->result().at(40), 25.0, 20'000);
        QCOMPARE(ui->document().history().count(), undoable);
    }

    void exportsResultsFiguresAndScripts() {
        ui->load("x neg", {{"x", counting({2, 3})}});
        ui->choose({}, {"File", "Export", "The result…"});
        giveName("values");
        QTRY_COMPARE(ui->notice(), "Wrote values.npy.");
        QCOMPARE(std::get<Tensor>(readAsset(ui->pathOf("values.npy"))->content).toVector(),
                 ui->result().toVector());

        const QRgb colour = ui->colourAt({0, {0, 0}});
        for (const char* name : {"figure.png", "figure.pdf"})
            ui->window().exporter().writeFigure(ui->pathOf(name));
        ui->window().exporter().writeScript(ui->pathOf("script.py"));
        ui->settle();
        const QImage figure(ui->pathOf("figure.png"));
        const auto* pixels = reinterpret_cast<const QRgb*>(figure.constBits());
        QVERIFY(std::count(pixels, pixels + qsizetype{figure.width()} * figure.height(), colour) > 10'000);
        QFile pdf(ui->pathOf("figure.pdf"));
        QVERIFY(pdf.open(QIODevice::ReadOnly) && pdf.read(5) == "%PDF-" && pdf.size() > 2000);
        QCOMPARE(ui->notice(), "Wrote script.py. Its data is in script.data.npz.");
    }
};

QTEST_MAIN(KeepingWorkTest)
#include "keeping_work_test.moc"
