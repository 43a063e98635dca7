#include "engine/inspect/costs.h"

#include "engine/io/read_options.h"

namespace convscope {

std::vector<StepCost> stepCosts(const Experiment& experiment, const Plan& plan) {
    std::vector<StepCost> costs(plan.results.size());
    for (const Node& node : plan.nodes) {
        costs[node.step].flops += node.isConstant() ? 0 : flopCount(node.problem);
        for (const int input : node.inputs) {
            const Node& operand = plan.nodes[input];
            if (operand.isConstant() && operand.step == node.step && !operand.shape.empty() &&
                !std::holds_alternative<ResampleProblem>(node.problem)) {
                costs[node.step].parameters += elementCount(operand.shape);
            }
        }
    }
    for (size_t step = 0; step < costs.size(); ++step) {
        costs[step].bytes = plan.bytesOf(plan.results[step]);
        // A step may repeat its weights for the kernels, so files are counted as they are.
        int64_t inFiles = 0;
        for (const auto& [key, value] : experiment.steps[step].settings) {
            if (value.asset && key != "mean" && key != "var")
                inFiles += elementCount(shapeAsRead(*value.asset, {}));
        }
        if (inFiles > 0) costs[step].parameters = inFiles;
    }
    return costs;
}

} // namespace convscope
