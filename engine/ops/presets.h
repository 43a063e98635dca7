#pragma once

#include <functional>

#include "engine/io/read_options.h"
#include "engine/ops/settings.h"

namespace convscope {

/// A tensor whose shape is known, and which can be made when it is needed.
struct Source {
    Shape shape;
    std::function<Tensor(DType)> make;
    /// Sources of equal identity and shape have equal values.
    QString identity;
};

/// What a preset may fit itself to.
struct PresetContext {
    /// That each filter reads.
    int64_t channels = 1;
    /// For a generator that is given none.
    Shape shape;
};

/// A filter or generator, written NAME or NAME:KEY=VALUE,KEY=VALUE.
struct Preset {
    enum class Kind { Filter, Generator };

    QString name;
    Kind kind;
    QString summary;
    SettingsTable settings;
    /// Need not fill in the identity, and may make any type.
    std::function<Source(const Settings&, const PresetContext&)> source;
};

const std::vector<Preset>& presets();

/// A preset with the values that the text gives it.
struct PresetCall {
    const Preset* preset;
    std::map<QString, Value> values;

    /// Nothing if the text does not start with a preset's name.
    static std::optional<PresetCall> parse(const QString& text);
    QString text() const;
};

Source sourceOfAsset(const AssetPtr& asset, const ReadOptions& options);
/// A file's content, a number, a preset or a generator.
Source sourceOf(const Value& value, const PresetContext& context);

/// The value for a Tensor setting as a user typed it. Reads the file if it names one.
Value tensorValue(const QString& text);

// The parts of `presets`.
std::vector<Preset> filterPresets();
std::vector<Preset> generatorPresets();

/// A Source that fills its shape with `valueAt(index)`, on all cores.
Source generated(const Shape& shape, std::function<double(int64_t)> valueAt);
/// In [0, 1), and the same on every platform.
double uniformAt(uint64_t seed, int64_t index);
double normalAt(uint64_t seed, int64_t index);

} // namespace convscope
