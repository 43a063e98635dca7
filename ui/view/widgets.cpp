#include "ui/view/widgets.h"

#include <QEvent>
#include <QPainter>

namespace convscope {

QLabel* plainLabel(const QString& text) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    return label;
}

QLabel* mutedLabel(const QString& text) {
    QLabel* label = plainLabel(text);
    label->setProperty("muted", true);
    return label;
}

QLabel* headingLabel(const QString& text) {
    QLabel* label = plainLabel(text);
    label->setProperty("heading", true);
    return label;
}

QLabel* formLabel(const QString& text, QWidget* buddy) {
    class FormLabel : public QLabel {
    public:
        using QLabel::QLabel;
        QSize sizeHint() const override {
            return {11 * fontMetrics().height() / 2, QLabel::sizeHint().height()};
        }
        QSize minimumSizeHint() const override { return sizeHint(); }
    };
    auto* label = new FormLabel(text);
    label->setProperty("muted", true);
    label->setBuddy(buddy);
    label->setToolTip(buddy->toolTip());
    return label;
}

void retire(QWidget* widget) {
    widget->hide();
    widget->deleteLater();
}

ElidedLabel::ElidedLabel(bool muted) {
    setTextFormat(Qt::PlainText);
    setProperty("muted", muted);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).drawText(rect(), static_cast<int>(alignment()),
                            fontMetrics().elidedText(text(), Qt::ElideRight, width()));
}

QToolButton* toolButton(const QString& text, const QString& tip, const std::function<void()>& clicked) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolTip(tip);
    button->setAccessibleName(tip);
    button->setFocusPolicy(Qt::TabFocus);
    if (clicked) QObject::connect(button, &QToolButton::clicked, button, clicked);
    return button;
}

QMenu* freshMenu(QWidget* parent, const std::function<void(QMenu&)>& build) {
    auto* menu = new QMenu(parent);
    menu->setToolTipsVisible(true);
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, build] {
        qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
        menu->clear();
        build(*menu);
    });
    return menu;
}

QString literal(QString text) {
    return text.replace(u'&', "&&");
}

QString tipText(const QString& text) {
    return text.isEmpty() ? text : "<p>" + text.toHtmlEscaped().replace(u'\n', "<br>");
}

QHBoxLayout* row(std::initializer_list<QWidget*> items, int spacing) {
    auto* layout = new QHBoxLayout;
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    for (QWidget* item : items) {
        if (item == nullptr) {
            layout->addStretch();
        } else {
            layout->addWidget(item);
        }
    }
    return layout;
}

QVBoxLayout* cardLayout(QFrame* frame) {
    frame->setProperty("card", true);
    auto* layout = new QVBoxLayout(frame);
    layout->setContentsMargins(8, 6, 8, 6);
    layout->setSpacing(3);
    return layout;
}

Refresher::Refresher(QWidget* widget, std::function<void()> refresh)
    : QObject(widget), widget_(widget), refresh_(std::move(refresh)) {
    widget->installEventFilter(this);
}

void Refresher::request() {
    if (!widget_->isVisible() || std::exchange(pending_, true)) return;
    QMetaObject::invokeMethod(
        this,
        [this] {
            pending_ = false;
            refresh_();
        },
        Qt::QueuedConnection);
}

bool Refresher::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Show || event->type() == QEvent::StyleChange) request();
    return false;
}

} // namespace convscope
