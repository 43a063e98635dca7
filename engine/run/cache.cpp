#include "engine/run/cache.h"

#include <algorithm>

namespace convscope {

Tensor Cache::find(const QByteArray& key, const Device& device, QString* label) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
        return entry.key == key && &entry.tensor.device() == &device;
    });
    if (found == entries_.end()) return {};
    entries_.splice(entries_.begin(), entries_, found);
    if (label != nullptr && !found->label.isEmpty()) *label = found->label;
    return found->tensor;
}

void Cache::keep(const QByteArray& key, const Tensor& tensor, const QString& label, const QString& role) {
    Device& device = tensor.device();
    int64_t budget = 0;
    {
        const std::scoped_lock lock(mutex_);
        if (!budgets_.contains(&device)) {
            budgets_[&device] =
                std::min(static_cast<int64_t>(share_ * static_cast<double>(device.freeBytes())), mostBytes_);
        }
        budget = budgets_[&device];
        if (tensor.bytes() > budget) return;
        entries_.push_front({key, tensor, label, tensor.bytes() >= 16 << 20 ? role : QString()});
        int alike = 0;
        entries_.remove_if(
            [&](const Entry& entry) { return !role.isEmpty() && entry.role == role && ++alike > 2; });
    }
    shrinkTo(device, budget);
}

int64_t Cache::bytesOn(const Device& device) const {
    const std::scoped_lock lock(mutex_);
    int64_t bytes = 0;
    for (const Entry& entry : entries_) bytes += &entry.tensor.device() == &device ? entry.tensor.bytes() : 0;
    return bytes;
}

void Cache::shrinkTo(const Device& device, int64_t bytes) {
    constexpr int64_t entryCost = 1 << 18; // so that tiny tensors cannot make the list long
    std::list<Entry> dropped;              // freed after the lock is, since that can be slow
    const std::scoped_lock lock(mutex_);
    int64_t total = 0;
    for (auto entry = entries_.begin(); entry != entries_.end();) {
        const auto current = entry++;
        if (&current->tensor.device() != &device) continue;
        total += std::max(current->tensor.bytes(), entryCost);
        if (total > bytes) dropped.splice(dropped.end(), entries_, current);
    }
}

} // namespace convscope
