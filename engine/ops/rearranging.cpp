// Operations that keep the values, and change their order or their shape.

#include <numeric>

#include "engine/core/error.h"
#include "engine/ops/nodes.h"
#include "engine/ops/shapes.h"

namespace convscope {
namespace {

int addReshaped(StepContext& context, int node, const Shape& shape) {
    if (elementCount(shape) > 0) return context.add(UnaryProblem{elementCount(shape)}, shape, {node});
    return context.addConstant({shape, [shape](DType type) { return Tensor(shape, type); }, "empty"});
}

int buildReshape(StepContext& context) {
    const int input = context.input(true);
    const Shape from = context.shapeOf(input);
    const int64_t count = elementCount(from);
    context.settings.required("shape");
    const std::vector<int> sizes = context.settings.integers("shape");
    Shape shape(sizes.begin(), sizes.end());
    for (size_t axis = 0; axis < std::min(shape.size(), from.size()); ++axis) {
        if (shape[axis] == 0 && count > 0) shape[axis] = from[axis];
    }
    if (const auto rest = std::ranges::find(shape, -1); rest != shape.end()) {
        *rest = 1;
        if (std::ranges::count(shape, -1) > 0)
            context.settings.reject("shape", QObject::tr("at most one -1"));
        *rest = count / std::max<int64_t>(elementCount(shape), 1);
    }
    if (elementCount(shape) != count) {
        fail(QObject::tr("The %1 values of %2 do not fill the shape %3."), count, from,
             context.settings.text("shape"));
    }
    return addReshaped(context, input, shape);
}

int buildFlatten(StepContext& context) {
    const int input = context.input();
    const Shape from = context.shapeOf(input);
    const int axis = context.settings.integer("axis");
    const auto split = axis == std::ssize(from) ? from.end() : from.begin() + checkedAxis(axis, from.size());
    return addReshaped(context, input,
                       {elementCount({from.begin(), split}), elementCount({split, from.end()})});
}

int buildSqueeze(StepContext& context) {
    const int input = context.input();
    const Shape from = context.shapeOf(input);
    if (!context.settings.has("axis")) return addReshaped(context, input, squeezed(from));
    const std::set<int> axes = axesOf(context.settings, from.size());
    Shape shape;
    for (int axis = 0; axis < std::ssize(from); ++axis) {
        if (!axes.contains(axis)) shape.push_back(from[axis]);
    }
    if (elementCount(shape) != elementCount(from))
        context.settings.reject("axis", fill(QObject::tr("axes of size 1 in %1"), from));
    return addReshaped(context, input, shape);
}

int buildUnsqueeze(StepContext& context) {
    const int input = context.input();
    Shape shape = context.shapeOf(input);
    context.settings.required("axis");
    const size_t rank = shape.size() + context.settings.integers("axis").size();
    const std::set<int> axes = axesOf(context.settings, rank);
    if (shape.size() + axes.size() != rank) context.settings.reject("axis", QObject::tr("no axis twice"));
    for (const int axis : axes) shape.insert(shape.begin() + axis, 1);
    return addReshaped(context, input, shape);
}

int buildTranspose(StepContext& context) {
    const int input = context.input();
    const Shape from = context.shapeOf(input);
    std::vector<int> order(from.size());
    std::iota(order.begin(), order.end(), 0);
    if (context.settings.has("order")) {
        std::vector<int> given = context.settings.integers("order");
        for (int& axis : given) axis = checkedAxis(axis, from.size());
        if (!std::ranges::is_permutation(given, order))
            context.settings.reject("order", fill(QObject::tr("each axis of %1 once"), from));
        order = given;
    } else if (order.size() > 1) {
        std::swap(order.back(), order.end()[-2]);
    }
    const Walk walk = Walk::over(from).permuted(order);
    return addCopy(context, input, walk, walk.sizes);
}

/// Narrows one axis of `walk` as Python's START:STOP:STEP does.
void narrow(Walk& walk, size_t axis, const std::vector<std::optional<int64_t>>& parts) {
    const int64_t size = walk.sizes[axis];
    const int64_t step = std::clamp(parts.size() > 2 ? parts[2].value_or(1) : 1, -size, size);
    if (step == 0) fail(QObject::tr("A slice cannot have a step of 0."));
    const int64_t least = step > 0 ? 0 : -1;
    const auto bound = [&](std::optional<int64_t> given, bool atEnd) {
        if (!given) return least + (atEnd ? size : 0);
        return std::clamp(*given < 0 ? *given + size : *given, least, least + size);
    };
    const int64_t start = bound(parts[0], step < 0);
    const int64_t distance = (bound(parts[1], step > 0) - start) * (step > 0 ? 1 : -1);
    walk.sizes[axis] = ceilDiv(std::max<int64_t>(distance, 0), std::abs(step));
    walk.first += start * walk.strides[axis];
    walk.strides[axis] *= step;
}

int buildSlice(StepContext& context) {
    const int input = context.input();
    const Shape from = context.shapeOf(input);
    QStringList items = context.settings.text("index").remove(u' ').replace(u'…', "...").split(u',');
    qsizetype rest = items.indexOf("...");
    if (rest >= 0) items.removeAt(rest);
    if (rest < 0) rest = items.size();
    const auto reject = [&] {
        context.settings.reject(
            "index", fill(QObject::tr("at most %1 of N or START:STOP:STEP, within %2"), from.size(), from));
    };
    if (items.size() > std::ssize(from)) reject();
    items.insert(rest, std::ssize(from) - items.size(), ":");

    Walk walk = Walk::over(from);
    Shape shape;
    for (qsizetype axis = 0; axis < items.size(); ++axis) {
        std::vector<std::optional<int64_t>> parts;
        for (const QString& part : items[axis].split(u':')) {
            bool valid = true;
            parts.push_back(part.isEmpty() ? std::nullopt : std::optional<int64_t>(part.toLongLong(&valid)));
            if (!valid || parts.size() > 3) reject();
        }
        if (parts.size() > 1) {
            narrow(walk, axis, parts);
            shape.push_back(walk.sizes[axis]);
            continue;
        }
        const int64_t place = parts[0].value_or(from[axis]);
        if (place < -from[axis] || place >= from[axis]) reject();
        walk.first += (place + from[axis]) % from[axis] * walk.strides[axis];
        walk.sizes[axis] = 1;
    }
    if (elementCount(shape) == 0) return addReshaped(context, input, shape);
    return addCopy(context, input, walk, shape);
}

int buildExpand(StepContext& context) {
    const int input = context.input();
    context.settings.required("shape");
    const std::vector<int> sizes = context.settings.integers("shape");
    const std::optional<BroadcastResult> both =
        broadcast({sizes.begin(), sizes.end()}, context.shapeOf(input));
    if (!both)
        context.settings.reject("shape",
                                fill(QObject::tr("one that %1 broadcasts to"), context.shapeOf(input)));
    return context.add(CopyProblem{both->plan}, both->shape, {input});
}

/// By halves, so that no value is copied more often than it must be.
int addJoined(StepContext& context, std::span<const int> nodes, int axis) { // NOLINT(misc-no-recursion)
    if (nodes.size() == 1) return nodes[0];
    const int left = addJoined(context, nodes.first(nodes.size() / 2), axis);
    const int right = addJoined(context, nodes.subspan(nodes.size() / 2), axis);
    Shape shape = context.shapeOf(left);
    const int64_t rows = elementCount({shape.begin(), shape.begin() + axis});
    const JoinProblem join{rows, elementCount(shape) / rows, elementCount(context.shapeOf(right)) / rows};
    shape[axis] = elementCount({shape[axis] + context.shapeOf(right)[axis]});
    return context.add(join, shape, {left, right});
}

int buildConcat(StepContext& context) {
    std::vector<int> nodes{context.input()};
    const Shape first = context.shapeOf(nodes[0]);
    const int axis = checkedAxis(context.settings.has("axis") ? context.settings.integer("axis")
                                                              : std::max<int>(std::ssize(first) - 3, 0),
                                 first.size());
    for (const int node : context.operands("with", first)) {
        Shape other = context.shapeOf(node);
        if (other.size() == first.size()) other[axis] = first[axis];
        if (other != first) {
            fail(QObject::tr("%1 and %2 cannot be joined along axis %3: their other sizes must be equal."),
                 first, context.shapeOf(node), axis);
        }
        nodes.push_back(node);
    }
    return addJoined(context, nodes, axis);
}

Setting axisList(const QString& fallback, const QString& help) {
    return {"axis", Setting::Kind::Integers, fallback, QObject::tr("Axis"), help};
}

} // namespace

std::vector<Operation> rearrangingOperations() {
    using Kind = Setting::Kind;
    const QString group = QObject::tr("Shapes");
    return {{"concat",
             group,
             QObject::tr("Join tensors along an axis"),
             {{"with", Kind::Operand, "", QObject::tr("With"),
               QObject::tr("What follows the input: a file, or steps' names with commas between them.")},
              {"axis",
               Kind::Integers,
               "",
               QObject::tr("Axis"),
               QObject::tr("By default, the channels."),
               {},
               -32,
               32}},
             buildConcat},
            {"slice",
             group,
             QObject::tr("Take a part, as NumPy's brackets do"),
             {{"index", Kind::Text, "...", QObject::tr("Index"),
               QObject::tr("Such as :,0:8 for eight channels, or ...,::-1 for a mirror image.")}},
             buildSlice},
            {"transpose",
             group,
             QObject::tr("Put the axes in another order"),
             {{"order", Kind::Integers, "", QObject::tr("Order"),
               QObject::tr("The input's axes in their new order. By default, the last two change places.")}},
             buildTranspose},
            {"reshape",
             group,
             QObject::tr("The same values in another shape"),
             {{"shape",
               Kind::Integers,
               "-1",
               QObject::tr("Shape"),
               QObject::tr("0 keeps an axis's size, and -1 takes whatever is left."),
               {},
               -1}},
             buildReshape},
            {"flatten",
             group,
             QObject::tr("Make a matrix, with a row for each image"),
             {{"axis",
               Kind::Integer,
               "1",
               QObject::tr("Axis"),
               QObject::tr("The first axis that goes into the rows."),
               {},
               -32,
               32}},
             buildFlatten},
            {"squeeze",
             group,
             QObject::tr("Drop axes of size 1"),
             {axisList("", QObject::tr("The axes to drop. By default, all of size 1."))},
             buildSqueeze},
            {"unsqueeze",
             group,
             QObject::tr("Add axes of size 1"),
             {axisList("0", QObject::tr("Where the new axes are in the result."))},
             buildUnsqueeze},
            {"expand",
             group,
             QObject::tr("Repeat along axes of size 1"),
             {{"shape",
               Kind::Integers,
               "1",
               QObject::tr("Shape"),
               QObject::tr("The shape to broadcast to."),
               {},
               1}},
             buildExpand},
            {"pass", group, QObject::tr("Pass the input on as it is"), {}, [](StepContext& context) {
                 return context.input();
             }}};
}

} // namespace convscope
