#include "engine/core/log.h"

#include <QDateTime>
#include <QDir>
#include <QStandardPaths>
#include <atomic>
#include <mutex>

namespace convscope {
namespace {

/// A full log replaces the older one, so both together take twice this at most.
constexpr qint64 fullLogBytes = 100'000;
constexpr qsizetype longestLogLine = 1000;

std::atomic<bool> logStarted = false;
QtMessageHandler earlierHandler = nullptr;

QString olderLogPath() {
    return logPath() + ".old";
}

void logQtMessage(QtMsgType type, const QMessageLogContext& context, const QString& message) {
    if (type != QtDebugMsg) writeLog("Qt: " + message);
    if (earlierHandler != nullptr) earlierHandler(type, context, message);
}

} // namespace

void startLog() {
    QDir().mkpath(QFileInfo(logPath()).path());
    if (!logStarted.exchange(true)) earlierHandler = qInstallMessageHandler(logQtMessage);
}

void writeLog(const QString& line) {
    if (!logStarted) return;
    static std::recursive_mutex mutex; // QFile itself may warn
    const std::scoped_lock lock(mutex);
    const QString time = QDateTime::currentDateTime().toString(Qt::ISODate);
    const QByteArray bytes = (time + "  " + line.left(longestLogLine).simplified() + u'\n').toUtf8();
    if (QFileInfo(logPath()).size() + bytes.size() > fullLogBytes) {
        QFile::remove(olderLogPath());
        if (!QFile::rename(logPath(), olderLogPath())) return;
    }
    // Opened for each line, since several windows share it.
    if (QFile file(logPath()); file.open(QIODevice::Append | QIODevice::Text)) file.write(bytes);
}

QString logPath() {
    return QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/convscope.log";
}

QString readLog() {
    QString text;
    for (const QString& path : {olderLogPath(), logPath()}) {
        if (QFile file(path); file.open(QIODevice::ReadOnly | QIODevice::Text))
            text += QString::fromUtf8(file.read(2 * fullLogBytes));
    }
    return text;
}

} // namespace convscope
