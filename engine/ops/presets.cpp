#include "engine/ops/presets.h"

#include "engine/core/error.h"

namespace convscope {

const std::vector<Preset>& presets() {
    static const std::vector<Preset> all = [] {
        std::vector<Preset> list = filterPresets();
        for (Preset& generator : generatorPresets()) list.push_back(std::move(generator));
        return list;
    }();
    return all;
}

std::optional<PresetCall> PresetCall::parse(const QString& text) {
    const QString name = text.section(u':', 0, 0);
    const auto preset =
        std::find_if(presets().begin(), presets().end(), [&](const Preset& p) { return p.name == name; });
    if (preset == presets().end()) return std::nullopt;

    PresetCall call{&*preset, {}};
    QString key;
    for (const QString& part : text.section(u':', 1).split(u',', Qt::SkipEmptyParts)) {
        if (part.contains(u'=')) {
            key = part.section(u'=', 0, 0).trimmed();
            call.values[key] = part.section(u'=', 1);
        } else if (key.isEmpty()) {
            fail(QObject::tr("“%1” is not valid: write a preset as NAME:KEY=VALUE,KEY=VALUE."), text);
        } else {
            call.values[key].text += u',' + part; // the rest of a list, as in size=3,5
        }
    }
    return call;
}

QString PresetCall::text() const {
    QStringList pairs;
    for (const auto& [key, value] : values) pairs << key + u'=' + value.text;
    return pairs.isEmpty() ? preset->name : preset->name + u':' + pairs.join(u',');
}

Source sourceOfAsset(const AssetPtr& asset, const ReadOptions& options) {
    return {shapeAsRead(*asset, options), [=](DType type) { return toTensor(*asset, options, type); },
            fill("asset %1", asset->id)};
}

Source sourceOf(const Value& value, const PresetContext& context) {
    if (value.asset) {
        Source source = sourceOfAsset(value.asset, {});
        if (elementCount(source.shape) == 0)
            fail(QObject::tr("%1 is empty: its shape is %2."), value.asset->name, source.shape);
        return source;
    }
    if (const std::optional<double> number = parseNumber(value.text)) {
        return {{}, [number](DType type) { return Tensor::of({}, {*number}, type); }, exactText(*number)};
    }
    const std::optional<PresetCall> call = PresetCall::parse(value.text);
    if (!call)
        fail(QObject::tr("“%1” is not a file, a preset, a number or an earlier step's name."), value.text);
    try {
        Source source = call->preset->source(Settings(call->preset->settings, call->values), context);
        source.identity = call->text();
        return source;
    } catch (const Error& error) {
        fail("%1: %2", call->preset->name, error.message());
    }
}

Value tensorValue(const QString& text) {
    if (!parseNumber(text) && namesFile(text)) return readAsset(text);
    return text;
}

} // namespace convscope
