#include "tests/support/window_driver.h"

#include <QtWidgets>

#include "engine/io/files.h"
#include "engine/io/write.h"
#include "engine/ops/step_words.h"

namespace convscope::test {
namespace {

constexpr int patience = 60'000;

void sendMouse(QWidget& widget, QEvent::Type type, QPoint at) {
    QMouseEvent event(type, at, widget.mapToGlobal(at),
                      type == QEvent::MouseMove ? Qt::NoButton : Qt::LeftButton,
                      type == QEvent::MouseButtonRelease ? Qt::NoButton : Qt::LeftButton, Qt::NoModifier);
    QApplication::sendEvent(&widget, &event);
}

} // namespace

void WindowDriver::isolate() {
    static const QTemporaryDir home;
    QCoreApplication::setOrganizationName("ConvScopeTest");
    qputenv("XDG_DATA_HOME", QFile::encodeName(home.path()));
    QSettings::setDefaultFormat(QSettings::IniFormat);
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, home.path());
    QSettings::setPath(QSettings::IniFormat, QSettings::SystemScope, home.filePath("machine"));
    QSettings().clear();
    QSettings(QSettings::SystemScope).clear();
    QDir(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation)).removeRecursively();
    applySavedTheme();
}

WindowDriver::WindowDriver(const QStringList& backends, QSize size) {
    QSettings().setValue("backends", backends);
    window_ = std::make_unique<MainWindow>();
    window_->setWindowState(Qt::WindowNoState);
    window_->resize(size);
    window_->show();
    window_->activateWindow();
    if (!QTest::qWaitForWindowActive(window_.get()) ||
        !QTest::qWaitFor([this] { return bench().backends.isSettled(); }, patience))
        fail("The window did not start.");
    settle();
}

QString WindowDriver::steps() {
    return stepWords(document().experiment().steps).join(u' ');
}

void WindowDriver::load(const QString& steps, const Tensors& tensors) {
    Experiment experiment = experimentOf(steps, tensors);
    experiment.type.reset();
    bench().restore({experiment});
    settle();
}

void WindowDriver::settle() {
    // Each round of painting or refreshing can ask for more, so it must be quiet several times running.
    int quiet = 0;
    QDeadlineTimer deadline(patience);
    while (quiet < 4) {
        if (deadline.hasExpired()) fail("The window did not settle: %1", notice());
        QTest::qWait(1);
        quiet = bench().isDrawn() &&
                        std::ranges::none_of(window_->findChildren<MapCanvas*>(), &MapCanvas::isMoving)
                    ? quiet + 1
                    : 0;
    }
}

void WindowDriver::waitForTimings() {
    if (!QTest::qWaitFor([this] { return !bench().results.isBusy(); }, patience))
        fail("The timings did not finish.");
    settle();
}

Tensor WindowDriver::result() {
    settle();
    return bench().results.leading()->tensor.onHost();
}

QString WindowDriver::write(const QString& name, const Tensor& tensor) {
    writeTensors(pathOf(name), {{"x", tensor.as(DType::F32)}});
    return pathOf(name);
}

QString WindowDriver::write(const QString& name, const QByteArray& bytes) {
    writeAtomically(pathOf(name), [&](QIODevice& file) { writeAll(file, bytes); });
    return pathOf(name);
}

void WindowDriver::drop(const QStringList& paths, QWidget* target) {
    QMimeData data;
    QList<QUrl> urls;
    for (const QString& path : paths) urls << QUrl::fromLocalFile(path);
    data.setUrls(urls);
    drop(data, target);
}

