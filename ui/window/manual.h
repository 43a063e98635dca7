#pragma once

#include <QDialog>
#include <QListWidget>
#include <QTextBrowser>

namespace convscope {

/// The pages of docs/, which are built into the program.
class Manual : public QDialog {
    Q_OBJECT

public:
    explicit Manual(QWidget* parent);

    /// Such as "files.md#limits".
    void follow(const QUrl& link);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitPictures();
    void search(const QString& text);

    QListWidget* contents_ = new QListWidget;
    QTextBrowser* page_ = new QTextBrowser;
};

} // namespace convscope
