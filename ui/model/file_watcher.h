#pragma once

#include <QDateTime>

#include "ui/model/workbench.h"

namespace convscope {

/// Reads the experiment's files again when they change on disk. Each reload can be undone.
class FileWatcher : public QObject {
    Q_OBJECT

public:
    explicit FileWatcher(Workbench& bench);

signals:
    /// The old content stays in use, and the next change of the file is tried again.
    void failed(const QString& reason);

private:
    struct Stamp {
        QDateTime modified;
        qint64 size = -1;

        static Stamp of(const QString& path);
        bool operator==(const Stamp&) const = default;
    };
    struct Watched {
        QString path;
        /// When it was read, and when it was last looked at.
        Stamp read, seen;
    };

    void follow();
    void check();
    void reload(const QString& reference);

    Workbench& bench_;
    /// By the assets' references.
    std::map<QString, Watched> files_;
    QTimer timer_;
};

} // namespace convscope
