#include "ui/model/autosave.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

#include "engine/experiment/experiment_file.h"

namespace convscope {
namespace {

constexpr int autosaveMilliseconds = 2000;

QDir autosaveFolder() {
    const QString path = QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/autosave";
    QDir().mkpath(path);
    QFile::setPermissions(path,
                          QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner); // classroom PCs are shared
    return path;
}

} // namespace

Autosave::Autosave(Workbench& bench) : bench_(bench) {
    moveTo({});
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &Autosave::write);
    // The timer is not restarted, so that work is kept even while edits never pause.
    const auto schedule = [this] {
        if (!timer_.isActive()) timer_.start(autosaveMilliseconds);
    };
    connect(&bench.document.history(), &QUndoStack::indexChanged, this, schedule);
    connect(&bench.document.history(), &QUndoStack::cleanChanged, this, schedule);
}

bool Autosave::moveTo(QString path) {
    if (path.isEmpty())
        path = autosaveFolder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".convscope");
    auto lock = std::make_unique<QLockFile>(path + ".lock");
    lock->setStaleLockTime(0); // stale only once its process has gone, however old it is
    if (!lock->tryLock()) return false;
    lock_ = std::move(lock);
    path_ = path;
    return true;
}

std::optional<QString> Autosave::adoptOrphan() {
    for (const QFileInfo& copy : autosaveFolder().entryInfoList({"*.convscope"}, QDir::Files, QDir::Time)) {
        if (copy.filePath() != path_ && moveTo(copy.filePath())) return path_;
    }
    return std::nullopt;
}

void Autosave::write() {
    if (bench_.document.history().isClean()) return discard();
    bench_.files.request(
        this, {}, Worker::Urgency::Now,
        [path = path_, saved = bench_.snapshot(), discarded = discarded_](Progress&) {
            saveExperiment(path, saved);
            if (*discarded) QFile::remove(path);
            return true;
        },
        [this](bool) { hasFailed_ = false; },
        [this](const QString& failure) {
            if (!std::exchange(hasFailed_, true))
                emit failed(fill(tr("Autosave failed, so save your work yourself. %1"), failure));
        });
}

void Autosave::discard() {
    timer_.stop();
    *discarded_ = true;
    discarded_ = std::make_shared<std::atomic<bool>>();
    bench_.files.cancel(this, {});
    QFile::remove(path_);
}

} // namespace convscope
