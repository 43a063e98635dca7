#include "engine/model/feeding.h"

#include "engine/io/read_options.h"

namespace convscope::model {
namespace {

/// Where an input has a picture's axes. A symbolic size is -1.
struct PictureLayout {
    int64_t channels, height, width;
    bool channelsLast = false;
};

std::optional<PictureLayout> layoutOf(const io::OnnxInput& input) {
    const Shape shape = input.shape.value_or(Shape(4, -1));
    const auto isColours = [](int64_t size) { return size == 1 || size == 3 || size == 4; };
    if (shape.size() == 2) { // a dense network, such as one that takes digits as 784 values
        const auto side = static_cast<int64_t>(std::sqrt(std::max<int64_t>(shape[1], 0)));
        if (side >= 8 && side * side == shape[1]) return PictureLayout{1, side, side};
    }
    if (shape.size() != 3 && shape.size() != 4) return std::nullopt;
    const auto last = shape.end() - 3;
    if (isColours(last[2]) && !isColours(last[0]) && !(shape.size() == 3 && last[0] < 0 && last[1] > 0))
        return PictureLayout{last[2], last[0], last[1], true};
    if (shape.size() == 3 && last[0] < 0) return PictureLayout{1, last[1], last[2]};
    if (isColours(last[0]) || last[0] < 0) return PictureLayout{last[0], last[1], last[2]};
    return std::nullopt;
}

QString declaredText(const Shape& shape) {
    return toText(shape).replace("-1", "?");
}

Datum addRandom(Builder& builder, const io::OnnxInput& input, QStringList& notes) {
    if (!input.shape) fail(QObject::tr("It has no shape, so it needs a file."));
    Shape shape = *input.shape;
    constexpr int64_t usualSide = 224;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] < 0) shape[axis] = axis > 0 && shape.size() == 4 ? usualSide : 1;
    }
    notes << fill(QObject::tr("The input “%1” has no file, so it holds random values."), input.name);
    const QString source = shape.empty() ? "0.5" : "uniform:shape=" + toText(shape);
    return builder.addInput({inputOperation, {}, {source}}, input.name);
}

Datum addPictures(Builder& builder, const io::OnnxInput& input, Step feed, QStringList& notes) {
    const std::optional<PictureLayout> layout = layoutOf(input);
    if (!layout)
        fail(QObject::tr("It is %1, which a picture cannot be made to fit."), declaredText(*input.shape));
    // What the user has set stays.
    if (layout->channels > 0) feed.settings.emplace("color", layout->channels == 1 ? "gray" : "rgb");
    if (layout->channels == 4) feed.settings.emplace("alpha", "keep");
    if (input.type == StoredType::U8) feed.settings.emplace("range", "0,255");
    const std::vector<Frame>& frames = std::get<Picture>(feed.sources[0].asset->content).frames;
    const Frame& frame = frames[0];
    const Shape given{frame.height, frame.width};
    const Shape wanted{layout->height > 0 ? layout->height : given[0],
                       layout->width > 0 ? layout->width : given[1]};
    const bool isFixed = layout->height > 0 || layout->width > 0;
    if ((isFixed || feed.sources.size() > 1 || frames.size() > 1) &&
        (isFixed || !feed.settings.contains("preset")) &&
        feed.settings.emplace("resize", listText(wanted)).second) {
        if (!feed.settings.contains("preset")) feed.settings.emplace("crop", "1");
        if (wanted != given) {
            notes << fill(QObject::tr("%1 is %2, so it is scaled and cut to the model's %3."),
                          feed.sources[0].text, given, wanted);
        }
    }

    const size_t rank = input.shape ? input.shape->size() : 4;
    const bool isReady = rank == 4 && !layout->channelsLast;
    Datum datum = builder.addInput(feed, isReady ? input.name : input.name + "~0");
    if (isReady) return datum;
    builder.beginNode(input.name);
    if (layout->channelsLast) datum = builder.add(datum, "transpose", {{"order", "0,2,3,1"}});
    if (rank == 3)
        datum = builder.add(datum, "squeeze",
                            {{"axis", layout->channels == 1 && !layout->channelsLast ? "1" : "0"}});
    if (rank == 2) datum = builder.add(datum, "flatten");
    return builder.named(datum, input.name);
}

Datum addTensor(Builder& builder, const io::OnnxInput& input, const Step& feed) {
    Builder trial;
    const Shape given = trial.addInput(feed, input.name).shape;
    const Shape declared = input.shape.value_or(given);
    Shape shape = withRank(given, declared.size());
    while (shape.size() > declared.size() && shape[0] == 1) shape.erase(shape.begin());
    // The batch may differ, and so may a size that the user has chosen.
    bool fits = shape.size() == declared.size();
    for (size_t axis = 1; fits && axis < shape.size() && !feed.settings.contains("resize"); ++axis)
        fits = declared[axis] < 0 || declared[axis] == shape[axis];
    if (!fits)
        fail(QObject::tr("It is %1, but %2 is %3."), declaredText(declared), feed.sources[0].text, given);

    Datum datum = builder.addInput(feed, shape == given ? input.name : input.name + "~0");
    if (shape != given) {
        builder.beginNode(input.name);
        datum = builder.named(shape.empty() ? builder.add(datum, "squeeze")
                                            : builder.add(datum, "reshape", {{"shape", listText(shape)}}),
                              input.name);
    }
    // Such a file may also give what must be fixed, such as a shape or weights.
    if (const AssetPtr& asset = feed.sources[0].asset;
        asset && feed.sources.size() == 1 && feed.settings.empty()) {
        datum.values = assetFromTensor(std::get<Tensor>(asset->content).reshaped(shape), asset->name);
        datum.isFrozen = std::make_shared<bool>(false);
    }
    return datum;
}

} // namespace

bool takesPictures(const io::OnnxInput& input) {
    return layoutOf(input).has_value();
}

Datum addFeed(Builder& builder, const io::OnnxInput& input, std::optional<Step> feed, QStringList& notes) {
    Datum datum;
    try {
        datum = !feed                   ? addRandom(builder, input, notes)
                : feed->readsPictures() ? addPictures(builder, input, *feed, notes)
                                        : addTensor(builder, input, *feed);
    } catch (const Error& error) {
        fail(QObject::tr("The model's input “%1”: %2"), input.name, error.message());
    }
    datum.isInteger = input.type && isWhole(*input.type);
    datum.isTruth = input.type == StoredType::Bool;
    return datum;
}

} // namespace convscope::model
