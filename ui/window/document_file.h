#pragma once

#include "ui/model/autosave.h"
#include "ui/window/notice_bar.h"

namespace convscope {

/// The .convscope file behind the window: opening, saving, and never dropping unsaved work without asking.
class DocumentFile : public QObject {
    Q_OBJECT

public:
    DocumentFile(Workbench& bench, NoticeBar& notices, QWidget* window);

    void open(const QString& path);
    /// As `open`, but Save then asks where, so that a lesson stays as it is.
    void openCopy(const QString& path);
    void startAfresh();
    /// Brings back the work of a window that crashed, if there is any.
    void recover();
    /// `then` is called once the work is safely on disk.
    void save(const std::function<void()>& then = {});
    void saveAs(const std::function<void()>& then = {});
    void saveTo(const QString& path, const std::function<void()>& then = {});
    /// Calls `then` at once if nothing would be lost, and otherwise if the user saves or discards.
    void confirmLeaving(const std::function<void()>& then);
    void discardAutosave() { autosave_.discard(); }

private:
    void read(const QString& path, const std::function<void()>& opened, const Worker::Failed& failed);
    void openAs(const QString& source, const QString& path);
    void setPath(const QString& path);

    Workbench& bench_;
    NoticeBar& notices_;
    QWidget* window_;
    Autosave autosave_;
    QString path_;
    int opened_ = 0;
};

} // namespace convscope
