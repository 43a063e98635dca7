#include "engine/inspect/derivation.h"

#include <numeric>

#include "engine/inspect/summary.h"

namespace convscope {
namespace {

QRect windowsOf(const Axis& y, const Axis& x, const QRect& outputs) {
    return {QPoint(x.position(outputs.left(), 0), y.position(outputs.top(), 0)),
            QPoint(x.position(outputs.right(), x.taps - 1), y.position(outputs.bottom(), y.taps - 1))};
}

/// The corners' sources bound the rest, in a slice, a transposition or a weave.
QRect copiedFrom(const CopyProblem& copy, const MapShape& from, const MapShape& to, const QRect& outputs) {
    QRect field;
    for (const int64_t map : {int64_t{0}, to.maps - 1}) {
        for (const QPoint corner :
             {outputs.topLeft(), outputs.topRight(), outputs.bottomLeft(), outputs.bottomRight()}) {
            const int64_t source = copy.sourceOf((map * to.height + corner.y()) * to.width + corner.x());
            field |= QRect(static_cast<int>(source % from.width),
                           static_cast<int>(source / from.width % from.height), 1, 1);
        }
    }
    return field;
}

/// The first and last position that places `first` to `last` read. They cross if there is none.
std::pair<int, int> resampledFrom(const Node& table, int first, int last) {
    const Tensor taps = table.make();
    std::pair reach(std::numeric_limits<int>::max() / 2, -1);
    for (int64_t tap = first * table.shape[1]; tap < (last + 1) * table.shape[1]; ++tap) {
        const auto position = static_cast<int>(taps.at(2 * tap));
        if (position >= 0) reach = {std::min(reach.first, position), std::max(reach.second, position)};
    }
    return reach;
}

/// What the `outputs` of a node read of its input number `which`.
QRect fieldIn(const Plan& plan, const Node& node, size_t which, const QRect& outputs) {
    const MapShape from(plan.nodes[node.inputs[which]].shape);
    const MapShape to(node.shape);
    if (const auto* conv = std::get_if<ConvProblem>(&node.problem))
        return which == 0 ? windowsOf(conv->y, conv->x, outputs) : QRect();
    if (const auto* pool = std::get_if<PoolProblem>(&node.problem))
        return windowsOf(pool->y, pool->x, outputs);

    if (const auto* copy = std::get_if<CopyProblem>(&node.problem))
        return copiedFrom(*copy, from, to, outputs);
    const auto* resample = std::get_if<ResampleProblem>(&node.problem);
    if (resample != nullptr && which == 0 && resample->inner < to.area()) {
        const bool across = resample->inner == 1 && resample->places == to.width;
        const auto [first, last] =
            resampledFrom(plan.nodes[node.inputs[1]], across ? outputs.left() : outputs.top(),
                          across ? outputs.right() : outputs.bottom());
        if (first > last) return {};
        return across ? QRect(QPoint(first, outputs.top()), QPoint(last, outputs.bottom()))
                      : QRect(QPoint(outputs.left(), first), QPoint(outputs.right(), last));
    }
    if (std::holds_alternative<UnaryProblem>(node.problem))
        return from.bounds() == to.bounds() ? outputs : from.bounds();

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

bool isFunction(const Node& node) {
    return !node.isConstant() && std::holds_alternative<UnaryProblem>(node.problem) &&
           !onlyMoves(node.problem);
}

bool placesOwnValues(const Plan& plan, const Node& node) {
    return !node.isConstant() && std::holds_alternative<CopyProblem>(node.problem) &&
           plan.nodes[node.inputs[0]].step == node.step;
}

} // namespace

int Derivation::coreOf(const Plan& plan, int result) {
    while (isFunction(plan.nodes[result])) result = plan.nodes[result].inputs[0];
    while (placesOwnValues(plan, plan.nodes[result])) result = plan.nodes[result].inputs[0];
    return result;
}

int64_t Derivation::coreIndex(int64_t resultIndex) const {
    for (const int node : copies)
        resultIndex = std::get<CopyProblem>(plan->nodes[node].problem).sourceOf(resultIndex);
    return resultIndex;
}

Derivation Derivation::of(const std::shared_ptr<const Plan>& plan, int result, const Backend& backend,
                          Cache& cache, Progress& progress) {
    Derivation derivation{plan, coreOf(*plan, result)};
    for (int node = result; node != derivation.core; node = plan->nodes[node].inputs[0]) {
        if (isFunction(plan->nodes[node])) {
            derivation.functions.insert(derivation.functions.begin(), node);
        } else {
            derivation.copies.push_back(node);
        }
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
