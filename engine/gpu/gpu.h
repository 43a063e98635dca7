#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "engine/backends/kernel.h"
#include "engine/core/block_pool.h"
#include "engine/gpu/driver.h"
#include "kernels/cuda/kernels.h"

namespace convscope {

/// One GPU. All work goes in order through the default stream of the primary context, which cuDNN and cuBLAS
/// share, so a pooled block can be handed out again while the work that last used it is still queued.
class Gpu final : public Device, public cuda::Queue {
public:
    explicit Gpu(int index);
    static Gpu& of(const Job& job) { return static_cast<Gpu&>(job.device); }
    static QString nameOf(int index);

    /// Makes this GPU the calling thread's. Throws if it has been lost.
    void enter();

    QString name() const override { return name_; }
    int64_t freeBytes() override;
    Memory allocate(int64_t bytes) override;
    void upload(void* target, const void* hostSource, int64_t bytes) override;
    void download(void* hostTarget, const void* source, int64_t bytes) override;
    void poison(void* target, int64_t bytes) override;
    void finish() override;
    double time(const std::function<void()>& start) override;

    cuda::Limits limits() const override { return limits_; }
    void* find(const std::string& module, const std::string& name) override;
    void start(void* kernel, int64_t blocks, int threads, int64_t sharedBytes, void** arguments) override;

private:
    /// Page-locked host memory, which the GPU copies several times faster than ordinary memory.
    struct Stage {
        void* memory = nullptr;
        CUevent copied = nullptr;
    };

    void check(CUresult result, const char* call);
    int attribute(CUdevice_attribute which);
    CUevent newEvent(unsigned flags);
    Stage& stageFor(int64_t piece);
    void* acquire(int64_t bytes);
    void release(void* block);

    const Driver& driver_ = Driver::get();
    CUdevice device_ = 0;
    CUcontext context_ = nullptr;
    QString name_;
    cuda::Limits limits_{};
    int64_t cacheBytes_ = 0;
    std::atomic<CUresult> lostTo_ = CUDA_SUCCESS;
    std::optional<BlockPool> pool_;

    std::mutex modulesMutex_;
    std::map<std::string, CUmodule> modules_;
    std::mutex timingMutex_;
    CUevent began_ = nullptr;
    CUevent ended_ = nullptr;
    std::mutex stagesMutex_;
    Stage stages_[2];
};

/// The rows of `cuda-tiled`, for each size of tile.
std::vector<Kernel> tiledKernels();

} // namespace convscope
