#include "ui/model/backends.h"

#include <QSettings>

#include "engine/gpu/gpus.h"

namespace convscope {

Backends::Backends() : chosen_(QSettings().value("backends").toStringList()) {
    useGpu(QSettings().value("gpu", 0).toInt());
}

QStringList Backends::shown() const {
    const auto availableOf = [this](QStringList names) {
        names.removeIf([this](const QString& name) { return !isAvailable(name); });
        return names;
    };
    if (QStringList chosen = availableOf(chosen_); !chosen.isEmpty()) return chosen;
    return isAvailable("cuda") ? availableOf({"cpu", "cuda", "cudnn"}) : QStringList{"cpu-naive", "cpu"};
}

void Backends::show(const QStringList& names) {
    chosen_ = names;
    QSettings().setValue("backends", names);
    emit changed();
}

QString Backends::primary() const {
    return shown().contains("cuda") ? "cuda" : "cpu";
}

std::optional<BackendStatus> Backends::status(const QString& name) const {
    return statuses_.contains(name) ? std::optional(statuses_.at(name)) : std::nullopt;
}

bool Backends::isAvailable(const QString& name) const {
    return statuses_.contains(name) && statuses_.at(name).available();
}

void Backends::useGpu(int index) {
    gpu_ = index;
    QSettings().setValue("gpu", index);
    statuses_.clear();
    prober_.request(
        this, {}, Worker::Urgency::Now, [](Progress&) { return gpuNames(); },
        [this](const QStringList& names) {
            gpus_ = names;
            if (gpu_ > 0 && gpu_ >= names.size()) useGpu(0); // the remembered card has gone
        });
    for (const BackendInfo& info : backendInfos()) {
        if (!info.onGpu) {
            statuses_[info.name] = backendStatus(info.name, index);
            continue;
        }
        prober_.request(
            this, info.name, Worker::Urgency::Now,
            [name = info.name, index](Progress&) { return backendStatus(name, index); },
            [this, index](const BackendStatus& status) {
                if (index != gpu_) return;
                statuses_[status.name] = status;
                emit changed();
            });
    }
    emit changed();
}

} // namespace convscope
