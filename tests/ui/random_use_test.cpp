// A student who clicks on everything. CONVSCOPE_TEST_ACTIONS sets how often, and CONVSCOPE_TEST_SEED the
// seed.

#include "engine/io/files.h"
#include "engine/io/write.h"
#include "engine/run/verify.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/steps_panel.h"

#if defined(__SANITIZE_ADDRESS__)
extern "C" size_t __sanitizer_get_current_allocated_bytes(); // NOLINT
#elif defined(__GLIBC__)
#include <malloc.h>
#endif

using namespace convscope;
using namespace convscope::test;

class RandomUseTest : public WindowFixture {
    Q_OBJECT

    RandomSteps random_{static_cast<unsigned>(qEnvironmentVariableIntValue("CONVSCOPE_TEST_SEED"))};
    QTemporaryDir folder_;
    QStringList files_;
    int checked_ = 0;

    static int64_t heapBytes() {
#if defined(__SANITIZE_ADDRESS__)
        return static_cast<int64_t>(__sanitizer_get_current_allocated_bytes());
#elif defined(__GLIBC__)
        return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
#else
        return -1;
#endif
    }

    template <class List>
    auto anyOf(const List& list) {
        return list[random_.between(0, static_cast<int>(list.size()) - 1)];
    }

    /// Does `act` to one that a user could reach, if there is any.
    template <class Widget>
    void withAny(const std::function<void(Widget&)>& act) {
        QList<Widget*> widgets = ui->window().findChildren<Widget*>();
        widgets.removeIf([this](const Widget* each) {
            return !each->isVisible() || !each->isEnabled() || each->window() != &ui->window();
        });
        if (!widgets.isEmpty()) act(*anyOf(widgets));
    }

    QPoint pointIn(const QWidget& widget) {
        return {random_.between(0, widget.width()), random_.between(0, widget.height())};
    }

    void chooseFrom(QWidget* menu) {
        while (menu != nullptr) {
            if (auto* popup = qobject_cast<QMenu*>(menu)) emit popup->aboutToShow();
            if (menu->actions().isEmpty()) return;
            QAction* const action = anyOf(menu->actions());
            menu = action->menu();
            // Closing has a turn of its own, and the rest would leave the test.
            static const QRegularExpression avoided("Quit|[Ll]og|folder");
            if (menu == nullptr && !action->text().remove(u'&').contains(avoided)) action->trigger();
        }
    }

    void click() {
        withAny<QAbstractButton>([this](QAbstractButton& button) {
            const auto* push = qobject_cast<QPushButton*>(&button);
            const auto* tool = qobject_cast<QToolButton*>(&button);
            QMenu* const menu = push != nullptr ? push->menu() : tool != nullptr ? tool->menu() : nullptr;
            if (menu != nullptr) return chooseFrom(menu);
            if (button.objectName() != "qt_toolbar_ext_button" &&
                button.objectName() != "qt_menubar_ext_button")
                button.click();
        });
    }

    void type() {
        static const QStringList texts{"",    "0",    "1",    "2",       "3",     "-1",
                                       "0,5", "1/9",  "2,3",  "nan",     "1e400", "99999999999",
                                       "abc", "<b>&", "::-1", "0,2,3,1", "x"};
        withAny<QLineEdit>([this](QLineEdit& edit) {
            edit.selectAll();
            QTest::keyClicks(&edit, anyOf(texts));
            QTest::keyClick(&edit, Qt::Key_Return);
        });
    }

    void pick() {
        withAny<QComboBox>([this](QComboBox& box) {
            box.setCurrentIndex(random_.between(0, std::max(box.count() - 1, 0)));
            if (box.currentIndex() >= 0) emit box.activated(box.currentIndex());
        });
    }

    void drop() {
        QMimeData data;
        QList<QUrl> urls;
        for (int count = random_.oneOf({1, 1, 1, 2, 3}); count > 0; --count)
            urls << QUrl::fromLocalFile(anyOf(files_));
        data.setUrls(urls);
        const QPoint point = pointIn(ui->window());
        QDragEnterEvent enter(point, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent event(point, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&ui->window(), &enter);
        QApplication::sendEvent(&ui->window(), &event);
    }

    void workTheMaps() {
        withAny<MapCanvas>([this](MapCanvas& canvas) {
            const QPoint point = pointIn(canvas);
            QWheelEvent wheel(point, canvas.mapToGlobal(point), {}, {0, random_.between(-900, 900)}, {}, {},
                              Qt::NoScrollPhase, false);
            switch (random_.between(0, 3)) {
                case 0: QApplication::sendEvent(&canvas, &wheel); break;
                case 1: WindowDriver::dragMouse(canvas, point, pointIn(canvas)); break;
                case 2: QTest::mouseDClick(&canvas, Qt::LeftButton, {}, point); break;
                default:
                    QTest::keyClick(&canvas, random_.oneOf({Qt::Key_Left, Qt::Key_Down, Qt::Key_PageDown,
                                                            Qt::Key_Return, Qt::Key_Escape}));
            }
        });
    }

    void workAList() {
        withAny<QAbstractItemView>([this](QAbstractItemView& view) {
            QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, pointIn(*view.viewport()));
            QTest::keyClick(&view, random_.oneOf({Qt::Key_Down, Qt::Key_Up, Qt::Key_2}));
        });
    }

