#include "engine/run/choose.h"

#include "engine/core/error.h"
#include "engine/gpu/gpus.h"
#include "engine/run/measure.h"
#include "kernels/cpu/kernels.h"

namespace convscope {
namespace {

/// Round figures for a classroom PC. They need only tell a clear case from a close one.
struct Estimate {
    double onCpu = 0;
    double onGpu = 0;
    double matmulFlops = 0;
    bool hasDeepConv = false;
    bool allowsTensorCores = false;
    /// Equal for jobs that take equal time.
    QString signature;

    Estimate(const Plan& plan, int target) : signature(nameOf(plan.type)) {
        const double coreFlops = plan.type == DType::F32 ? 1e11 : 5e10;
        const double gpuFlops = plan.type == DType::F32 ? 1e13 : 5e11;
        constexpr double memoryBandwidth = 4e10;
        constexpr double transferBandwidth = 1.5e10;
        constexpr double launchSeconds = 2e-5;
        onGpu = plan.bytesOf(target) / transferBandwidth;
        for (const Stage& stage : schedule(plan, target, openBackend("cpu", 0))) {
            double bytes = plan.bytesOf(stage.node);
            for (const int input : stage.inputs) {
                bytes += plan.bytesOf(input);
                if (plan.nodes[input].isConstant()) onGpu += plan.bytesOf(input) / transferBandwidth;
            }
            const double flops = flopCount(stage.problem);
            onCpu += std::max(flops / (coreFlops * cpu::threadCount()), bytes / memoryBandwidth);
            onGpu += flops / gpuFlops + launchSeconds;

            const auto* conv = std::get_if<ConvProblem>(&stage.problem);
            hasDeepConv |= conv != nullptr && conv->groupChannels() >= 16;
            matmulFlops += std::holds_alternative<MatmulProblem>(stage.problem) ? flops : 0;
            allowsTensorCores |= productsOf(stage.problem) != Products::Full;
            signature += fill(" %1 %2 %3 %4", stage.kernel->name, plan.nodes[stage.node].shape,
                              termCount(stage.problem), static_cast<int>(productsOf(stage.problem)));
        }
    }
};

/// A GPU back end that leaves its matmuls to cuBLAS, if that is installed.
Backend withCublas(const QString& name, int gpu) {
    Backend backend = openBackend(name, gpu);
    if (!backendStatus("cublas", gpu).available()) return backend;
    auto place = backend.kernels.begin();
    for (const Kernel& kernel : kernelTable()) {
        if (kernel.backend == "cublas" && kernel.name.endsWith("matmul"))
            place = backend.kernels.insert(place, &kernel) + 1;
    }
    return backend;
}

Backend cpuInstead(const QString& failure) {
    Backend cpu = openBackend("cpu", 0);
    cpu.remark = fill(QObject::tr("%1 The CPU took over."), failure);
    return cpu;
}

Backend fastestOf(const std::vector<Backend>& candidates, const QString& signature,
                  const std::function<Measurement(const Backend&)>& measureOn) {
    static std::mutex mutex;
    static std::map<QString, size_t> winners;
    const std::scoped_lock lock(mutex);
    if (candidates.size() > 1 && !winners.contains(signature)) {
        std::vector<double> seconds;
        for (const Backend& candidate : candidates) {
            double& total = seconds.emplace_back(INFINITY);
            failureOf([&] { // one that lacks the memory simply loses
                const Measurement measured = measureOn(candidate);
                // cuDNN's FFT and Winograd would carry a NaN in a later input far beyond its window.
                const bool isSafe = std::ranges::none_of(measured.stages, [](const StageReport& stage) {
                    return stage.backend == "cudnn" && stage.spreadsError;
                });
                if (measured.verdict.passed() && isSafe) total = measured.totalSeconds();
            });
        }
        winners[signature] = std::ranges::min_element(seconds) - seconds.begin();
    }
    return candidates[candidates.size() > 1 ? std::min(winners[signature], candidates.size() - 1) : 0];
}

} // namespace

Backend chooseBackend(const QString& name, int gpu, const Plan& plan, int target, Cache& cache,
                      Progress& progress) {
    if (name != "auto" && name != "cuda") return openBackend(name, gpu);
    const Estimate estimate(plan, target);
    // Our own kernels have no tensor-core products.
    if (name == "cuda")
        return estimate.allowsTensorCores && estimate.matmulFlops > 0 ? withCublas(name, gpu)
                                                                      : openBackend(name, gpu);

    constexpr double gpuStartSeconds = 0.3;
    constexpr double doubt = 6;
    const bool started = isGpuOpen(gpu);
    const bool cpuWins =
        started ? estimate.onCpu * doubt < estimate.onGpu : estimate.onCpu < estimate.onGpu + gpuStartSeconds;
    if (cpuWins) return openBackend("cpu", gpu);
    if (const BackendStatus status = backendStatus("cuda", gpu); !status.available())
        return status.isFault ? cpuInstead(status.reason) : openBackend("cpu", gpu);
    if (!started) return estimate.allowsTensorCores ? withCublas("cuda", gpu) : openBackend("cuda", gpu);

    std::vector<Backend> candidates{openBackend("cuda", gpu)};
    if (estimate.onCpu < estimate.onGpu * doubt) candidates.push_back(openBackend("cpu", gpu));
    if (estimate.matmulFlops > 0) candidates.push_back(withCublas("cuda", gpu));
    if (estimate.hasDeepConv && backendStatus("cudnn", gpu).available())
        candidates.push_back(withCublas("cudnn", gpu));
    return fastestOf(candidates, toText(gpu) + estimate.signature, [&](const Backend& candidate) {
        return measure(plan, target, candidate, cache, progress, 0.04);
    });
}

Backend orOnCpu(const std::function<Backend()>& open, const std::function<void(const Backend&)>& work) {
    Backend backend;
    try {
        work(backend = open());
    } catch (const Error& error) {
        if (backend.device == &hostDevice()) throw;
        work(backend = cpuInstead(error.message()));
    }
    return backend;
}

Evaluation evaluateStep(const Plan& plan, int step, const QString& backend, int gpu, Cache& cache,
                        Progress& progress) {
    const int target = plan.results[step];
    const auto open = [&] { return chooseBackend(backend, gpu, plan, target, cache, progress); };
    Evaluation evaluation;
    const auto work = [&](const Backend& chosen) {
        evaluation = evaluate(plan, target, chosen, cache, progress);
    };
    backend == "auto" ? void(orOnCpu(open, work)) : work(open());
    return evaluation;
}

} // namespace convscope