void WindowDriver::drop(const QMimeData& data, QWidget* target) {
    // Sent to the native window, so that Qt itself finds the widget that takes them.
    const QPoint at = target != nullptr ? target->mapTo(window_.get(), QPoint(target->width() / 2, 10))
                                        : window_->rect().center() - QPoint(0, 100);
    QDragEnterEvent enter(at, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
    QDragMoveEvent move(at, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
    QDropEvent drop(at, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
    for (QDropEvent* event : std::initializer_list<QDropEvent*>{&enter, &move, &drop})
        QApplication::sendEvent(window_->windowHandle(), event);
    if (!drop.isAccepted()) fail("The drop was not accepted.");
    settle();
}

QWidget* WindowDriver::findWidget(const QMetaObject& kind, const QString& name) {
    for (QWidget* widget : window_->findChildren<QWidget*>()) {
        const auto* button = qobject_cast<QAbstractButton*>(widget);
        const bool named = name.isEmpty() || widget->objectName() == name ||
                           widget->accessibleName() == name ||
                           (button != nullptr && button->text().remove(u'&') == name);
        if (named && widget->isVisible() && kind.cast(widget) != nullptr) return widget;
    }
    fail("No %1 “%2” is visible. The notice says: %3", QString(kind.className()), name, notice());
}

void WindowDriver::click(const QString& button) {
    QTest::mouseClick(&find<QAbstractButton>(button), Qt::LeftButton, {}, QPoint(8, 8));
    settle();
}

void WindowDriver::choose(const QString& button, const QStringList& entries) {
    QWidget* menu = button.isEmpty() ? static_cast<QWidget*>(window_->menuBar())
                                     : find<QAbstractButton>(button).findChild<QMenu*>();
    for (const QString& entry : entries) {
        if (auto* popup = qobject_cast<QMenu*>(menu)) emit popup->aboutToShow();
        const QList<QAction*> actions = menu->actions();
        const auto action = std::ranges::find(actions, entry, [](const QAction* each) {
            return each->text().remove(u'&').section(u'\t', 0, 0);
        });
        if (action == actions.end()) fail("There is no menu entry “%1”.", entry);
        menu = (*action)->menu();
        if (menu == nullptr) (*action)->trigger();
    }
    settle();
}

void WindowDriver::pick(const QString& comboBox, const QString& item) {
    auto& box = find<QComboBox>(comboBox);
    const int index = box.findText(item, Qt::MatchStartsWith);
    if (index < 0) fail("%1 offers no “%2”.", comboBox, item);
    box.setCurrentIndex(index);
    emit box.activated(index);
    settle();
}

void WindowDriver::type(const QString& field, const QString& text) {
    find(field).setFocus();
    QWidget* const edit = window_->focusWidget();
    QTest::keySequence(edit, QKeySequence::SelectAll);
    QTest::keyClicks(edit, text);
    QTest::keyClick(edit, Qt::Key_Return);
    settle();
}

void WindowDriver::showTab(const QString& name) {
    for (QTabBar* bar : window_->findChildren<QTabBar*>()) {
        for (int tab = 0; tab < bar->count(); ++tab) {
            if (bar->tabText(tab) != name) continue;
            QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
            return settle();
        }
    }
    fail("There is no tab “%1”.", name);
}

void WindowDriver::selectStep(int step) {
    const auto& list = find<QListView>("Steps");
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                      list.visualRect(list.model()->index(step, 0)).center());
    settle();
}

void WindowDriver::press(const QKeySequence& keys) {
    QTest::keySequence(QApplication::focusWidget() != nullptr ? QApplication::focusWidget() : window_.get(),
                       keys);
    settle();
}

void WindowDriver::dragMouse(QWidget& widget, QPoint from, QPoint to) {
    constexpr int moves = 5;
    sendMouse(widget, QEvent::MouseButtonPress, from);
    for (int move = 1; move <= moves; ++move)
        sendMouse(widget, QEvent::MouseMove, from + (to - from) * move / moves);
    sendMouse(widget, QEvent::MouseButtonRelease, to);
}

QPoint WindowDriver::pointOf(const Spot& spot, const QString& pane) {
    const QPointF middle = canvas(pane).rectOf(spot).value().center();
    return {qFloor(middle.x()), qFloor(middle.y())};
}

QRgb WindowDriver::colourAt(const Spot& spot, const QString& pane) {
    settle();
    const QRectF pixel = canvas(pane).rectOf(spot).value();
    return canvas(pane).grab().toImage().pixel(qFloor(pixel.center().x()),
                                               qFloor(pixel.top() + 0.85 * pixel.height()));
}

} // namespace convscope::test
