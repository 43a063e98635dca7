#include "ui/model/backends.h"

#include <QSettings>

#include "engine/core/log.h"
#include "engine/gpu/gpus.h"

namespace convscope {

QStringList naiveLast(QStringList backends) {
    std::stable_partition(backends.begin(), backends.end(),
                          [](const QString& name) { return !name.endsWith("-naive"); });
    return backends;
}

Backends::Backends() {
    // An administrator's default can be one string with commas.
    chosen_ =
        QSettings().value("backends").toStringList().join(u',').remove(u' ').split(u',', Qt::SkipEmptyParts);
    useGpu(QSettings().value("gpu", 0).toInt());
}

QStringList Backends::shown() const {
    const auto availableOf = [this](QStringList names) {
        names.removeIf([this](const QString& name) { return !isAvailable(name); });
        return names;
    };
    for (const QStringList& names : {suggested_, chosen_}) {
        if (QStringList available = availableOf(names); !available.isEmpty()) return available;
    }
    return isAvailable("cuda") ? availableOf({"cpu", "cuda", "cudnn"}) : QStringList{"cpu-naive", "cpu"};
}

void Backends::show(const QStringList& names) {
    chosen_ = names;
    suggested_.clear();
    QSettings().setValue("backends", names);
    emit changed();
}

void Backends::suggest(const QStringList& names) {
    QStringList distinct = names;
    distinct.removeDuplicates();
    if (std::exchange(suggested_, distinct) != distinct) emit changed();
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
    if (QSettings().value("gpu", 0).toInt() != index) QSettings().setValue("gpu", index);
    statuses_.clear();
    prober_.request(
        this, {}, Worker::Urgency::Now, [](Progress&) { return gpuNames(); },
        [this](const QStringList& names) {
            gpus_ = names;
            if (gpu_ > 0 && gpu_ >= names.size()) useGpu(0); // the remembered card has gone
        });
    for (const BackendInfo& info : backendInfos()) {
        if (info.onGpu) {
            probe(info.name);
        } else {
            statuses_[info.name] = backendStatus(info.name, index);
        }
    }
    emit changed();
}

void Backends::probe(const QString& name) {
    prober_.request(
        this, name, Worker::Urgency::Now,
        [name, index = gpu_](Progress&) { return backendStatus(name, index); },
        [this, index = gpu_](const BackendStatus& status) {
            if (index != gpu_) return;
            const bool wasAvailable = isAvailable(status.name);
            if (wasAvailable && status.available()) return;
            statuses_[status.name] = status;
            writeLog(status.name + ": " + (status.available() ? status.device : status.reason));
            emit changed();
            if (!status.isFault || toldFaults_.contains(status.reason)) return;
            toldFaults_ << status.reason;
            // An old card or driver is news once, not at every start.
            if (!wasAvailable && QSettings().value("toldFault") == status.reason) return;
            QSettings().setValue("toldFault", status.reason);
            emit faulted(status.reason);
        });
}

} // namespace convscope
