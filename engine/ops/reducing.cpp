#include <set>

#include "engine/core/error.h"
#include "engine/ops/operation.h"
#include "engine/ops/shapes.h"

namespace convscope {
namespace {

int buildPool(StepContext& context, Reduction reduction) {
    const Settings& settings = context.settings;
    const int input = context.input();
    Shape shape = withRank(context.shapeOf(input), 2);
    const Images images = Images::of(shape);
    const Settings::Pair size = settings.pair("size");
    const Window window{
        size, settings.has("stride") ? settings.pair("stride") : size, {1, 1}, settings.flag("ceil")};
    const Sliding sliding = Sliding::of(images, window, settings);
    if (std::max(sliding.y.padBefore, sliding.padAfter.y) >= size.y ||
        std::max(sliding.x.padBefore, sliding.padAfter.x) >= size.x) {
        settings.reject("pad",
                        fill(QObject::tr("less than the %1 window, or a window would hold only padding"),
                             Shape{size.y, size.x}));
    }
    shape.end()[-2] = sliding.y.output;
    shape.back() = sliding.x.output;
    return context.add(PoolProblem{reduction, int64_t{images.batch} * images.channels, sliding.y, sliding.x},
                       shape, {input});
}

Operation poolOperation(const QString& name, Reduction reduction, const QString& summary) {
    using Kind = Setting::Kind;
    return {
        name,
        QObject::tr("Pooling and sums"),
        summary,
        {{"size", Kind::Pair, "2", QObject::tr("Size"), QObject::tr("The window: N or H,W."), {}, 1, 65536},
         {"stride",
          Kind::Pair,
          "",
          QObject::tr("Stride"),
          QObject::tr("N or H,W. By default, the size."),
          {},
          1,
          65536},
         paddingSetting("0"),
         {"ceil", Kind::Flag, "false", QObject::tr("Round up"),
          QObject::tr("Keep a last window that is only partly filled.")}},
        [reduction](StepContext& context) { return buildPool(context, reduction); }};
}

/// The axes that the `axis` setting names, or all of them.
std::set<int> axesOf(const Settings& settings, const Shape& shape) {
    const auto rank = static_cast<int>(shape.size());
    std::set<int> axes;
    for (const int axis : settings.integers("axis")) {
        if (axis < -rank || axis >= rank) {
            settings.reject("axis", fill(QObject::tr("%1 to %2 for a %3 input"), -rank, rank - 1, shape));
        }
        axes.insert(axis < 0 ? axis + rank : axis);
    }
    for (int axis = 0; axis < rank && !settings.has("axis"); ++axis) axes.insert(axis);
    return axes;
}

/// One axis at a time, innermost first, which leaves every pass but the last with plenty of parallel work.
int addReduction(StepContext& context, Reduction reduction, int node, const std::set<int>& axes,
                 bool keepAxes) {
    Shape shape = context.shapeOf(node);
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        const auto at = shape.begin() + *axis;
        const ReduceProblem problem{reduction, elementCount({shape.begin(), at}), *at,
                                    elementCount({at + 1, shape.end()})};
        *at = 1;
        if (!keepAxes) shape.erase(at);
        node = context.add(problem, shape, {node});
    }
    return node;
}

Operation totalOperation(const QString& name, Reduction reduction, const QString& summary) {
    return {name,
            QObject::tr("Pooling and sums"),
            summary,
            {{"axis", Setting::Kind::Integers, "", QObject::tr("Axis"),
              QObject::tr(
                  "One axis or several; 1 is the channels of an image and -1 the last. By default, all.")},
             {"keepdims", Setting::Kind::Flag, "true", QObject::tr("Keep axes"),
              QObject::tr("Keep each reduced axis, with size 1.")}},
            [reduction](StepContext& context) {
                const int input = context.input();
                return addReduction(context, reduction, input,
                                    axesOf(context.settings, context.shapeOf(input)),
                                    context.settings.flag("keepdims"));
            }};
}

int buildSoftmax(StepContext& context) {
    const int input = context.input();
    const Shape shape = context.shapeOf(input);
    context.settings.required("axis");
    const std::set<int> axes = axesOf(context.settings, shape);
    const auto against = [&](Operator op, int node, Reduction reduction) {
        const int total = addReduction(context, reduction, node, axes, true);
        return context.add(BinaryProblem{op, broadcast(shape, context.shapeOf(total))->plan}, shape,
                           {node, total});
    };
    const int shifted = against(Operator::Sub, input, Reduction::Max); // so that exp cannot overflow
    const int powers = context.add(UnaryProblem{elementCount(shape), {Function::Exp}}, shape, {shifted});
    return against(Operator::Div, powers, Reduction::Sum);
}

} // namespace

std::vector<Operation> reducingOperations() {
    return {poolOperation("maxpool", Reduction::Max, QObject::tr("The largest value in each window")),
            poolOperation("avgpool", Reduction::Mean,
                          QObject::tr("The mean of each window, padding not counted")),
            totalOperation("sum", Reduction::Sum, QObject::tr("Add up along axes")),
            totalOperation("mean", Reduction::Mean, QObject::tr("Average along axes")),
            {"softmax",
             QObject::tr("Pooling and sums"),
             QObject::tr("Exponentials that sum to 1 along an axis"),
             {{"axis", Setting::Kind::Integers, "-1", QObject::tr("Axis"),
               QObject::tr("1 is the channels of an image and -1 the last.")}},
             buildSoftmax}};
}

} // namespace convscope
