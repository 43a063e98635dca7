#include "engine/ops/shapes.h"

#include "engine/core/error.h"

namespace convscope {
namespace {

PadNeeds needsOf(int input, int taps, int stride, int dilation) {
    const int64_t span = spanOf(taps, dilation);
    return {span, (ceilDiv(int64_t{input}, stride) - 1) * stride + span - input};
}

Pad namedPad(const QString& name, PadNeeds needs) {
    if (name == "full") return {needs.span - 1, needs.span - 1};
    if (name == "valid") return {0, 0};
    const int64_t total = std::max<int64_t>(needs.total, 0);
    const int64_t before = name == "same" ? total / 2 : total - total / 2;
    return {before, total - before};
}

Axis axisOf(int input, int taps, int stride, int dilation, Pad pad, bool ceil) {
    const int64_t room = checkedSize(input + pad.before + pad.after) - spanOf(taps, dilation);
    int64_t output = room < 0 ? 0 : (ceil ? ceilDiv(room, stride) : room / stride) + 1;
    if (ceil && output > 0 && (output - 1) * stride >= input + pad.before) --output;
    return {input, static_cast<int>(output), taps, stride, dilation, static_cast<int>(pad.before)};
}

} // namespace

int checkedSize(int64_t size) {
    constexpr int64_t largest = 1 << 29;
    if (size > largest) fail(QObject::tr("An axis of %1 is too long: the limit is %2."), size, largest);
    return static_cast<int>(size);
}

int checkedAxis(int64_t axis, size_t rank) {
    const auto count = static_cast<int64_t>(rank);
    if (axis < -count || axis >= count)
        fail(QObject::tr("There is no axis %1: expected %2 to %3, for %4 axes."), axis, -count, count - 1,
             count);
    return static_cast<int>(axis < 0 ? axis + count : axis);
}

std::set<int> axesOf(const Settings& settings, size_t rank) {
    std::set<int> axes;
    for (const int axis : settings.integers("axis")) axes.insert(checkedAxis(axis, rank));
    for (size_t axis = 0; axis < rank && !settings.has("axis"); ++axis) axes.insert(static_cast<int>(axis));
    return axes;
}

Shape withInputsAxes(Shape shape, const Shape& input) {
    while (shape.size() > input.size() && shape.front() == 1) shape.erase(shape.begin());
    return shape;
}

std::array<Pad, 2> padsOf(const Settings& settings, PadNeeds down, PadNeeds across) {
    const QString text = settings.text("pad").toLower();
    if (paddingSetting({}).choices.contains(text)) return {namedPad(text, down), namedPad(text, across)};
    const std::vector<int> sides =
        text.isEmpty() || text[0].isLetter() ? std::vector<int>() : settings.integers("pad");
    if (sides.size() == 4) return {{{sides[0], sides[2]}, {sides[1], sides[3]}}};
    if (sides.size() == 1 || sides.size() == 2) return {{{sides[0], sides[0]}, {sides.back(), sides.back()}}};
    settings.reject("pad", QObject::tr("same, valid, full, same-lower, N, or TOP,LEFT,BOTTOM,RIGHT"));
}

Images Images::of(const Shape& shape) {
    if (shape.size() > 4) fail(QObject::tr("The input is %1, but must be H×W, C×H×W or N×C×H×W."), shape);
    const Shape full = withRank(shape, 4);
    return {checkedSize(full[0]), checkedSize(full[1]), checkedSize(full[2]), checkedSize(full[3])};
}

Setting paddingSetting(const QString& fallback) {
    return {
        "pad",
        Setting::Kind::Padding,
        fallback,
        QObject::tr("Padding"),
        QObject::tr("same keeps the size at stride 1, valid adds none, full takes every overlap; or N, "
                    "or TOP,LEFT,BOTTOM,RIGHT. An odd pixel goes last with same, and first with same-lower."),
        {"same", "valid", "full", "same-lower"},
        0};
}

Setting borderSetting() {
    return {"border",
            Setting::Kind::Choice,
            "zero",
            QObject::tr("Border"),
            QObject::tr("What the padding holds."),
            {"zero", "replicate", "reflect", "symmetric", "wrap"}};
}

Sliding Sliding::of(const Images& input, const Window& window, const Settings& settings) {
    const auto [down, across] =
        padsOf(settings, needsOf(input.height, window.taps.y, window.stride.y, window.dilation.y),
               needsOf(input.width, window.taps.x, window.stride.x, window.dilation.x));
    const Sliding sliding{
        axisOf(input.height, window.taps.y, window.stride.y, window.dilation.y, down, window.ceil),
        axisOf(input.width, window.taps.x, window.stride.x, window.dilation.x, across, window.ceil),
        {static_cast<int>(down.after), static_cast<int>(across.after)}};
    if (sliding.y.output == 0 || sliding.x.output == 0) {
        fail(QObject::tr("The output would be empty: the window spans %1, but the %2 input is only %3 with "
                         "its padding."),
             Shape{spanOf(window.taps.y, window.dilation.y), spanOf(window.taps.x, window.dilation.x)},
             Shape{input.height, input.width},
             Shape{input.height + down.before + down.after, input.width + across.before + across.after});
    }
    return sliding;
}

std::optional<BroadcastResult> broadcast(const Shape& left, const Shape& right) {
    const size_t rank = std::max(left.size(), right.size());
    const Shape a = withRank(left, rank);
    const Shape b = withRank(right, rank);
    BroadcastResult result{Shape(rank), {.rank = 0}};
    Broadcast& plan = result.plan;
    for (size_t axis = 0; axis < rank; ++axis) {
        if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) return std::nullopt;
        const int64_t size = result.shape[axis] = std::max(a[axis], b[axis]);
        if (size == 1) continue;
        const auto strideIn = [axis](const Shape& shape) {
            return shape[axis] == 1
                       ? 0
                       : elementCount({shape.begin() + static_cast<ptrdiff_t>(axis) + 1, shape.end()});
        };
        // Neighbouring axes that repeat the same operand are one axis, which keeps the inner loop long.
        const int last = plan.rank - 1;
        const bool merges = last >= 0 && (plan.leftStrides[last] == 0) == (a[axis] == 1) &&
                            (plan.rightStrides[last] == 0) == (b[axis] == 1);
        if (!merges && plan.rank == Broadcast::maxRank) {
            fail(QObject::tr("%1 and %2 alternate over too many axes: the limit is %3."), left, right,
                 Broadcast::maxRank);
        }
        if (!merges) plan.sizes[plan.rank++] = 1;
        plan.sizes[plan.rank - 1] = elementCount({plan.sizes[plan.rank - 1], size});
        plan.leftStrides[plan.rank - 1] = strideIn(a);
        plan.rightStrides[plan.rank - 1] = strideIn(b);
    }
    plan.rank = std::max(plan.rank, 1);
    return result;
}

} // namespace convscope
