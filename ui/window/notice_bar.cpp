#include "ui/window/notice_bar.h"

#include <QAccessible>
#include <QStyle>

#include "engine/core/log.h"

namespace convscope {

NoticeBar::NoticeBar() {
    setProperty("notice", true);
    text_->setWordWrap(true);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(10, 4, 4, 4);
    layout->addLayout(body_, 1);
    layout->addWidget(toolButton("×", tr("Dismiss"), [this] { hide(); }));
    body_->addWidget(text_, 1);
    body_->addLayout(choices_);
    choices_->addStretch();
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    expiry_.setSingleShot(true);
    connect(&expiry_, &QTimer::timeout, this, &QWidget::hide);
    hide();
}

void NoticeBar::post(Kind kind, const QString& message, const std::vector<Choice>& choices) {
    kind_ = kind;
    if (kind == Kind::Trouble) writeLog(message);
    std::ranges::for_each(std::exchange(buttons_, {}), retire);
    for (const Choice& choice : choices) {
        choices_->addWidget(buttons_.emplace_back(new QPushButton(literal(choice.label))));
        connect(buttons_.back(), &QPushButton::clicked, this, [this, act = choice.act] {
            hide();
            act();
        });
    }
    body_->setDirection(choices.size() > 2 || message.size() > 80 ? QBoxLayout::TopToBottom
                                                                  : QBoxLayout::LeftToRight);
    text_->setText(message);
    setAccessibleName(message);
    setProperty("problem", kind == Kind::Trouble);
    style()->unpolish(this);
    style()->polish(this);
    show();
    if (kind == Kind::Question && !buttons_.empty()) buttons_.front()->setFocus();
    kind == Kind::News&& choices.empty() ? expiry_.start(10'000) : expiry_.stop();
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

} // namespace convscope
