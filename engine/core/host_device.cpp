#include <QElapsedTimer>
#include <cstring>
#include <new>

#include "engine/core/block_pool.h"
#include "engine/core/device.h"
#include "engine/core/error.h"
#include "engine/core/platform.h"

namespace convscope {
namespace {

constexpr std::align_val_t cacheLine{64};

/// Some is left for everything that is not a tensor, and for the rest of the PC.
int64_t spareMemory() {
    constexpr int64_t reserve = 192 << 20;
    const int64_t available = platform::availableMemory();
    return available - std::min(reserve, available / 2);
}

void* acquire(int64_t bytes) {
    // The system promises more than it has and kills the process later, so ask first.
    if (bytes > int64_t{32} << 20 && bytes > spareMemory()) return nullptr;
    void* block = operator new(bytes, cacheLine, std::nothrow);
    if (block != nullptr) platform::preferLargePages(block, bytes);
    return block;
}

class HostDevice final : public Device {
public:
    QString name() const override { return platform::processorName(); }
    int64_t freeBytes() override { return spareMemory() + pool_.idleBytes(); }

    Memory allocate(int64_t bytes) override {
        Memory memory = pool_.take(bytes);
        if (!memory) {
            fail(QObject::tr("%1 of memory is needed, but only %2 is free."), bytesText(bytes),
                 bytesText(freeBytes()));
        }
        return memory;
    }

    void upload(void* target, const void* hostSource, int64_t bytes) override {
        std::memcpy(target, hostSource, bytes);
    }
    void download(void* hostTarget, const void* source, int64_t bytes) override {
        std::memcpy(hostTarget, source, bytes);
    }
    void poison(void* target, int64_t bytes) override { std::memset(target, 0xFF, bytes); }
    void finish() override {}
    double time(const std::function<void()>& start) override { return wallTime(start); }

private:
    BlockPool pool_{acquire, [](void* block) { operator delete(block, cacheLine); },
                    std::min(platform::availableMemory() / 8, int64_t{1} << 30)};
};

} // namespace

Device& hostDevice() {
    static auto* const device = new HostDevice; // never destroyed: static tensors may outlive it otherwise
    return *device;
}

double wallTime(const std::function<void()>& work) {
    QElapsedTimer clock; // MinGW's steady_clock moves only with the system's tick, of up to 16 ms
    clock.start();
    work();
    return 1e-9 * static_cast<double>(clock.nsecsElapsed());
}

} // namespace convscope
