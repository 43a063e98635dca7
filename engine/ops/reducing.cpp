#include "engine/core/error.h"
#include "engine/ops/nodes.h"
#include "engine/ops/shapes.h"

namespace convscope {
namespace {

/// Whether some window has taps on both sides of the input, and none in it.
bool stepsOverInput(const Axis& axis) {
    for (int output = 0; axis.dilation > axis.input && output < axis.output && axis.position(output, 0) < 0;
         ++output) {
        if (axis.position(output, ceilDiv(-axis.position(output, 0), axis.dilation)) >= axis.input)
            return true;
    }
    return false;
}

int buildPool(StepContext& context, Reduction reduction) {
    const Settings& settings = context.settings;
    const int input = context.input();
    Shape shape = withRank(context.shapeOf(input), 2);
    const Images images = Images::of(shape);
    const Settings::Pair size = settings.pair("size");
    const Window window{size, settings.has("stride") ? settings.pair("stride") : size,
                        settings.pair("dilation"), settings.flag("ceil")};
    const Sliding sliding = Sliding::of(images, window, settings);
    const Shape span{spanOf(size.y, window.dilation.y), spanOf(size.x, window.dilation.x)};
    if (std::max(sliding.y.padBefore, sliding.padAfter.y) >= span[0] ||
        std::max(sliding.x.padBefore, sliding.padAfter.x) >= span[1]) {
        settings.reject(
            "pad", fill(QObject::tr("less than the %1 window, or a window would hold only padding"), span));
    }
    if (stepsOverInput(sliding.y) || stepsOverInput(sliding.x))
        settings.reject("dilation", QObject::tr("smaller, or a window would hold only padding"));
    PoolProblem pool{reduction, int64_t{images.batch} * images.channels, sliding.y, sliding.x};
    if (reduction == Reduction::Mean && settings.flag("zeros")) {
        pool.countedY = {sliding.y.padBefore, sliding.padAfter.y};
        pool.countedX = {sliding.x.padBefore, sliding.padAfter.x};
    }
    shape.end()[-2] = sliding.y.output;
    shape.back() = sliding.x.output;
    return context.add(pool, shape, {input});
}

Operation poolOperation(const QString& name, Reduction reduction, const QString& summary) {
    using Kind = Setting::Kind;
    Operation operation{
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
         {"dilation",
          Kind::Pair,
          "1",
          QObject::tr("Dilation"),
          QObject::tr("How far apart the window's values lie."),
          {},
          1,
          65536},
         paddingSetting("0"),
         {"ceil", Kind::Flag, "false", QObject::tr("Round up"),
          QObject::tr("Keep a last window that is only partly filled.")}},
        [reduction](StepContext& context) { return buildPool(context, reduction); }};
    if (reduction == Reduction::Mean) {
        operation.settings.push_back(
            {"zeros", Kind::Flag, "false", QObject::tr("Count padding"),
             QObject::tr("Count the padding as zeros, as PyTorch does by default.")});
    }
    return operation;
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
                                    axesOf(context.settings, context.shapeOf(input).size()),
                                    context.settings.flag("keepdims"));
            }};
}

Operation softmaxOperation(const QString& name, bool inLogs, const QString& summary) {
    const auto build = [inLogs](StepContext& context) {
        const int input = context.input();
        context.settings.required("axis");
        const std::set<int> axes = axesOf(context.settings, context.shapeOf(input).size());
        // So that exp cannot overflow.
        const int shifted =
            addPair(context, Operator::Sub, input, addReduction(context, Reduction::Max, input, axes));
        const int powers = addFunction(context, {Function::Exp}, shifted);
        const int total = addReduction(context, Reduction::Sum, powers, axes);
        return inLogs ? addPair(context, Operator::Sub, shifted, addFunction(context, {Function::Log}, total))
                      : addPair(context, Operator::Div, powers, total);
    };
    return {name,
            QObject::tr("Pooling and sums"),
            summary,
            {{"axis", Setting::Kind::Integers, "-1", QObject::tr("Axis"),
              QObject::tr("1 is the channels of an image and -1 the last.")}},
            build};
}

} // namespace

std::vector<Operation> reducingOperations() {
    return {poolOperation("maxpool", Reduction::Max, QObject::tr("The largest value in each window")),
            poolOperation("avgpool", Reduction::Mean, QObject::tr("The mean of each window")),
            totalOperation("sum", Reduction::Sum, QObject::tr("Add up along axes")),
            totalOperation("mean", Reduction::Mean, QObject::tr("Average along axes")),
            totalOperation("max", Reduction::Max, QObject::tr("The largest value along axes")),
            softmaxOperation("softmax", false, QObject::tr("Exponentials that sum to 1 along an axis")),
            softmaxOperation("log-softmax", true, QObject::tr("The logarithm of softmax"))};
}

} // namespace convscope