    void answerDialogs() {
        for (const QPointer<QDialog> dialog :
             ui->window().findChildren<QDialog*>(Qt::FindDirectChildrenOnly)) {
            if (!dialog || !dialog->isVisible()) continue;
            const auto* box = qobject_cast<QMessageBox*>(dialog);
            if (box != nullptr && box->button(QMessageBox::Discard) != nullptr) {
                box->button(random_.oneOf({QMessageBox::Discard, QMessageBox::Discard, QMessageBox::Cancel}))
                    ->click();
            } else {
                dialog->inherits("QFileDialog") || random_.between(0, 1) == 0 ? dialog->reject()
                                                                              : dialog->accept();
            }
        }
    }

    void act() {
        Document& document = ui->document();
        const std::function<void()> actions[] = {
            [&] { click(); },
            [&] { click(); },
            [&] { chooseFrom(ui->window().menuBar()); },
            [&] { type(); },
            [&] { pick(); },
            [&] { drop(); },
            [&] { workTheMaps(); },
            [&] { workAList(); },
            [&] { withAny<QSpinBox>([&](QSpinBox& box) { box.stepBy(random_.between(-2, 2)); }); },
            [&] {
                withAny<QTabBar>(
                    [&](QTabBar& bar) { bar.setCurrentIndex(random_.between(0, bar.count() - 1)); });
            },
            [&] { document.select(random_.between(0, document.stepCount() - 1)); },
            [&] {
                QMenu steps;
                ui->window().steps().fillAddMenu(steps);
                chooseFrom(&steps);
            },
            [&] { random_.between(0, 2) == 0 ? document.history().redo() : document.history().undo(); },
            [&] {
                random_.between(0, 3) == 0 ? ui->bench().results.stop()
                                           : emit ui->bench().view.partWanted("maps");
            }};
        anyOf(std::span(actions))();
        // Mostly the next action comes while the last is still being computed.
        QTest::qWait(random_.oneOf({0, 0, 0, 1, 10}));
        answerDialogs();
    }

    /// After all that, the pane shows what the steps say.
    void verifyShown() {
        QTRY_VERIFY_WITH_TIMEOUT(ui->bench().files.isIdle(), 60'000);
        answerDialogs();
        ui->window().lab().runner().stop();
        ui->bench().backends.show({"cpu"});
        ui->bench().results.restart();
        ui->settle();
        Experiment shown = ui->document().experiment();
        shown.type = shown.effectiveType();
        shown.steps.resize(ui->document().selected() + 1);
        const Verdict verdict = compare(ui->result(), resultOf(shown), 1e-3);
        QVERIFY2(verdict.passed(), qPrintable(ui->steps() + ": " + verdict.failure));
        ++checked_;
    }

private slots:
    void initTestCase() {
        const auto put = [&](const QString& name, const QByteArray& bytes) {
            writeAtomically(folder_.filePath(name), [&](QIODevice& file) { writeAll(file, bytes); });
            files_ << folder_.filePath(name);
        };
        for (const char* shape :
             {"3x3", "4x3x3x3", "3x3x3x5", "4", "1", "20x31", "17x23x3", "2x3x9x9", "1x1x28x28"})
            put(fill("%1.npy", QString(shape)),
                assetToBytes(*assetFromTensor(resultOf(experimentOf(QString("normal:shape=") + shape)), {})));
        for (const char* name :
             {"network/bag.png", "network/fashion.onnx", "samples/camera.png",
              "lessons/01-convolution.convscope", "lessons/06-flipping-and-borders.convscope"}) {
            const QByteArray bytes = io::openFile(QString(":/") + name)->readAll();
            put(QFileInfo(name).fileName(), bytes);
            put("cut-" + QFileInfo(name).fileName(), bytes.first(bytes.size() / 2));
        }
        put("odd.csv", "1;nan;2,5\ninf;0;-1e38\n");
        put("labels.txt", "a\nb\nc\nd\ne\nf\ng\nh\ni\nj");
        put("empty", {});
        QVERIFY(QImage(":/samples/coffee.png").scaled(61, 47).save(folder_.filePath("small.jpg")));
        writeTensors(folder_.filePath("both.npz"), {{"weight", ones({2, 3, 3, 3})}, {"bias", ones({2})}});
        files_ << folder_.filePath("small.jpg") << folder_.filePath("both.npz")
               << folder_.filePath("missing.png") << folder_.path();
    }

    void survives() {
        constexpr int actionsInWindow = 250;
        const int actions = qEnvironmentVariableIsSet("CONVSCOPE_TEST_ACTIONS")
                                ? qEnvironmentVariableIntValue("CONVSCOPE_TEST_ACTIONS")
                                : 750;
        std::vector<int64_t> heap;
        for (int done = 1; done <= actions && !QTest::currentTestFailed(); ++done) {
            VERIFY_NO_ERROR(act());
            if (done % actionsInWindow == actionsInWindow / 2) VERIFY_NO_ERROR(verifyShown());
            if (done % actionsInWindow != 0) continue;
            // Closed in the middle of whatever is running. The next window brings back any unsaved work.
            ui.reset();
            QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
            // Freed tensors are kept for reuse, but only the last few dozen.
            for (int size = 1; size <= 100; ++size) hostDevice().allocate(size);
            heap.push_back(heapBytes());
            VERIFY_NO_ERROR(ui = std::make_unique<WindowDriver>());
            if (random_.between(0, 3) == 0) ui->window().file().recover();
        }
        QCOMPARE(checked_, (actions + actionsInWindow / 2) / actionsInWindow);
        qInfo().noquote() << "Heap after the first window and the last:" << bytesText(heap.front())
                          << bytesText(heap.back());
        QVERIFY(heap.back() - heap.front() < 30'000'000);
    }
};

QTEST_MAIN(RandomUseTest)
#include "random_use_test.moc"
