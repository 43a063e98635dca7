#pragma once

#include <QByteArray>
#include <list>
#include <map>
#include <mutex>

#include "engine/core/tensor.h"

namespace convscope {

/// Tensors by content key, within a byte budget for each device. The least recently used go first.
class Cache {
public:
    /// `share` is the part of a device's free memory that may be kept, up to `mostBytes`.
    explicit Cache(double share = 0.25, int64_t mostBytes = int64_t{1} << 30)
        : share_(share), mostBytes_(mostBytes) {}

    /// Null if it is not there. `label` is set to the one that it was kept with, if it has one.
    Tensor find(const QByteArray& key, const Device& device, QString* label = nullptr);
    /// Of large tensors with the same `role`, only the last two are kept. A drag would otherwise fill the
    /// budget with results that nobody returns to, and fresh memory is slower than computing them.
    void keep(const QByteArray& key, const Tensor& tensor, const QString& label = {},
              const QString& role = {});
    void clear(const Device& device) { shrinkTo(device, 0); }
    int64_t bytesOn(const Device& device) const;

private:
    struct Entry {
        QByteArray key;
        Tensor tensor;
        QString label;
        QString role;
    };

    void shrinkTo(const Device& device, int64_t bytes);

    double share_;
    int64_t mostBytes_;
    mutable std::mutex mutex_;
    /// Most recently used first.
    std::list<Entry> entries_;
    std::map<const Device*, int64_t> budgets_;
};

} // namespace convscope
