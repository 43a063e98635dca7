// Nodes that move values, or change shapes.

#include <numeric>

#include "engine/model/builder.h"
#include "engine/ops/shapes.h"

namespace convscope::model {
namespace {

/// `values` belong to `axes`, or to the first axes if there are none. The others get what `all` has.
template <class T>
std::vector<T> spreadOver(std::vector<T> all, const std::vector<T>& values, const Shape& axes) {
    if (axes.empty() ? values.size() > all.size() : values.size() != axes.size())
        fail(QObject::tr("It has %1 value(s) for %2 axes."), values.size(),
             axes.empty() ? all.size() : axes.size());
    for (size_t at = 0; at < values.size(); ++at)
        all[axes.empty() ? at : checkedAxis(axes[at], all.size())] = values[at];
    return all;
}

/// How many leading axes `changes` leaves alone, short of the last two.
int untouchedAxes(int rank, const std::function<bool(int)>& changes) {
    int axis = 0;
    while (axis < rank - 2 && !changes(axis)) ++axis;
    return axis;
}

Datum sliced(const Call& call, const std::vector<QString>& items, const Shape& axes) {
    const std::vector<QString> all = spreadOver(std::vector<QString>(call.in(0).rank(), ":"), items, axes);
    QStringList index(all.begin(), all.end());
    while (index.size() > 1 && index.back() == ":") index.pop_back();
    return call.add(call.in(0), "slice", {{"index", index.join(u',')}});
}

Datum convertSlice(const Call& call) {
    const Shape starts = call.integersAt(1, "starts");
    const Shape ends = call.integersAt(2, "ends");
    const Shape steps = call.has(4) ? call.in(4).integers() : Shape(starts.size(), 1);
    if (ends.size() != starts.size() || steps.size() != starts.size())
        fail(QObject::tr("Its starts, ends and steps differ in number."));
    constexpr int64_t beyondAny = std::numeric_limits<int32_t>::max();
    std::vector<QString> items;
    for (size_t at = 0; at < starts.size(); ++at) {
        const bool toTheEnd = steps[at] > 0 ? ends[at] >= beyondAny : ends[at] <= -beyondAny;
        items.push_back(
            fill(steps[at] == 1 ? "%1:%2" : "%1:%2:", starts[at], toTheEnd ? QString() : toText(ends[at])) +
            (steps[at] == 1 ? QString() : toText(steps[at])));
    }
    return sliced(call, items, call.integersAt(3, "axes"));
}

std::vector<Datum> convertSplit(const Call& call) {
    const int axis = checkedAxis(call.integer("axis", 0), call.in(0).rank());
    const int64_t length = call.in(0).shape[axis];
    const qsizetype count = call.node.outputs.size();
    Shape sizes = call.integersAt(1, "split");
    if (sizes.empty()) sizes.assign(count, ceilDiv(length, count));
    if (std::ssize(sizes) != count) fail(QObject::tr("It has %1 sizes for %2 outputs."), sizes.size(), count);
    std::vector<Datum> parts;
    int64_t start = 0;
    for (const int64_t size : sizes) {
        const int64_t end = std::clamp(start + size, start, length);
        parts.push_back(sliced(call, {fill("%1:%2", std::exchange(start, end), end)}, {axis}));
    }
    return parts;
}

Datum convertGather(const Call& call) {
    const int axis = checkedAxis(call.integer("axis", 0), call.in(0).rank());
    const Datum& places = call.in(1);
    if (places.rank() == 0) return sliced(call, {toText(places.integers()[0])}, {axis});
    Datum taken =
        call.add(call.in(0), "take", {{"axis", toText(axis)}, {"index", listText(places.integers())}});
    Shape shape = taken.shape;
    shape.insert(shape.erase(shape.begin() + axis), places.shape.begin(), places.shape.end());
    return shape == taken.shape ? taken : call.reshaped(taken, shape);
}

Datum convertConcat(const Call& call) {
    std::vector<Datum> parts;
    for (size_t index = 0; index < call.inputs.size(); ++index) {
        if (call.has(index)) parts.push_back(call.in(index));
    }
    if (parts.size() < 2) return parts.empty() ? call.in(0) : parts[0];
    return call.builder.add(parts[0], "concat", {{"axis", toText(call.integer("axis", 1))}},
                            {parts.begin() + 1, parts.end()});
}

Datum convertTranspose(const Call& call) {
    Shape reversed(call.in(0).rank());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    return call.add(call.in(0), "transpose", {{"order", listText(call.integers("perm", reversed))}});
}

Datum convertDepthToSpace(const Call& call) {
    const Shape& shape = call.in(0).shape;
    const int64_t block = std::clamp<int64_t>(call.integer("blocksize", 0), 0, 1 << 15);
    if (shape.size() != 4 || block < 1 || shape[1] % (block * block) != 0)
        fail(QObject::tr("Its %1 input cannot be cut into blocks of %2."), shape, block);
    const int64_t channels = shape[1] / block / block;
    const bool channelsFirst = call.text("mode", {}) == "CRD";
    const Datum split = call.reshaped(
        call.in(0), channelsFirst ? Shape{shape[0], channels, block, block, shape[2], shape[3]}
                                  : Shape{shape[0], block, block, channels, shape[2], shape[3]});
    const Datum woven =
        call.add(split, "transpose", {{"order", channelsFirst ? "0,1,4,2,5,3" : "0,3,4,1,5,2"}});
    return call.reshaped(woven, {shape[0], channels, shape[2] * block, shape[3] * block});
}

Datum convertPad(const Call& call) {
    const int rank = call.in(0).rank();
    const Shape pads = call.integersAt(1, "pads");
    const Shape axes = call.integersAt(3, "axes");
    const auto half = axes.empty() ? rank : std::ssize(axes);
    if (std::ssize(pads) != 2 * half) fail(QObject::tr("It has %1 pads for %2 axes."), pads.size(), half);
    const Shape before = spreadOver(Shape(rank), {pads.begin(), pads.begin() + half}, axes);
    const Shape after = spreadOver(Shape(rank), {pads.begin() + half, pads.end()}, axes);
    const int skipped = untouchedAxes(rank, [&](int axis) { return before[axis] != 0 || after[axis] != 0; });
    Shape amounts(before.begin() + skipped, before.end());
    amounts.insert(amounts.end(), after.begin() + skipped, after.end());

    const QString mode = call.text("mode", "constant");
    Options options{{"by", listText(amounts)},
                    {"border", mode == "constant" ? "zero"
                               : mode == "edge"   ? "replicate"
                                                  : mode}};
    if (call.has(2) || call.has("value")) options["value"] = listText(call.numbersAt(2, "value"));
    return call.add(call.in(0), "pad", options);
}

/// The `size` and `scale` settings.
Options resizeExtents(const Call& call, bool isOld) {
    const Shape axes = call.integers("axes");
    const std::vector<double> lengths(call.in(0).shape.begin(), call.in(0).shape.end());
    std::vector<double> scales = call.numbersAt(isOld ? 1 : 2, "scales");
    std::vector<double> sizes = isOld ? std::vector<double>() : call.numbersAt(3, "sizes");
    const size_t given = std::max(scales.size(), sizes.size());
    if (scales.empty() == sizes.empty() || given != (axes.empty() ? lengths.size() : axes.size()))
        fail(QObject::tr("It needs either scales or sizes, one for each axis."));

    if (axes.empty() && !sizes.empty() && sizes[0] == 1 && call.in(0).shape[0] == call.builder.itemsForOne)
        sizes[0] = lengths[0];
    if (const QString policy = call.text("keep_aspect_ratio_policy", "stretch");
        policy != "stretch" && !sizes.empty()) {
        const auto lengthAt = [&](size_t at) {
            return lengths[axes.empty() ? at : checkedAxis(axes[at], lengths.size())];
        };
        for (size_t at = 0; at < given; ++at) scales.push_back(sizes[at] / lengthAt(at));
        scales.assign(given, policy == "not_larger" ? std::ranges::min(scales) : std::ranges::max(scales));
        for (size_t at = 0; at < given; ++at) sizes[at] = std::floor(scales[at] * lengthAt(at) + 0.5);
    }
    const std::vector<double> allScales =
        spreadOver(std::vector<double>(lengths.size(), 1), scales, scales.empty() ? Shape() : axes);
    const std::vector<double> allSizes = spreadOver(lengths, sizes, sizes.empty() ? Shape() : axes);
    const int skipped = untouchedAxes(
        call.in(0).rank(), [&](int axis) { return allScales[axis] != 1 || allSizes[axis] != lengths[axis]; });
    const auto tail = [&](const std::vector<double>& all) {
        return listText(std::vector(all.begin() + skipped, all.end()));
    };
    return {{"size", sizes.empty() ? QString() : tail(allSizes)},
            {"scale", scales.empty() ? QString() : tail(allScales)}};
}

/// Before opset 11, ONNX Runtime rounds positions up along the axes that shrink, and down along the others.
Datum oldNearest(const Call& call, Options options) {
    const QStringList scales = options["scale"].text.split(u',');
    Datum result = call.in(0);
    for (const bool shrinking : {true, false}) {
        QStringList some = scales;
        for (QString& scale : some) {
            if ((scale.toDouble() < 1) != shrinking) scale = "1";
        }
        options["scale"] = some.join(u',');
        options["round"] = shrinking ? "ceil" : "floor";
        if (some.count("1") < some.size()) result = call.add(result, "resize", options);
    }
    return result;
}

Datum convertResize(const Call& call) {
    const bool isOld = call.opset < 11;
    const QString mode = call.text("mode", "nearest").replace("bilinear", "linear");
    const QString align = call.text("coordinate_transformation_mode", isOld ? "asymmetric" : "half_pixel");
    if (mode == "cubic" || align == "tf_crop_and_resize")
        throw Unsupported(fill(QObject::tr("Its mode is %1."), mode == "cubic" ? mode : align));
    Options options = resizeExtents(call, isOld);
    options["mode"] = mode;
    options["align"] = QString(align).replace(u'_', u'-');
    if (mode == "nearest" && isOld) return oldNearest(call, options);
    if (mode == "nearest")
        options["round"] = call.text("nearest_mode", "round_prefer_floor").replace(u'_', u'-');
    if (call.integer("antialias", 0) != 0) options["antialias"] = "true";
    if (call.integer("exclude_outside", 0) != 0) options["border"] = "skip";
    return call.add(call.in(0), "resize", options);
}

Converter withList(const QString& operation, const char* key, const char* attribute) {
    return single([=](const Call& call) {
        const Shape list = call.integersAt(1, attribute);
        return list.empty() && operation != "squeeze"
                   ? call.in(0)
                   : call.add(call.in(0), operation, {{key, listText(list)}});
    });
}

} // namespace

Converters shapeConverters() {
    return {{"Reshape",
             single([](const Call& call) { return call.reshaped(call.in(0), call.integersAt(1, "shape")); })},
            {"Flatten", single([](const Call& call) {
                 return call.add(call.in(0), "flatten", {{"axis", toText(call.integer("axis", 1))}});
             })},
            {"Squeeze", withList("squeeze", "axis", "axes")},
            {"Unsqueeze", withList("unsqueeze", "axis", "axes")},
            {"Expand", withList("expand", "shape", "shape")},
            {"Transpose", single(convertTranspose)},
            {"Slice", single(convertSlice)},
            {"Split", convertSplit},
            {"Gather", single(convertGather)},
            {"Concat", single(convertConcat)},
            {"DepthToSpace", single(convertDepthToSpace)},
            {"Pad", single(convertPad)},
            {"Resize", single(convertResize)},
            {"Upsample", single(convertResize)}};
}

} // namespace convscope::model
