#pragma once

#include <QString>
#include <functional>
#include <memory>

namespace convscope {

/// A block of one device's memory, released with its last owner.
using Memory = std::shared_ptr<std::byte>;

/// Holds memory and keeps time: the CPU, or one GPU. Any thread may call it.
class Device {
public:
    virtual ~Device() = default;

    virtual QString name() const = 0;
    /// Bytes that can still be allocated.
    virtual int64_t freeBytes() = 0;
    /// Uninitialised, and aligned for any vector.
    virtual Memory allocate(int64_t bytes) = 0;
    virtual void upload(void* target, const void* hostSource, int64_t bytes) = 0;
    virtual void download(void* hostTarget, const void* source, int64_t bytes) = 0;
    /// Sets every bit, which makes every value a NaN.
    virtual void poison(void* target, int64_t bytes) = 0;
    /// Waits for the work that has been started, and throws if any of it failed.
    virtual void finish() = 0;
    /// Seconds that the work started by `start` takes on the device. A GPU begins with cold caches.
    virtual double time(const std::function<void()>& start) = 0;
};

Device& hostDevice();

/// Seconds that `work` takes by the wall clock.
double wallTime(const std::function<void()>& work);

} // namespace convscope
