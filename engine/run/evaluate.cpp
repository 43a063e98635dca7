#include "engine/run/evaluate.h"

#include <map>

#include "engine/core/error.h"

namespace convscope {

Tensor constantOn(Device& device, const Node& node, Cache& cache) {
    Tensor tensor = cache.find(node.key, device);
    if (tensor.isNull()) {
        tensor = &device == &hostDevice() ? node.make() : constantOn(hostDevice(), node, cache).on(device);
        cache.keep(node.key, tensor);
    }
    return tensor;
}

void checkFitsHost(const Plan& plan, const Cache& cache, int timesOver) {
    const Backend cpu = openBackend("cpu", 0);
    const int64_t room = (hostDevice().freeBytes() + cache.bytesOn(hostDevice())) / timesOver;
    // A step that a later one reads needs no more than that one does.
    std::vector<bool> isRead(plan.nodes.size());
    for (const Node& node : plan.nodes) {
        for (const int input : node.inputs) isRead[input] = true;
    }
    for (const int result : plan.results) {
        if (!isRead[result]) checkMemory(plan, result, schedule(plan, result, cpu), hostDevice(), room);
    }
}

Evaluation evaluate(const Plan& plan, int target, const Backend& backend, Cache& cache, Progress& progress) {
    Device& device = plan.nodes[target].isConstant() ? hostDevice() : *backend.device;
    const auto keyOf = [&](int node) { return plan.nodes[node].key + backend.name.toUtf8(); };
    Evaluation evaluation;
    std::map<int, Tensor> values;
    const std::vector<Stage> stages = schedule(plan, target, backend, [&](int node) {
        const Tensor cached = cache.find(keyOf(node), device, &evaluation.precision);
        if (!cached.isNull()) values[node] = cached;
        return !cached.isNull();
    });
    if (values.contains(target)) return {.tensor = values[target], .precision = evaluation.precision};

    evaluation.ranInFull = values.empty();
    const int64_t cachedBytes = cache.bytesOn(device);
    const int64_t freeBytes = device.freeBytes();
    if (failureOf([&] { checkMemory(plan, target, stages, device, freeBytes); })) {
        checkMemory(plan, target, stages, device, freeBytes + cachedBytes);
        cache.clear(device);
    }
    if (stages.empty()) return {constantOn(device, plan.nodes[target], cache)};

    const std::vector<size_t> lastReader = lastReaders(plan, stages);
    for (auto stage = stages.begin(); stage != stages.end(); ++stage) {
        std::vector<Tensor> inputs;
        for (const int input : stage->inputs) {
            inputs.push_back(values.contains(input) ? values[input]
                                                    : constantOn(device, plan.nodes[input], cache));
        }
        stopIfCancelled(progress);
        evaluation.seconds += wallTime([&] {
            const BoundStage bound(plan, *stage, inputs);
            bound.run(progress);
            device.finish();
            values[stage->node] = bound.output();
            evaluation.stages.push_back(bound.report());
        });
        stopIfCancelled(progress);
        if (evaluation.precision.isEmpty()) evaluation.precision = precisionLabel(evaluation.stages);
        cache.keep(keyOf(stage->node), values[stage->node], evaluation.precision,
                   backend.name + toText(stage->node));
        for (size_t index = 0; index < inputs.size(); ++index) {
            const int input = stage->inputs[index];
            if (std::cmp_greater(lastReader[input], stage - stages.begin())) {
                values[input] = inputs[index];
            } else {
                values.erase(input);
            }
        }
    }
    evaluation.tensor = values[target];
    return evaluation;
}

} // namespace convscope
