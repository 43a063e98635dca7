#include "engine/diagnosis/attempt.h"

#include <bit>
#include <cmath>

#include "engine/core/error.h"
#include "engine/ops/operation.h"

namespace convscope {
namespace {

/// Runs the plan with the factors of each product shortened first.
Tensor evaluateInTf32(const Plan& plan, bool rounds, Progress& progress) {
    const std::vector<Stage> stages = schedule(plan, plan.results.back(), openBackend("cpu", 0));
    std::map<int, Tensor> values;
    for (const Stage& stage : stages) {
        const bool multiplies = std::holds_alternative<ConvProblem>(stage.problem) ||
                                std::holds_alternative<MatmulProblem>(stage.problem);
        std::vector<Tensor> inputs;
        for (const int input : stage.inputs) {
            const Tensor exact = values.contains(input) ? values[input] : plan.nodes[input].make();
            const bool isFactor = multiplies && inputs.size() < 2;
            inputs.push_back(
                isFactor ? mapped(exact, [rounds](double value) { return shortened(value, 10, rounds); })
                         : exact);
        }
        Stage plain = stage; // shortened weights are no longer a column times a row
        if (auto* conv = std::get_if<ConvProblem>(&plain.problem);
            conv != nullptr && std::exchange(conv->separable, false))
            plain.kernel = &openBackend("cpu", 0).choose(plain.problem);
        const BoundStage bound(plan, plain, inputs);
        bound.run(progress);
        stopIfCancelled(progress);
        values[stage.node] = bound.output();
    }
    return stages.empty() ? plan.nodes[plan.results.back()].make() : values[plan.results.back()];
}

} // namespace

Tensor Attempt::result(Cache& cache, Progress& progress) const {
    const Plan plan = makePlan(experiment);
    Tensor values = roundsToTf32
                        ? evaluateInTf32(plan, *roundsToTf32, progress)
                        : evaluate(plan, plan.results.back(), openBackend("cpu", 0), cache, progress).tensor;
    for (const auto& change : afterwards) values = change(values);
    return values;
}

Tensor mapped(const Tensor& tensor, const std::function<double(double)>& function) {
    return generated(tensor.shape(), [&](int64_t at) { return function(tensor.at(at)); }).make(tensor.type());
}

double shortened(double value, int bits, bool rounds) {
    if (!std::isfinite(value)) return value;
    const uint32_t unit = 1U << (23 - bits);
    return std::bit_cast<float>(
        (std::bit_cast<uint32_t>(static_cast<float>(value)) + (rounds ? unit / 2 : 0)) & ~(unit - 1));
}

} // namespace convscope
