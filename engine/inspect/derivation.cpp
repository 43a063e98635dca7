#include "engine/inspect/derivation.h"

#include <numeric>

#include "engine/inspect/summary.h"

namespace convscope {
namespace {

QRect windowsOf(const Axis& y, const Axis& x, const QRect& outputs) {
    return {QPoint(x.position(outputs.left(), 0), y.position(outputs.top(), 0)),
            QPoint(x.position(outputs.right(), x.taps - 1), y.position(outputs.bottom(), y.taps - 1))};
}

/// What the `outputs` of a node read of its input number `which`.
QRect fieldIn(const Plan& plan, const Node& node, size_t which, const QRect& outputs) {
    const MapShape from(plan.nodes[node.inputs[which]].shape);
    const MapShape to(node.shape);
    if (const auto* conv = std::get_if<ConvProblem>(&node.problem))
        return which == 0 ? windowsOf(conv->y, conv->x, outputs) : QRect();
    if (const auto* pool = std::get_if<PoolProblem>(&node.problem))
        return windowsOf(pool->y, pool->x, outputs);

    // Anything else keeps its place along an axis that keeps its size, and otherwise reads all of it.
    const bool multiplies = std::holds_alternative<MatmulProblem>(node.problem);
    const auto* reduce = std::get_if<ReduceProblem>(&node.problem);
    const bool foldsMap = reduce != nullptr && reduce->inner < from.area() &&
                          node.shape.size() < plan.nodes[node.inputs[0]].shape.size();
    QRect field = from.bounds();
    if (from.width == to.width && !foldsMap && !(multiplies && which == 0)) {
        field.setLeft(outputs.left());
        field.setRight(outputs.right());
    }
    if (from.height == to.height && !foldsMap && !(multiplies && which == 1)) {
        field.setTop(outputs.top());
        field.setBottom(outputs.bottom());
    }
    return field;
}

} // namespace

int Derivation::coreOf(const Plan& plan, int result) {
    while (!plan.nodes[result].isConstant() &&
           std::holds_alternative<UnaryProblem>(plan.nodes[result].problem)) {
        result = plan.nodes[result].inputs[0];
    }
    return result;
}

Derivation Derivation::of(const std::shared_ptr<const Plan>& plan, int result, const Backend& backend,
                          Cache& cache, Progress& progress) {
    Derivation derivation{plan, coreOf(*plan, result)};
    for (int node = result; node != derivation.core; node = plan->nodes[node].inputs[0]) {
        derivation.functions.insert(derivation.functions.begin(), node);
    }
    const Node& core = derivation.coreNode();
    for (const int input : core.isConstant() ? std::vector{derivation.core} : core.inputs) {
        derivation.operands.push_back(evaluate(*plan, input, backend, cache, progress).tensor);
    }
    return derivation;
}

std::vector<double> gather(const Tensor& tensor, const std::vector<int64_t>& indices) {
    // A transfer costs as much as a few thousand values do, so indices that lie close together share one.
    constexpr int64_t widestGap = 4096;
    std::vector<size_t> order(indices.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](size_t at) { return indices[at] < 0; });
    std::sort(order.begin(), order.end(), [&](size_t a, size_t b) { return indices[a] < indices[b]; });

    std::vector<double> values(indices.size());
    for (auto first = order.begin(); first != order.end();) {
        auto end = std::adjacent_find(
            first, order.end(), [&](size_t a, size_t b) { return indices[b] - indices[a] > widestGap; });
        if (end != order.end()) ++end;
        const int64_t start = indices[*first];
        const Tensor piece = tensor.slice(start, {indices[end[-1]] - start + 1}).onHost();
        for (; first != end; ++first) values[*first] = piece.at(indices[*first] - start);
    }
    return values;
}

int64_t convInputIndex(const ConvProblem& conv, int64_t output, int64_t term) {
    const int64_t position = output % conv.outputArea();
    const int64_t filter = output / conv.outputArea() % conv.filters;
    const int64_t channel = output / conv.outputArea() / conv.filters * conv.channels +
                            filter / conv.groupFilters() * conv.groupChannels() +
                            term / conv.x.taps / conv.y.taps;
    const int row = borderIndex(conv.y.position(position / conv.x.output, term / conv.x.taps % conv.y.taps),
                                conv.y.input, conv.border);
    const int column =
        borderIndex(conv.x.position(position % conv.x.output, term % conv.x.taps), conv.x.input, conv.border);
    return row < 0 || column < 0 ? -1 : (channel * conv.y.input + row) * conv.x.input + column;
}

QRect receptiveField(const Plan& plan, int result, QPoint pixel, int source) {
    std::vector<QRect> fields(plan.nodes.size());
    fields[result] = QRect(pixel, QSize(1, 1));
    for (int index = result; index > source; --index) {
        const Node& node = plan.nodes[index];
        const QRect outputs = fields[index] & MapShape(node.shape).bounds();
        for (size_t which = 0; which < node.inputs.size() && !outputs.isEmpty(); ++which) {
            fields[node.inputs[which]] |= fieldIn(plan, node, which, outputs);
        }
    }
    return fields[source];
}

} // namespace convscope
