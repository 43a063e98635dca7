#pragma once

#include <QLockFile>

#include "ui/model/workbench.h"

namespace convscope {

/// Keeps a copy of unsaved work in the user's own data folder, from which it comes back after a crash.
///
/// Each window has a copy and a lock of its own. A copy whose lock can be taken has lost its window.
class Autosave : public QObject {
    Q_OBJECT

public:
    explicit Autosave(Workbench& bench);

    /// Takes over the newest copy that has lost its window, and returns its path.
    std::optional<QString> adoptOrphan();
    /// Leaves the adopted copy on disk for a later start, as when it cannot be opened.
    void releaseOrphan() { moveTo({}); }
    /// For when the work has been saved, or given up on purpose.
    void discard();

signals:
    void failed(const QString& reason);

private:
    bool moveTo(QString path);
    void write();

    Workbench& bench_;
    QString path_;
    std::unique_ptr<QLockFile> lock_;
    QTimer timer_;
    /// Tells a write that is under way to take its copy back.
    std::shared_ptr<std::atomic<bool>> discarded_ = std::make_shared<std::atomic<bool>>();
    bool hasFailed_ = false;
};

} // namespace convscope
