#include "engine/run/measure.h"

#include <QElapsedTimer>
#include <cmath>
#include <map>

#include "engine/core/error.h"

namespace convscope {
namespace {

/// The stages run in order, so that each finds the caches as it would in the whole job.
std::map<int, double> timeEachStep(const std::vector<Stage>& stages, const std::vector<BoundStage>& bound,
                                   double seconds, Progress& progress) {
    std::vector<std::vector<double>> times(bound.size());
    Samples::take(seconds, progress, [&] {
        for (size_t at = 0; at < bound.size(); ++at)
            times[at].push_back(bound[at].output().device().time([&] { bound[at].run(progress); }));
        return 0.0;
    });
    std::map<int, double> bySteps;
    for (size_t at = 0; at < bound.size(); ++at)
        bySteps[stages[at].firstStep] += Samples::of(times[at]).median;
    return bySteps;
}

} // namespace

Samples Samples::of(std::vector<double> seconds) {
    if (seconds.empty()) return {};
    std::sort(seconds.begin(), seconds.end());
    const auto quantile = [&](double share) {
        const double place = share * static_cast<double>(seconds.size() - 1);
        const auto below = static_cast<size_t>(place);
        return std::lerp(seconds[below], seconds[std::min(below + 1, seconds.size() - 1)],
                         place - static_cast<double>(below));
    };
    return {quantile(0.5), quantile(0.25), quantile(0.75), static_cast<int>(seconds.size())};
}

Samples Samples::take(double seconds, const Progress& progress, const std::function<double()>& once) {
    constexpr size_t fewest = 5;
    constexpr size_t most = 1000;
    QElapsedTimer clock;
    clock.start();
    const auto elapsed = [&] { return static_cast<double>(clock.nsecsElapsed()) / 1e9; };
    std::vector<double> times;
    for (size_t runs = 0; times.size() < most && elapsed() < (times.size() < fewest ? 10 : 1) * seconds;
         ++runs) {
        const double time = once();
        stopIfCancelled(progress);
        if (elapsed() > seconds / 5 || runs > most) times.push_back(time);
    }
    return of(times);
}

Measurement measure(const Plan& plan, int target, const Backend& backend, Cache& cache, Progress& progress,
                    double seconds, bool eachStep, bool timesTransfers) {
    Device& device = *backend.device;
    const std::vector<Stage> stages = schedule(plan, target, backend);
    if (failureOf([&] { checkMemory(plan, target, stages, device, device.freeBytes(), true); }))
        cache.clear(device);
    checkMemory(plan, target, stages, device, device.freeBytes(), true);

    Measurement result{backend.name, device.name()};
    std::map<int, Tensor> onHost;
    std::map<int, Tensor> onDevice;
    std::vector<int> constants;
    std::vector<BoundStage> bound;
    for (const Stage& stage : stages) {
        std::vector<Tensor> inputs;
        std::vector<Tensor> hostInputs;
        for (const int input : stage.inputs) {
            if (!onHost.contains(input)) {
                constants.push_back(input);
                onHost[input] = constantOn(hostDevice(), plan.nodes[input], cache);
                onDevice[input] = onHost[input].on(device);
            }
            inputs.push_back(onDevice[input]);
            hostInputs.push_back(onHost[input]);
        }
        const auto runOnce = [&] {
            bound.back().run(progress);
            device.finish();
        };
        result.firstRunSeconds += wallTime([&] { bound.emplace_back(plan, stage, inputs); });
        // Pooled memory may still hold the right answer, from another back end.
        const Tensor& output = onDevice[stage.node] = bound.back().output();
        device.poison(output.data(), output.bytes());
        device.finish();
        result.firstRunSeconds += wallTime(runOnce);
        stopIfCancelled(progress);

        onHost[stage.node] = output.onHost();
        result.verdict.merge(verify(stage.problem, hostInputs, onHost[stage.node], bound.back().launch()));
        result.stages.push_back(bound.back().report());
        result.flops += flopCount(stage.problem);
    }
    if (!result.verdict.passed() || stages.empty()) return result;

    result.compute = Samples::take(seconds, progress, [&] {
        return device.time([&] {
            for (const BoundStage& stage : bound) stage.run(progress);
        });
    });
    if (eachStep) result.stepSeconds = timeEachStep(stages, bound, seconds, progress);
    if (&device == &hostDevice() || !timesTransfers) return result;
    result.upload = Samples::take(seconds / 4, progress, [&] {
        return wallTime([&] {
            for (const int node : constants)
                device.upload(onDevice[node].data(), onHost[node].data(), onHost[node].bytes());
            device.finish();
        });
    });
    result.download = Samples::take(seconds / 4, progress, [&] {
        return wallTime(
            [&] { device.download(onHost[target].data(), onDevice[target].data(), onHost[target].bytes()); });
    });
    return result;
}

} // namespace convscope
