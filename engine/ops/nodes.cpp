#include "engine/ops/nodes.h"

#include "engine/core/error.h"
#include "engine/ops/shapes.h"

namespace convscope {

int addFunction(StepContext& context, const Activation& activation, int node) {
    const Shape shape = context.shapeOf(node);
    return context.add(UnaryProblem{elementCount(shape), activation}, shape, {node});
}

int addPair(StepContext& context, Operator op, int left, int right) {
    const std::optional<BroadcastResult> both = broadcast(context.shapeOf(left), context.shapeOf(right));
    if (!both) {
        fail(QObject::tr("%1 and %2 do not broadcast: counted from the end, sizes must be equal or 1."),
             context.shapeOf(left), context.shapeOf(right));
    }
    return context.add(BinaryProblem{op, both->plan}, both->shape, {left, right});
}

int addReduction(StepContext& context, Reduction reduction, int node, const std::set<int>& axes,
                 bool keepAxes) {
    // Innermost first. Neighbouring axes go in one pass only if that leaves plenty of parallel work.
    constexpr int64_t plentyOfOutputs = 64;
    Shape shape = context.shapeOf(node);
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        const auto end = shape.begin() + *axis + 1;
        while (axes.contains(*axis - 1) &&
               elementCount({shape.begin(), shape.begin() + *axis - 1}) >= plentyOfOutputs) {
            ++axis;
        }
        const auto begin = shape.begin() + *axis;
        const ReduceProblem problem{reduction, elementCount({shape.begin(), begin}),
                                    elementCount({begin, end}), elementCount({end, shape.end()})};
        std::fill(begin, end, 1);
        if (!keepAxes) shape.erase(begin, end);
        node = context.add(problem, shape, {node});
    }
    return node;
}

Walk Walk::over(const Shape& shape) {
    Walk walk{shape};
    for (auto size = shape.begin(); size != shape.end(); ++size)
        walk.strides.push_back(elementCount({size + 1, shape.end()}));
    return walk;
}

Walk Walk::permuted(const std::vector<int>& order) const {
    Walk walk{.first = first};
    for (const int axis : order) {
        walk.sizes.push_back(sizes[axis]);
        walk.strides.push_back(strides[axis]);
    }
    return walk;
}

int addCopy(StepContext& context, int node, const Walk& walk, const Shape& shape) {
    CopyProblem copy{{.rank = 0}, walk.first};
    Broadcast& axes = copy.shape;
    for (size_t axis = 0; axis < walk.sizes.size(); ++axis) {
        if (walk.sizes[axis] == 1) continue;
        const bool continues =
            axes.rank > 0 && axes.rightStrides[axes.rank - 1] == walk.sizes[axis] * walk.strides[axis];
        if (!continues && axes.rank == Broadcast::maxRank)
            fail(QObject::tr("It rearranges too many axes: the limit is %1."), Broadcast::maxRank);
        if (!continues) axes.sizes[axes.rank++] = 1;
        axes.sizes[axes.rank - 1] = elementCount({axes.sizes[axes.rank - 1], walk.sizes[axis]});
        axes.rightStrides[axes.rank - 1] = walk.strides[axis];
    }
    axes.rank = std::max(axes.rank, 1);
    return context.add(copy, shape, {node});
}

int addResampling(StepContext& context, int node, int axis, const Resampling& resampling) {
    constexpr int64_t longest = 1 << 24; // the table holds positions in the data's type
    Shape shape = context.shapeOf(node);
    const auto at = shape.begin() + axis;
    if (resampling.places < 1) fail(QObject::tr("Nothing would be left of axis %1 of %2."), axis, shape);
    if (std::max(*at, resampling.places) > longest) {
        fail(QObject::tr("An axis of %1 is too long: the limit is %2."), std::max(*at, resampling.places),
             longest);
    }
    const ResampleProblem problem{elementCount({shape.begin(), at}),
                                  *at,
                                  elementCount({at + 1, shape.end()}),
                                  resampling.places,
                                  resampling.taps,
                                  resampling.outside};
    const Shape tableShape{resampling.places, resampling.taps, 2};
    const auto makeTable = [resampling, tableShape](DType type) {
        std::vector<double> table;
        for (int64_t place = 0; place < resampling.places; ++place) {
            std::vector<Resampling::Tap> taps = resampling.tapsOf(place);
            taps.resize(resampling.taps, {-1, 0});
            for (const auto& [position, weight] : taps)
                table.insert(table.end(), {static_cast<double>(position), weight});
        }
        return Tensor::of(tableShape, table, type);
    };
    const int table =
        context.addConstant({tableShape, makeTable, context.description() + toText(context.shapeOf(node))});
    *at = resampling.places;
    return context.add(problem, shape, {node, table});
}

} // namespace convscope
