#pragma once

#include <QDialog>
#include <QListWidget>

#include "ui/model/worker.h"

namespace convscope {

/// The course's lessons and then ConvScope's own, each with a picture of its result.
class LessonGallery : public QDialog {
    Q_OBJECT

public:
    LessonGallery(Worker& reader, QWidget* parent);

    static QStringList lessonFiles();

signals:
    void chosen(const QString& path);

private:
    /// One after another, so that closing the gallery leaves little to finish.
    void describe(int index);

    Worker& reader_;
    QListWidget* list_ = new QListWidget;
};

} // namespace convscope
