#pragma once

#include <QAbstractButton>
#include <QTemporaryDir>

#include "tests/support/pipelines.h"
#include "ui/panels/input_pane.h"
#include "ui/panels/result_pane.h"
#include "ui/window/main_window.h"

namespace convscope::test {

/// Works the real window as a user does: with drops, clicks, keys and menus.
class WindowDriver {
public:
    /// Points settings and autosaves at a fresh folder that lasts as long as the process.
    static void isolate();

    /// Starts on `backends`, or on the window's own choice if there are none.
    explicit WindowDriver(const QStringList& backends = {"cpu-naive", "cpu"}, QSize size = {1366, 768});

    MainWindow& window() { return *window_; }
    Workbench& bench() { return window_->bench(); }
    Document& document() { return bench().document; }
    QString notice() { return window_->notices().message(); }
    /// As on the command line, for comparing with what a test expects.
    QString steps();

    /// Starts from these steps, with the last selected.
    void load(const QString& steps, const Tensors& tensors = {});
    /// Waits until all the pictures are up to date.
    void settle();
    void waitForTimings();
    /// The values behind the leading pane.
    Tensor result();

    /// Writes a file in a scratch folder, and returns its path.
    QString write(const QString& name, const Tensor& tensor);
    QString write(const QString& name, const QByteArray& bytes);
    QString pathOf(const QString& name) const { return folder_.filePath(name); }
    void drop(const QStringList& paths, QWidget* target = nullptr);
    void drop(const QMimeData& data, QWidget* target = nullptr);

    /// The visible widget with that object name, accessible name or button text. Throws if there is none.
    template <class Widget = QWidget>
    Widget& find(const QString& name) {
        return *static_cast<Widget*>(findWidget(Widget::staticMetaObject, name));
    }
    void click(const QString& button);
    /// Follows entries of a button's menu, or of the menu bar if `button` is empty.
    void choose(const QString& button, const QStringList& entries);
    void pick(const QString& comboBox, const QString& item);
    void type(const QString& field, const QString& text);
    void showTab(const QString& name);
    void selectStep(int step);
    void press(const QKeySequence& keys);
    static void dragMouse(QWidget& widget, QPoint from, QPoint to);

    MapCanvas& canvas(const QString& pane = "cpu") { return find<Pane>(pane).canvas(); }
    QPoint pointOf(const Spot& spot, const QString& pane = "cpu");
    /// On screen, clear of the number in the middle of a large pixel.
    QRgb colourAt(const Spot& spot, const QString& pane = "cpu");

private:
    QWidget* findWidget(const QMetaObject& kind, const QString& name);

    QTemporaryDir folder_;
    std::unique_ptr<MainWindow> window_;
};

} // namespace convscope::test
