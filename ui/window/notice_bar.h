#pragma once

#include <QTimer>

#include "ui/view/widgets.h"

namespace convscope {

/// News, errors and questions, with buttons. Unlike a dialog, it never stops the user from working.
class NoticeBar : public QFrame {
    Q_OBJECT

public:
    enum class Kind { News, Question, Trouble };
    struct Choice {
        QString label;
        std::function<void()> act;
    };

    NoticeBar();

    void post(Kind kind, const QString& message, const std::vector<Choice>& choices = {});
    void postProblem(const QString& message) { post(Kind::Trouble, message); }
    /// Empty while it is hidden.
    QString message() const { return isHidden() ? QString() : text_->text(); }
    bool showsProblem() const { return !isHidden() && kind_ == Kind::Trouble; }

private:
    Kind kind_ = Kind::News;
    QLabel* text_ = plainLabel();
    QBoxLayout* body_ = new QBoxLayout(QBoxLayout::LeftToRight);
    QHBoxLayout* choices_ = row({});
    std::vector<QPushButton*> buttons_;
    QTimer expiry_;
};

} // namespace convscope
