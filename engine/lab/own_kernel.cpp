#include "engine/lab/own_kernel.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QFile>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>

#include "engine/core/error.h"
#include "engine/lab/kernel_wire.h"
#include "engine/lab/rungs.h"

namespace convscope::lab {
namespace {

using wire::Phase;

/// Follows what the child prints: its phases, and between them the kernel's own printf.
class Watcher {
public:
    explicit Watcher(const KernelJob& job) : job_(job) { enter(Phase::Starting); }

    void take(const QByteArray& bytes) {
        pending_ += bytes;
        const QByteArrayView mark(wire::phaseMark);
        for (qsizetype at = 0; (at = pending_.indexOf(mark)) >= 0 && at + mark.size() < pending_.size();) {
            keep(pending_.first(at));
            // Only forwards, or a kernel that printed the mark would have no limit.
            const int number = pending_[at + mark.size()] - '0';
            if (number > static_cast<int>(phase_) && number <= static_cast<int>(Phase::Timing))
                enter(static_cast<Phase>(number));
            pending_.remove(0, at + mark.size() + 1);
        }
        const qsizetype settled = std::max<qsizetype>(pending_.size() - mark.size(), 0);
        keep(pending_.first(settled));
        pending_.remove(0, settled);
    }

    bool isOverdue() const { return deadline_.hasExpired(); }

    QString overdueText() const {
        if (phase_ == Phase::Running || phase_ == Phase::Timing) {
            return fill(
                QObject::tr("Your kernel was stopped at the time limit of %1 s. Look for a loop that never "
                            "ends, or for threads that wait for each other."),
                job_.limit);
        }
        return fill(phase_ == Phase::Compiling ? QObject::tr("Compiling was stopped after %1 s.")
                                               : QObject::tr("The kernel's process was stopped after %1 s."),
                    allowed_);
    }

    QString printed() {
        keep(std::exchange(pending_, {}));
        return QString::fromUtf8(printed_).trimmed();
    }

private:
    void enter(Phase phase) {
        // Timing is a first run and at least one more, or else up to ten times the seconds asked for.
        const double limits[] = {120, std::max(job_.limit, 30.0), job_.limit, 600,
                                 3 * job_.limit + 10 * job_.seconds + 10};
        phase_ = phase;
        allowed_ = limits[static_cast<size_t>(phase)];
        deadline_.setRemainingTime(qRound64(1e3 * allowed_));
    }

    void keep(const QByteArray& bytes) {
        constexpr qsizetype mostKept = 8 << 10;
        if (phase_ == Phase::Running) printed_ += bytes.left(mostKept - printed_.size());
    }

    const KernelJob& job_;
    Phase phase_ = Phase::Starting;
    double allowed_ = 0;
    QDeadlineTimer deadline_;
    QByteArray pending_;
    QByteArray printed_;
};

} // namespace

QString commandLineProgram() {
    const QString folder = QCoreApplication::applicationDirPath();
    QString path = QStandardPaths::findExecutable("convscope-cli", {folder, folder + "/../bin"});
    if (path.isEmpty())
        fail(QObject::tr("convscope-cli, which runs your kernel, is missing from %1."), folder);
    return path;
}

KernelOutcome runOwnKernel(const KernelJob& job, Progress& progress) {
    const QTemporaryDir folder;
    if (!folder.isValid()) fail(QObject::tr("Cannot make a temporary folder: %1."), folder.errorString());
    wire::write(folder.filePath(wire::jobFile), job);
    QProcess child;
    child.setWorkingDirectory(folder.path());
    child.start(commandLineProgram(), {kernelProcessCommand, folder.path()});
    if (!child.waitForStarted())
        fail(QObject::tr("The kernel's process did not start: %1."), child.errorString());

    KernelOutcome outcome{.timing = {.rung = ownRung, .onGpu = true}};
    Watcher watcher(job);
    bool ended = false;
    while (!ended && !progress.cancelled && !watcher.isOverdue()) {
        ended = child.waitForFinished(20) || child.state() == QProcess::NotRunning;
        watcher.take(child.readAllStandardOutput());
    }
    if (!ended) {
        child.kill();
        child.waitForFinished();
        stopIfCancelled(progress);
        outcome.timing.note = watcher.overdueText();
    } else if (child.exitStatus() == QProcess::NormalExit && child.exitCode() == 0) {
        wire::readOutcome(folder.filePath(wire::outcomeFile), outcome);
    } else {
        outcome.timing.note = fill(QObject::tr("The kernel's process failed. %1"),
                                   QString::fromUtf8(child.readAllStandardError().right(500)))
                                  .trimmed();
    }
    if (QFile log(folder.filePath(wire::logFile)); log.open(QIODevice::ReadOnly))
        outcome.diagnostics = diagnosticsOf(QString::fromUtf8(log.readAll()));
    outcome.printed = watcher.printed();
    outcome.timing.requestedBytes = job.work.leastBytes();
    return outcome;
}

} // namespace convscope::lab
