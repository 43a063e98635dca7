#include <cstring>

#include "engine/core/error.h"
#include "engine/io/read_options.h"
#include "engine/ops/operation.h"

namespace convscope {
namespace {

ReadOptions readOptionsOf(const Settings& settings) {
    ReadOptions options{.channelsLast = settings.choice<int>("layout") == 1,
                        .alpha = settings.choice<ReadOptions::Alpha>("alpha"),
                        .color = settings.choice<ReadOptions::Color>("color"),
                        .mean = settings.numbers("mean"),
                        .deviation = settings.numbers("std")};
    if (settings.has("resize")) options.resize = {settings.pair("resize").y, settings.pair("resize").x};
    if (settings.has("crop")) options.crop = settings.number("crop");
    const std::vector<double> range = settings.numbers("range");
    if (range.empty() || range.size() > 2) settings.reject("range", QObject::tr("HIGH or LOW,HIGH"));
    options.range = {range.size() == 2 ? range[0] : 0, range.back()};
    return options;
}

Source readSource(const Value& value, const ReadOptions& options, bool hasOptions) {
    if (value.asset) return sourceOfAsset(value.asset, options);
    Source source = sourceOf(value, {.shape = {1, 1, 256, 256}});
    if (!hasOptions) return source;
    // Read options work on assets, so a generator that is given some has to become one.
    const auto make = [=](DType type) {
        return toTensor({value.text, {}, source.make(DType::F64)}, options, type);
    };
    return {shapeAsRead({value.text, {}, Tensor::outline(source.shape)}, options), make, source.identity};
}

/// Joins images along the batch axis.
Source stacked(const std::vector<Source>& parts, const std::vector<Value>& names) {
    const auto imageShape = [](const Source& part) {
        const Shape full = withRank(part.shape, 4);
        return Shape(full.begin() + 1, full.end());
    };
    Source batch{withRank(parts[0].shape, 4)};
    batch.shape[0] = 0;
    for (size_t index = 0; index < parts.size(); ++index) {
        if (imageShape(parts[index]) != imageShape(parts[0])) {
            fail(QObject::tr("A batch needs equal shapes, but %1 is %2 and %3 is %4. Give them one size and "
                             "colour (resize=, color=), or make them separate inputs (as=)."),
                 names[0].text, parts[0].shape, names[index].text, parts[index].shape);
        }
        batch.shape[0] += withRank(parts[index].shape, 4)[0];
        batch.identity += parts[index].identity + u'\n';
    }
    batch.make = [parts, shape = batch.shape](DType type) {
        Tensor whole(shape, type);
        std::byte* next = whole.data();
        for (const Source& part : parts) {
            const Tensor values = part.make(type);
            std::memcpy(next, values.data(), values.bytes());
            next += values.bytes();
        }
        return whole;
    };
    return batch;
}

int buildInput(StepContext& context) {
    const std::vector<Value>& sources = context.step.sources;
    if (sources.empty()) fail(QObject::tr("It has no file."));
    QString variant;
    for (const auto& [key, value] : context.step.settings) {
        if (key != "as") variant += key + u'=' + value.text + u'\n';
    }
    context.settings.choice<int>("preset");
    const std::map<QString, Value> speltOut = withPresetSpeltOut(context.step.settings);
    const ReadOptions options = readOptionsOf({findOperation(inputOperation)->settings, speltOut});
    std::vector<Source> parts;
    parts.reserve(sources.size());
    for (const Value& source : sources) parts.push_back(readSource(source, options, !variant.isEmpty()));
    return context.addConstant(parts.size() == 1 ? parts[0] : stacked(parts, sources), variant);
}

} // namespace

std::map<QString, Value> withPresetSpeltOut(std::map<QString, Value> settings) {
    if (!settings.contains("preset") || settings["preset"].text.toLower() != "imagenet") return settings;
    settings.insert({{"color", "rgb"},
                     {"resize", "224"},
                     {"crop", "0.875"},
                     {"mean", "0.485,0.456,0.406"},
                     {"std", "0.229,0.224,0.225"}});
    return settings;
}

Operation inputStep() {
    using Kind = Setting::Kind;
    return {
        inputOperation,
        QObject::tr("Input"),
        QObject::tr("An image, a tensor file or a generator"),
        {{"preset",
          Kind::Choice,
          "none",
          QObject::tr("Preset"),
          QObject::tr(
              "imagenet prepares a picture as most classifiers were trained. Other settings override it."),
          {"none", "imagenet"}},
         {"color",
          Kind::Choice,
          "auto",
          QObject::tr("Colour"),
          QObject::tr("auto keeps the file's channels."),
          {"auto", "gray", "rgb", "bgr"}},
         {"alpha",
          Kind::Choice,
          "white",
          QObject::tr("Transparency"),
          QObject::tr("Lay the image over white or black, drop the alpha channel, or keep it."),
          {"white", "black", "drop", "keep"}},
         {"resize", Kind::Pair, "", QObject::tr("Resize"), QObject::tr("The new height and width."), {}, 1},
         {"crop",
          Kind::Number,
          "",
          QObject::tr("Crop"),
          QObject::tr("Keep the proportions, and this share of the middle: 1 fills the size, and 0.875 is "
                      "224 of 256. Without it, resize stretches."),
          {},
          0.01,
          1},
         {"range", Kind::Numbers, "0,1", QObject::tr("Range"),
          QObject::tr("Where black and white go, such as 0,255 or -1,1.")},
         {"mean", Kind::Numbers, "", QObject::tr("Subtract"),
          QObject::tr("A mean to subtract: one value, or one for each channel.")},
         {"std", Kind::Numbers, "", QObject::tr("Divide by"),
          QObject::tr("A deviation to divide by: one value, or one for each channel.")},
         {"layout",
          Kind::Choice,
          "chw",
          QObject::tr("Layout"),
          QObject::tr("hwc reads a tensor whose channels come last."),
          {"chw", "hwc"}}},
        buildInput};
}

} // namespace convscope
