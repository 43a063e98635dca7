#pragma once

#include <QBoxLayout>
#include <QFrame>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>
#include <functional>

// Small parts that every panel is made of. Text is always plain, so that a file's name cannot be markup.

namespace convscope {

QLabel* plainLabel(const QString& text = {});
QLabel* mutedLabel(const QString& text = {});
QLabel* headingLabel(const QString& text = {});

/// All of one width, so that nested forms line up.
QLabel* formLabel(const QString& text, QWidget* buddy);

/// Hides a widget now and deletes it later, which is safe while one of its own signals is being handled.
void retire(QWidget* widget);

/// One line that shortens its text to fit, and never widens its window.
class ElidedLabel : public QLabel {
    Q_OBJECT

public:
    explicit ElidedLabel(bool muted = false);

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// `tip` is also the accessible name.
QToolButton* toolButton(const QString& text, const QString& tip, const std::function<void()>& clicked = {});
/// A menu that is built anew each time that it opens.
QMenu* freshMenu(QWidget* parent, const std::function<void(QMenu&)>& build);

/// For a menu or button, where & would mark a shortcut.
QString literal(QString text);
/// For a tooltip, where < would start a tag.
QString tipText(const QString& text);

/// A null item stretches.
QHBoxLayout* row(std::initializer_list<QWidget*> items, int spacing = 6);
/// Makes `frame` a rounded panel, and returns its layout.
QVBoxLayout* cardLayout(QFrame* frame);

/// Calls `refresh` once control returns to the event loop, however often it was asked for, and only while its
/// widget can be seen.
class Refresher : public QObject {
    Q_OBJECT

public:
    Refresher(QWidget* widget, std::function<void()> refresh);

    template <class Sender, class... Signals>
    void follow(Sender& sender, Signals... signal) {
        (connect(&sender, signal, this, &Refresher::request), ...);
    }
    void request();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* widget_;
    std::function<void()> refresh_;
    bool pending_ = false;
};

} // namespace convscope
