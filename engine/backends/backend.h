#pragma once

#include <QStringList>

#include "engine/backends/kernel.h"

namespace convscope {

/// A named choice of kernels on one device.
struct Backend {
    QString name;
    Device* device = nullptr;
    /// Its own rows first, then the device's tuned ones for whatever it lacks.
    std::vector<const Kernel*> kernels;
    /// Whether an activation may run inside the product before it.
    bool fuses = false;
    /// For the user, if it stands in for a GPU that failed.
    QString remark;

    const Kernel& choose(const Problem& problem) const;
};

struct BackendInfo {
    QString name;
    QString summary;
    bool onGpu;
};

/// Every back end, `auto` last. Starts no GPU.
const std::vector<BackendInfo>& backendInfos();
/// Throws if there is no such back end.
const BackendInfo& backendInfo(const QString& name);

struct BackendStatus {
    QString name;
    QString device;
    /// Why it is unavailable, and what to install. Empty if it is available.
    QString reason;
    /// Whether it is installed, and yet unavailable.
    bool isFault = false;

    bool available() const { return reason.isEmpty(); }
};

/// Starts the GPU and loads a library if need be, which can take a second.
BackendStatus backendStatus(const QString& name, int gpu);

/// Throws the reason if it is unavailable. For `auto`, which depends on the job, see `chooseBackend`.
Backend openBackend(const QString& name, int gpu);

} // namespace convscope
