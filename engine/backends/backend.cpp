#include "engine/backends/backend.h"

#include "engine/core/error.h"
#include "engine/gpu/gpus.h"
#include "kernels/cpu/kernels.h"

namespace convscope {
namespace {

void addRows(Backend& backend, const QString& name, const QString& onlyKernel = {}) {
    for (const Kernel& kernel : kernelTable()) {
        if (kernel.backend == name && (onlyKernel.isEmpty() || kernel.name == onlyKernel))
            backend.kernels.push_back(&kernel);
    }
}

/// Round figures for a classroom PC. They need only tell a job for the CPU from a job for the GPU.
struct Estimate {
    double onCpu = 0;
    double onGpu = 0;
    double matmulFlops = 0;

    explicit Estimate(const Plan& plan) {
        constexpr double coreFlops = 6e10;
        constexpr double memoryBandwidth = 3e10;
        constexpr double transferBandwidth = 1e10;
        constexpr double launchSeconds = 2e-5;
        const double gpuFlops = plan.type == DType::F32 ? 5e12 : 2e11;
        for (const Node& node : plan.nodes) {
            const auto bytes = static_cast<double>(elementCount(node.shape) * sizeOf(plan.type));
            const double flops = node.isConstant() ? 0 : flopCount(node.problem);
            onCpu += std::max(flops / (coreFlops * cpu::threadCount()), bytes / memoryBandwidth);
            onGpu += flops / gpuFlops + launchSeconds;
            if (node.isConstant() || &node == &plan.nodes.back()) onGpu += bytes / transferBandwidth;
            if (std::holds_alternative<MatmulProblem>(node.problem)) matmulFlops += flops;
        }
    }
};

Backend openAuto(int gpu, const Plan& plan) {
    constexpr double gpuStartSeconds = 0.3;
    const Estimate estimate(plan);
    const bool gpuWins = estimate.onGpu + (isGpuOpen(gpu) ? 0 : gpuStartSeconds) < estimate.onCpu;
    if (!gpuWins || !backendStatus("cuda", gpu).available()) return openBackend("cpu", gpu);

    Backend backend{"cuda", &openGpu(gpu), {}, true};
    if (estimate.matmulFlops > 1e10 && backendStatus("cublas", gpu).available()) {
        backend.name = "cuda+cublas";
        addRows(backend, "cublas", "matmul");
    }
    addRows(backend, "cuda");
    return backend;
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
                        status.device = openGpu(gpu).name();
                        loadVendorLibrary(name, gpu);
                    }).value_or(QString());
    return status;
}

Backend openBackend(const QString& name, int gpu, const Plan& plan) {
    if (name == "auto") return openAuto(gpu, plan);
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
