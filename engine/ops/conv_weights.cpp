#include "engine/ops/conv_weights.h"

#include "engine/core/error.h"
#include "engine/ops/shapes.h"

namespace convscope {
namespace {

enum class WeightLayout { Oihw, Hwio, Iohw };

Source permutedSource(Source source, const std::vector<int>& order) {
    Shape shape;
    for (const int axis : order) shape.push_back(source.shape[axis]);
    return {shape,
            [source, order](DType type) { return source.make(type).reshaped(source.shape).permuted(order); },
            source.identity};
}

/// A transposed convolution's weights list all the channels first, and then the filters of one group.
Source swappedInGroups(Source source, int64_t groups) {
    const Shape given = source.shape;
    source.shape = {groups, given[0] / groups, given[1], given[2], given[3]};
    source = permutedSource(source, {0, 2, 1, 3, 4});
    const Shape shape{groups * given[1], given[0] / groups, given[2], given[3]};
    return {shape, [source, shape](DType type) { return source.make(type).reshaped(shape); },
            source.identity};
}

Source inFilterOrder(const Source& given, WeightLayout layout, int channels, int groups) {
    const size_t rank = given.shape.size();
    if (rank > 4) fail(QObject::tr("The weights are %1, but may have at most four axes."), given.shape);
    if (layout == WeightLayout::Hwio && rank == 4) return permutedSource(given, {3, 2, 0, 1});
    if (layout == WeightLayout::Hwio && rank == 3) return permutedSource(given, {2, 0, 1});
    if (layout == WeightLayout::Iohw && rank == 4)
        return swappedInGroups(given, given.shape[0] == channels ? groups : 1);
    return given;
}

[[noreturn]] void failOnChannels(const Shape& input, const Shape& given, const Shape& bank, int channels,
                                 int groups) {
    QString hint;
    if (given.size() == 4 && given[2] * groups == channels)
        hint = QObject::tr(" If they are H×W×in×out, set layout=hwio.");
    else if (bank[1] == 1)
        hint = QObject::tr(" Read the input with color=gray, or set groups=each to filter each channel.");
    else if (input.size() >= 3 && input.back() == bank[1] * groups)
        hint = QObject::tr(" If its channels come last, read it with layout=hwc.");
    fail(QObject::tr("The input %1 has %2 channel(s), but the weights %3 expect %4.%5"), input, channels,
         given, bank[1] * groups, hint);
}

} // namespace

Source repeatedAndFlipped(const Source& source, int repeats, bool flip) {
    if (repeats == 1 && !flip) return source;
    Shape shape = source.shape;
    shape[0] *= repeats;
    const auto make = [=](DType type) {
        const Tensor given = source.make(type);
        const int64_t area = shape[2] * shape[3];
        return generated(shape,
                         [&](int64_t index) {
                             const int64_t at = index % given.count();
                             return given.at(flip ? at - at % area + (area - 1 - at % area) : at);
                         })
            .make(type);
    };
    return {shape, make, source.identity};
}

ConvWeights ConvWeights::of(const Settings& settings, const Shape& input) {
    const int channels = Images::of(input).channels;
    bool each = settings.text("groups") == "each";
    int groups = each ? channels : settings.integer("groups");
    if (channels % groups != 0) {
        fail(QObject::tr("groups=%1 does not divide the %2 channel(s) of the input %3."), groups, channels,
             input);
    }
    const Value weights = settings.required("weights");
    const Source given = sourceOf(weights, {channels / groups, {3, 3}});
    const std::optional<PresetCall> preset = weights.asset ? std::nullopt : PresetCall::parse(weights.text);
    const bool alreadyInOrder = preset && preset->preset->kind == Preset::Kind::Filter;
    const auto layout = settings.choice<WeightLayout>("layout");
    Source bank =
        inFilterOrder(given, alreadyInOrder ? WeightLayout::Oihw : layout, channels, each ? 1 : groups);

    // Two axes are one filter for each channel. Three are one filter over all channels if that fits, else a
    // bank.
    if (bank.shape.size() <= 2) {
        each = true;
        groups = channels;
    } else if (bank.shape.size() == 3 && bank.shape[0] != channels / groups) {
        bank.shape.insert(bank.shape.begin() + 1, 1);
    }
    bank.shape = withRank(bank.shape, 4);
    if (bank.shape[1] * groups != channels) failOnChannels(input, given.shape, bank.shape, channels, groups);
    const int repeats = each ? channels : 1;
    if (bank.shape[0] * repeats % groups != 0) {
        fail(QObject::tr("groups=%1 does not divide the %2 filter(s) of the weights %3."), groups,
             bank.shape[0], given.shape);
    }
    return {bank, groups, each};
}

} // namespace convscope
