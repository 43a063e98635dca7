#include "engine/backends/backend.h"

#include "engine/core/error.h"
#include "engine/gpu/gpus.h"

namespace convscope {
namespace {

void addRows(Backend& backend, const QString& name) {
    for (const Kernel& kernel : kernelTable()) {
        if (kernel.backend == name) backend.kernels.push_back(&kernel);
    }
}

} // namespace

const Kernel& Backend::choose(const Problem& problem) const {
    for (const Kernel* kernel : kernels) {
        if (kernel->covers(problem) && kernel->suits(problem)) return *kernel;
    }
    fail(QObject::tr("%1 has no kernel for this step."), name);
}

const std::vector<BackendInfo>& backendInfos() {
    static const std::vector<BackendInfo> all{
        {"cpu-naive", QObject::tr("The textbook loops, on one thread"), false},
        {"cpu", QObject::tr("Our SIMD kernels, on all cores"), false},
        {"cuda-naive", QObject::tr("One GPU thread for each output"), true},
        {"cuda-tiled", QObject::tr("Shared-memory tiles, as GPU courses teach them"), true},
        {"cuda", QObject::tr("Our tuned, fused GPU kernels"), true},
        {"cudnn", QObject::tr("NVIDIA's cuDNN, with its fastest algorithm"), true},
        {"cublas", QObject::tr("NVIDIA's cuBLAS, with convolution as im2col and matmul"), true},
        {"auto", QObject::tr("The fastest that is available, transfers counted"), false},
    };
    return all;
}

const BackendInfo& backendInfo(const QString& name) {
    QStringList names;
    for (const BackendInfo& info : backendInfos()) {
        if (info.name == name) return info;
        names << info.name;
    }
    fail(QObject::tr("There is no back end “%1”. The back ends are %2."), name, names.join(", "));
}

BackendStatus backendStatus(const QString& name, int gpu) {
    BackendStatus status{name};
    if (!backendInfo(name).onGpu) {
        status.device = name == "auto" ? QObject::tr("chosen for each job") : hostDevice().name();
        return status;
    }
    status.reason = failureOf([&] {
                        try {
                            status.device = openGpu(gpu).name();
                            loadVendorLibrary(name, gpu);
                        } catch (const GpuFault&) {
                            status.isFault = true;
                            throw;
                        }
                    }).value_or(QString());
    return status;
}

Backend openBackend(const QString& name, int gpu) {
    const bool onGpu = backendInfo(name).onGpu;
    if (const QString reason = onGpu ? backendStatus(name, gpu).reason : QString(); !reason.isEmpty()) {
        fail(QObject::tr("The back end %1 is unavailable. %2"), name, reason);
    }
    Backend backend{name, onGpu ? &openGpu(gpu) : &hostDevice(), {}, !name.endsWith("-naive")};
    addRows(backend, name);
    addRows(backend, onGpu ? "cuda" : "cpu");
    return backend;
}

} // namespace convscope
