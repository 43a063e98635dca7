#pragma once

#include "engine/backends/backend.h"
#include "engine/core/tensor.h"

namespace convscope {

/// One kernel's share of a plan: a node, or a product or sum with the activation after it.
struct Stage {
    int node;
    Problem problem;
    std::vector<int> inputs;
    const Kernel* kernel;
    /// Earlier than the node's, if steps were fused.
    int firstStep = 0;
    std::vector<int> fusedSteps;
};

/// The stages that yield the node `target`, in order, from the constants and the nodes that are `atHand`.
std::vector<Stage> schedule(const Plan& plan, int target, const Backend& backend,
                            const std::function<bool(int)>& atHand = {});

/// For each node, the last of the stages to read it, or their count if none does.
std::vector<size_t> lastReaders(const Plan& plan, const std::vector<Stage>& stages);

/// Throws an Error that names the step and its shape unless the stages fit in `freeBytes` of `device`'s
/// memory. A tensor is let go after its last use, unless `keepAll`.
void checkMemory(const Plan& plan, int target, const std::vector<Stage>& stages, const Device& device,
                 int64_t freeBytes, bool keepAll = false);

/// What ran, for the user.
struct StageReport {
    int step;
    /// The kernel's, which differs from the one asked for where that lacks the step.
    QString backend;
    QString method;
    int64_t workspaceBytes;
    Products products;
    bool spreadsError;
    /// The later steps that the kernel did too.
    std::vector<int> fusedSteps;

    /// "IMPLICIT_GEMM, 1.2 MB workspace", with the back end in front if it is not `asked`.
    QString text(const QString& asked) const;
};

/// "TF32" or "split" if any of the stages multiplied in less than full precision, and otherwise empty.
QString precisionLabel(const std::vector<StageReport>& stages);

inline QString labelled(const QString& name, const QString& precision) {
    return precision.isEmpty() ? name : name + ", " + precision;
}

/// A stage with its kernel prepared and its memory allocated, so that running it allocates nothing.
class BoundStage {
public:
    /// The inputs are on the device that is to run it.
    BoundStage(const Plan& plan, const Stage& stage, const std::vector<Tensor>& inputs);

    void run(Progress& progress) const { launch_.run(operands_, progress); }
    const Tensor& output() const { return output_; }
    const std::vector<Tensor>& inputs() const { return inputs_; }
    const Launch& launch() const { return launch_; }
    const StageReport& report() const { return report_; }

private:
    std::vector<Tensor> inputs_;
    Tensor output_;
    Memory workspace_;
    Operands operands_;
    Launch launch_;
    StageReport report_;
};

Operands operandsOf(const std::vector<Tensor>& inputs, void* output = nullptr);

/// Thrown, past every handler of Errors, when a run has been asked to stop.
struct Cancelled {};

inline void stopIfCancelled(const Progress& progress) {
    if (progress.cancelled) throw Cancelled{};
}

} // namespace convscope
