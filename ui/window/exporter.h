#pragma once

#include "ui/model/workbench.h"
#include "ui/window/notice_bar.h"

namespace convscope {

/// Writes the selected step out: as data, as a figure, or as a script.
class Exporter : public QObject {
    Q_OBJECT

public:
    /// `figure` gives the widgets that a figure shows, from the top down.
    Exporter(Workbench& bench, NoticeBar& notices, QWidget* window, std::function<QList<QWidget*>()> figure);

    void fillMenu(QMenu& menu);
    void writeResult(const QString& path);
    /// PNG or PDF, by the extension.
    void writeFigure(const QString& path);
    void writeScript(const QString& path);
    /// PNG or PDF, by the extension.
    void writePicture(const QString& path, QSize size, const std::function<void(QPainter&)>& paint);
    /// Tells the user how it went. `write` returns a note to add.
    void inBackground(const QString& path, const std::function<QString()>& write);

private:
    void paintFigure(QPainter& painter, const QList<QWidget*>& parts) const;

    Workbench& bench_;
    NoticeBar& notices_;
    QWidget* window_;
    std::function<QList<QWidget*>()> figure_;
};

} // namespace convscope
