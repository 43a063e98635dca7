#include "engine/gpu/gpu.h"

#include <cstring>

#include "engine/core/error.h"
#include "engine/gpu/fatbins.h"
#include "kernels/threads.h"

#define CONVSCOPE_CUDA(function, ...) check(driver_.function(__VA_ARGS__), #function)

namespace convscope {
namespace {

constexpr int64_t stageBytes = 8 << 20;
/// Of shared memory, a kernel gets this much on any GPU, and more only if it asks.
constexpr int plainSharedBytes = 48 << 10;

CUdeviceptr devicePointer(const void* address) {
    return reinterpret_cast<CUdeviceptr>(address);
}

/// After these, the driver refuses all further work from this process.
bool isFatal(CUresult result) {
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == CUDA_ERROR_ECC_UNCORRECTABLE ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED) ||
           result == CUDA_ERROR_UNKNOWN;
}

/// One core cannot copy as fast as the bus does.
void copyOnAllCores(void* target, const void* source, int64_t bytes) {
    forPieces(bytes, 256 << 10, [=](int64_t first, int64_t end, int /*thread*/) {
        std::memcpy(static_cast<std::byte*>(target) + first, static_cast<const std::byte*>(source) + first,
                    end - first);
    });
}

} // namespace

QString Gpu::nameOf(int index) {
    const Driver& driver = Driver::get();
    CUdevice device = 0;
    char name[256] = {};
    driver.check(driver.cuDeviceGet(&device, index), "cuDeviceGet");
    driver.check(driver.cuDeviceGetName(name, sizeof name - 1, device), "cuDeviceGetName");
    return QString::fromUtf8(name);
}

Gpu::Gpu(int index) : name_(nameOf(index)) {
    CONVSCOPE_CUDA(cuDeviceGet, &device_, index);
    const int capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (capability < CONVSCOPE_OLDEST_GPU) {
        fail<GpuFault>(
            QObject::tr("The %1 has compute capability %2, but this copy of ConvScope needs %3. A copy "
                        "built with CUDA 12 "
                        "runs on cards from 6.1 on."),
            name_, capability / 10.0, CONVSCOPE_OLDEST_GPU / 10.0);
    }
    limits_ = {attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
               attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
               std::max(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN), plainSharedBytes)};
    cacheBytes_ = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    CONVSCOPE_CUDA(cuDevicePrimaryCtxRetain, &context_, device_);
    enter();
    began_ = newEvent(CU_EVENT_DEFAULT);
    ended_ = newEvent(CU_EVENT_DEFAULT);
    pool_.emplace([this](int64_t bytes) { return acquire(bytes); }, [this](void* block) { release(block); },
                  freeBytes() / 4);
}

void Gpu::check(CUresult result, const char* call) {
    if (isFatal(result)) lostTo_ = result;
    if (lostTo_ != CUDA_SUCCESS) {
        fail<GpuFault>(
            QObject::tr(
                "The GPU was lost (%1). Restart ConvScope to use it again; the CPU back ends still work."),
            driver_.describe(lostTo_));
    }
    driver_.check(result, call);
}

void Gpu::enter() {
    CONVSCOPE_CUDA(cuCtxSetCurrent, context_);
}

int Gpu::attribute(CUdevice_attribute which) {
    int value = 0;
    CONVSCOPE_CUDA(cuDeviceGetAttribute, &value, which, device_);
    return value;
}

CUevent Gpu::newEvent(unsigned flags) {
    CUevent event = nullptr;
    CONVSCOPE_CUDA(cuEventCreate, &event, flags);
    return event;
}

int64_t Gpu::freeBytes() {
    enter();
    size_t free = 0;
    size_t total = 0;
    CONVSCOPE_CUDA(cuMemGetInfo, &free, &total);
    return static_cast<int64_t>(free) + (pool_ ? pool_->idleBytes() : 0);
}

