#pragma once

#include <QByteArray>
#include <functional>
#include <variant>
#include <vector>

#include "engine/ops/experiment.h"
#include "kernels/problem.h"

namespace convscope {

using Problem = std::variant<ConvProblem, MatmulProblem, UnaryProblem, BinaryProblem, PoolProblem,
                             ReduceProblem, CopyProblem, JoinProblem, ResampleProblem>;

/// One tensor of a plan: made on the host, or computed by a kernel from earlier nodes.
struct Node {
    /// Nodes with equal keys have equal values, in any plan.
    QByteArray key;
    Shape shape;
    int step = 0;
    /// Set for a constant.
    std::function<Tensor()> make;
    Problem problem;
    std::vector<int> inputs;

    bool isConstant() const { return static_cast<bool>(make); }
};

/// An experiment with every setting parsed and every shape checked. Making one allocates no tensor.
struct Plan {
    DType type = DType::F32;
    std::vector<Node> nodes;
    /// For each step: the node that it yields, the node that it reads (or -1), what messages call it, and its
    /// operation.
    std::vector<int> results;
    std::vector<int> sources;
    std::vector<QString> titles;
    std::vector<QString> operations;
    std::map<QString, int> stepsByName;

    const Node& resultOf(int step) const { return nodes[results[step]]; }
    double bytesOf(int node) const {
        return static_cast<double>(elementCount(nodes[node].shape) * sizeOf(type));
    }
};

/// Throws an Error that names the step, the cause and the shapes.
Plan makePlan(const Experiment& experiment);
/// Adds the first step of `experiment` that `plan` lacks. What it throws does not name the step, and leaves
/// `plan` unfit for more.
void planNextStep(Plan& plan, const Experiment& experiment);
void unplanLastStep(Plan& plan, const Experiment& experiment);

/// Whether each output is some input as it stands.
bool onlyMoves(const Problem& problem);
/// Multiplications and additions that the textbook method needs.
double flopCount(const Problem& problem);
/// What it allows.
Products productsOf(const Problem& problem);
/// How many values are summed for one output.
int64_t termCount(const Problem& problem);

} // namespace convscope
