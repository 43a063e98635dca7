#include "engine/run/schedule.h"

#include <map>

#include "engine/core/error.h"

namespace convscope {
namespace {

Epilogue* epilogueOf(Problem& problem) {
    if (auto* conv = std::get_if<ConvProblem>(&problem)) return &conv->epilogue;
    if (auto* matmul = std::get_if<MatmulProblem>(&problem)) return &matmul->epilogue;
    return nullptr;
}

/// The stage that computes `product` and the activation `node` together, if its back end can.
std::optional<Stage> fused(const Stage& product, int node, const Problem& next, const Backend& backend) {
    const auto* unary = std::get_if<UnaryProblem>(&next);
    Stage both = product;
    Epilogue* epilogue = epilogueOf(both.problem);
    if (!backend.fuses || unary == nullptr || unary->activation.function > lastFusable ||
        epilogue == nullptr || epilogue->activation.function != Function::Identity) {
        return std::nullopt;
    }
    epilogue->activation = unary->activation;
    both.node = node;
    both.kernel = &backend.choose(both.problem);
    return both.kernel->backend == product.kernel->backend ? std::optional(both) : std::nullopt;
}

} // namespace

std::vector<Stage> schedule(const Plan& plan, int target, const Backend& backend,
                            const std::function<bool(int)>& atHand) {
    std::vector<int> readers(plan.nodes.size(), 0);
    std::vector<int> needed;
    readers[target] = 1;
    for (int node = target; node >= 0; --node) {
        if (readers[node] == 0 || plan.nodes[node].isConstant() || (atHand && atHand(node))) continue;
        needed.push_back(node);
        for (const int input : plan.nodes[node].inputs) ++readers[input];
    }

    std::vector<Stage> stages;
    for (auto index = needed.rbegin(); index != needed.rend(); ++index) {
        const Node& node = plan.nodes[*index];
        const int input = node.inputs[0];
        const auto before = std::find_if(stages.begin(), stages.end(),
                                         [&](const Stage& stage) { return stage.node == input; });
        const std::optional<Stage> both = before != stages.end() && readers[input] == 1
                                              ? fused(*before, *index, node.problem, backend)
                                              : std::nullopt;
        if (both) {
            *before = *both;
        } else {
            stages.push_back({*index, node.problem, node.inputs, &backend.choose(node.problem)});
        }
    }
    return stages;
}

bool isReadBy(int node, std::span<const Stage> stages) {
    return std::any_of(stages.begin(), stages.end(), [node](const Stage& stage) {
        return std::find(stage.inputs.begin(), stage.inputs.end(), node) != stage.inputs.end();
    });
}

void checkMemory(const Plan& plan, int target, const std::vector<Stage>& stages, const Device& device,
                 int64_t freeBytes, bool keepAll) {
    std::map<int, double> live;
    const auto take = [&](int node) {
        live[node] = plan.bytesOf(node);
        double total = 0;
        for (const auto& entry : live) total += entry.second;
        if (total <= static_cast<double>(freeBytes)) return;
        const int largest = std::max_element(live.begin(), live.end(), [](auto a, auto b) {
                                return a.second < b.second;
                            })->first;
        fail(QObject::tr("%1: its %2 tensor takes %3 and the job needs %4 at once, but only %5 of memory is "
                         "free on the %6. "
                         "Use a smaller input (resize=), fewer filters or a stride."),
             plan.titles[plan.nodes[largest].step], plan.nodes[largest].shape, bytesText(live[largest]),
             bytesText(total), bytesText(freeBytes), device.name());
    };
    for (auto stage = stages.begin(); stage != stages.end(); ++stage) {
        for (const int input : stage->inputs) take(input);
        take(stage->node);
        for (const int input : stage->inputs) {
            if (!keepAll && !isReadBy(input, {stage + 1, stages.end()})) live.erase(input);
        }
    }
    take(target);
}

QString StageReport::text(const QString& asked) const {
    QString result = backend == asked ? method : fill(QObject::tr("on %1: %2"), backend, method);
    // A CPU kernel's scratch is no news; a GPU library's workspace is part of its choice of algorithm.
    if (backendInfo(backend).onGpu &&
        (workspaceBytes > 0 || (backend == "cudnn" && !method.startsWith("cudnn")))) {
        result += fill(QObject::tr(", workspace %1"), bytesText(workspaceBytes));
    }
    return result;
}

QString precisionLabel(const std::vector<StageReport>& stages) {
    for (const StageReport& stage : stages) {
        if (stage.products != Products::Full) return stage.products == Products::Tf32 ? "TF32" : "split";
    }
    return {};
}

Operands operandsOf(const std::vector<Tensor>& inputs, void* output) {
    Operands operands{.output = output};
    for (size_t index = 0; index < inputs.size(); ++index) operands.inputs[index] = inputs[index].data();
    return operands;
}

BoundStage::BoundStage(const Plan& plan, const Stage& stage, const std::vector<Tensor>& inputs)
    : inputs_(inputs),
      output_(plan.nodes[stage.node].shape, plan.type, inputs[0].device()),
      operands_(operandsOf(inputs, output_.data())),
      launch_(stage.kernel->prepare(stage.problem, {plan.type, output_.device(), operands_})),
      report_{plan.nodes[stage.node].step, stage.kernel->backend, QString::fromStdString(launch_.method),
              launch_.workspaceBytes,      launch_.products,      launch_.spreadsError} {
    if (launch_.workspaceBytes > 0) workspace_ = output_.device().allocate(launch_.workspaceBytes);
    operands_.workspace = workspace_.get();
}

} // namespace convscope