void* Gpu::acquire(int64_t bytes) {
    enter();
    CUdeviceptr block = 0;
    const CUresult result = driver_.cuMemAlloc(&block, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    check(result, "cuMemAlloc");
    return reinterpret_cast<void*>(block); // NOLINT(performance-no-int-to-ptr)
}

void Gpu::release(void* block) {
    // This runs in destructors, so a failure is kept for the next call to report.
    CUresult result = driver_.cuCtxSetCurrent(context_);
    if (result == CUDA_SUCCESS) result = driver_.cuMemFree(devicePointer(block));
    if (isFatal(result)) lostTo_ = result;
}

Memory Gpu::allocate(int64_t bytes) {
    Memory memory = pool_->take(bytes);
    if (!memory) {
        fail(QObject::tr("%1 of memory is needed, but the %2 has only %3 free."), bytesText(bytes), name_,
             bytesText(freeBytes()));
    }
    return memory;
}

Gpu::Stage& Gpu::stageFor(int64_t piece) {
    Stage& stage = stages_[piece % 2];
    if (stage.copied == nullptr) stage.copied = newEvent(CU_EVENT_DISABLE_TIMING);
    if (stage.memory == nullptr) CONVSCOPE_CUDA(cuMemHostAlloc, &stage.memory, stageBytes, 0);
    CONVSCOPE_CUDA(cuEventSynchronize, stage.copied);
    return stage;
}

// Large transfers go in pieces through two stages: the CPU fills or empties one while the bus moves the
// other.

void Gpu::upload(void* target, const void* hostSource, int64_t bytes) {
    enter();
    if (bytes < stageBytes / 4) return CONVSCOPE_CUDA(cuMemcpyHtoD, devicePointer(target), hostSource, bytes);
    const std::scoped_lock lock(stagesMutex_);
    for (int64_t at = 0; at < bytes; at += stageBytes) {
        const Stage& stage = stageFor(at / stageBytes);
        const int64_t size = std::min(stageBytes, bytes - at);
        copyOnAllCores(stage.memory, static_cast<const std::byte*>(hostSource) + at, size);
        CONVSCOPE_CUDA(cuMemcpyHtoDAsync, devicePointer(target) + at, stage.memory, size, nullptr);
        CONVSCOPE_CUDA(cuEventRecord, stage.copied, nullptr);
    }
}

void Gpu::download(void* hostTarget, const void* source, int64_t bytes) {
    enter();
    if (bytes < stageBytes / 4) return CONVSCOPE_CUDA(cuMemcpyDtoH, hostTarget, devicePointer(source), bytes);
    const std::scoped_lock lock(stagesMutex_);
    for (int64_t at = 0; at < bytes + stageBytes; at += stageBytes) {
        if (at < bytes) {
            const Stage& stage = stageFor(at / stageBytes);
            CONVSCOPE_CUDA(cuMemcpyDtoHAsync, stage.memory, devicePointer(source) + at,
                           std::min(stageBytes, bytes - at), nullptr);
            CONVSCOPE_CUDA(cuEventRecord, stage.copied, nullptr);
        }
        if (const int64_t earlier = at - stageBytes; earlier >= 0) {
            copyOnAllCores(static_cast<std::byte*>(hostTarget) + earlier,
                           stageFor(earlier / stageBytes).memory, std::min(stageBytes, bytes - earlier));
        }
    }
}

void Gpu::poison(void* target, int64_t bytes) {
    enter();
    CONVSCOPE_CUDA(cuMemsetD8Async, devicePointer(target), 0xFF, bytes, nullptr);
}

void Gpu::finish() {
    enter();
    CONVSCOPE_CUDA(cuStreamSynchronize, nullptr);
}

double Gpu::time(const std::function<void()>& start) {
    // Overwriting twice the cache empties it. Doing so several times keeps the GPU busy while the work is
    // being queued, which takes cuDNN tens of microseconds that would otherwise count as the GPU's.
    const Memory filler = allocate(2 * cacheBytes_);
    const std::scoped_lock lock(timingMutex_);
    for (int pass = 0; pass < 6; ++pass) poison(filler.get(), 2 * cacheBytes_);
    CONVSCOPE_CUDA(cuEventRecord, began_, nullptr);
    start();
    CONVSCOPE_CUDA(cuEventRecord, ended_, nullptr);
    CONVSCOPE_CUDA(cuEventSynchronize, ended_);
    float milliseconds = 0;
    CONVSCOPE_CUDA(eventElapsedTime, &milliseconds, began_, ended_);
    return milliseconds / 1e3;
}

void* Gpu::find(const std::string& module, const std::string& name) {
    enter();
    const std::scoped_lock lock(modulesMutex_);
    CUmodule& loaded = modules_[module];
    if (loaded == nullptr) {
        const QString file = QString::fromStdString(module);
        const QByteArray fatbin = readFatbin(file);
        if (fatbin.isEmpty()) fail(QObject::tr("The GPU code %1 is missing from this build."), file);
        CONVSCOPE_CUDA(cuModuleLoadData, &loaded, fatbin.constData());
    }
    CUfunction function = nullptr;
    CONVSCOPE_CUDA(cuModuleGetFunction, &function, loaded, name.c_str());
    if (limits_.blockSharedBytes > plainSharedBytes) {
        int declared = 0;
        CONVSCOPE_CUDA(cuFuncGetAttribute, &declared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
        CONVSCOPE_CUDA(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                       limits_.blockSharedBytes - declared);
    }
    return function;
}

void Gpu::start(void* kernel, int64_t blocks, int threads, int64_t sharedBytes, void** arguments) {
    enter();
    CONVSCOPE_CUDA(cuLaunchKernel, static_cast<CUfunction>(kernel), blocks, 1, 1, threads, 1, 1, sharedBytes,
                   nullptr, arguments, nullptr);
}

} // namespace convscope
