#pragma once

#include "engine/backends/backend.h"
#include "ui/model/worker.h"

namespace convscope {

/// So that the quick ones are not kept waiting.
QStringList naiveLast(QStringList backends);

/// Which back ends this PC has, and which the user has put side by side. The GPU starts in the background.
class Backends : public QObject {
    Q_OBJECT

public:
    Backends();

    /// Until the user chooses: `cpu` and the GPU's best, or `cpu-naive` and `cpu` without one.
    QStringList shown() const;
    void show(const QStringList& names);
    /// As `show`, but only until the user chooses or this is called again. For lessons.
    void suggest(const QStringList& names);
    /// The fastest of those shown, for the work that only one needs to do.
    QString primary() const;

    /// Nothing while the GPU is still starting.
    std::optional<BackendStatus> status(const QString& name) const;
    bool isAvailable(const QString& name) const;
    const QStringList& gpus() const { return gpus_; }
    int gpu() const { return gpu_; }
    void useGpu(int index);
    /// Asks again whether a back end is available, after it has failed.
    void probe(const QString& name);
    bool isSettled() const { return prober_.isIdle(); }

signals:
    void changed();
    /// A GPU or library is there, but cannot be used. Sent once for each reason.
    void faulted(const QString& reason);

private:
    std::map<QString, BackendStatus> statuses_;
    QStringList chosen_;
    QStringList suggested_;
    QStringList toldFaults_;
    QStringList gpus_;
    int gpu_ = 0;
    Worker prober_;
};

} // namespace convscope
