#include "engine/run/schedule.h"

#include <set>

#include "engine/core/error.h"

namespace convscope {
namespace {

Activation* activationOf(Problem& problem) {
    if (auto* conv = std::get_if<ConvProblem>(&problem)) return &conv->epilogue.activation;
    if (auto* matmul = std::get_if<MatmulProblem>(&problem)) return &matmul->epilogue.activation;
    if (auto* binary = std::get_if<BinaryProblem>(&problem)) return &binary->activation;
    return nullptr;
}

/// The stage that computes `first` and the function `node` together, if its back end can.
std::optional<Stage> fused(const Stage& first, int node, const Problem& next, const Backend& backend) {
    const auto* unary = std::get_if<UnaryProblem>(&next);
    if (!backend.fuses || unary == nullptr || unary->activation.function > lastFusable) return std::nullopt;
    Stage both = first;
    both.node = node;
    if (onlyMoves(next)) return both; // a new shape for the same values
    Activation* activation = activationOf(both.problem);
    // A borrowed kernel must not take over a step that the back end has a kernel for.
    const bool takesOver =
        first.kernel->backend != backend.name && backend.choose(next).backend == backend.name;
    if (activation == nullptr || activation->function != Function::Identity || takesOver) return std::nullopt;
    *activation = unary->activation;
    both.kernel = &backend.choose(both.problem);
    return both.kernel->backend == first.kernel->backend ? std::optional(both) : std::nullopt;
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
    std::vector<int> makers(plan.nodes.size(), -1);
    for (auto index = needed.rbegin(); index != needed.rend(); ++index) {
        const Node& node = plan.nodes[*index];
        const int before = makers[node.inputs[0]];
        const std::optional<Stage> both = before >= 0 && readers[node.inputs[0]] == 1
                                              ? fused(stages[before], *index, node.problem, backend)
                                              : std::nullopt;
        makers[*index] = both ? before : static_cast<int>(stages.size());
        if (both) {
            stages[before] = *both;
            stages[before].fusedSteps.push_back(node.step);
        } else {
            stages.push_back({*index, node.problem, node.inputs, &backend.choose(node.problem), node.step});
        }
    }
    return stages;
}

std::vector<size_t> lastReaders(const Plan& plan, const std::vector<Stage>& stages) {
    std::vector<size_t> last(plan.nodes.size(), stages.size());
    for (size_t at = 0; at < stages.size(); ++at) {
        for (const int input : stages[at].inputs) last[input] = at;
    }
    return last;
}

void checkMemory(const Plan& plan, int target, const std::vector<Stage>& stages, const Device& device,
                 int64_t freeBytes, bool keepAll) {
    std::set<int> live;
    double total = 0;
    const auto take = [&](int node) {
        if (live.insert(node).second) total += plan.bytesOf(node);
        if (total <= static_cast<double>(freeBytes)) return;
        const int largest = *std::ranges::max_element(live, {}, [&](int each) { return plan.bytesOf(each); });
        fail(QObject::tr("%1: its %2 tensor takes %3 and the job needs %4 at once, but only %5 of memory is "
                         "free on the %6. "
                         "Use a smaller input (resize=), fewer filters or a stride."),
             plan.titles[plan.nodes[largest].step], plan.nodes[largest].shape,
             bytesText(plan.bytesOf(largest)), bytesText(total), bytesText(freeBytes), device.name());
    };
    const std::vector<size_t> lastReader = lastReaders(plan, stages);
    for (size_t at = 0; at < stages.size(); ++at) {
        for (const int input : stages[at].inputs) take(input);
        take(stages[at].node);
        for (const int input : stages[at].inputs) {
            if (!keepAll && lastReader[input] == at && live.erase(input) > 0) total -= plan.bytesOf(input);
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
      report_{stage.firstStep,        stage.kernel->backend, QString::fromStdString(launch_.method),
              launch_.workspaceBytes, launch_.products,      launch_.spreadsError,
              stage.fusedSteps} {
    if (launch_.workspaceBytes > 0) workspace_ = output_.device().allocate(launch_.workspaceBytes);
    operands_.workspace = workspace_.get();
}

} // namespace convscope
