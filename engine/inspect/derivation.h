#pragma once

#include <QRect>

#include "engine/run/evaluate.h"

namespace convscope {

/// What a result is made from: one sum, window or pair of values, and then any functions of one input.
struct Derivation {
    std::shared_ptr<const Plan> plan;
    int core = 0;
    /// Copies by which the core's own step puts its values in their places, last first.
    std::vector<int> copies;
    std::vector<int> functions;
    /// The core's inputs, on any device.
    std::vector<Tensor> operands;

    /// The last node up to `result` that is neither a function of one input nor one of `copies`.
    static int coreOf(const Plan& plan, int result);
    static Derivation of(const std::shared_ptr<const Plan>& plan, int result, const Backend& backend,
                         Cache& cache, Progress& progress);

    const Node& coreNode() const { return plan->nodes[core]; }
    int64_t coreIndex(int64_t resultIndex) const;
    /// Null unless the core is of that kind.
    template <class Kind>
    const Kind* as() const {
        return coreNode().isConstant() ? nullptr : std::get_if<Kind>(&coreNode().problem);
    }
};

/// Values of a tensor on any device. An index of -1 gives 0.
std::vector<double> gather(const Tensor& tensor, const std::vector<int64_t>& indices);

/// The index in a convolution's input that term `term` of an output reads, or -1 for a zero of the padding.
int64_t convInputIndex(const ConvProblem& conv, int64_t output, int64_t term);

/// The part of node `source`'s maps on which a pixel of node `result` depends, padding included. Empty if
/// none.
QRect receptiveField(const Plan& plan, int result, QPoint pixel, int source);

} // namespace convscope
