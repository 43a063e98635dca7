#pragma once

#include <QStringList>
#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "engine/io/asset.h"
#include "kernels/problem.h"

namespace convscope {

/// A setting as the user gave it. Where it names a file, the file's content comes along, so that an
/// experiment never depends on the disk.
struct Value {
    QString text;
    AssetPtr asset;

    Value() = default;
    Value(QString typed) : text(std::move(typed)) {}                            // NOLINT(*-explicit-*)
    Value(const char* typed) : text(typed) {}                                   // NOLINT(*-explicit-*)
    Value(AssetPtr content) : text(content->name), asset(std::move(content)) {} // NOLINT(*-explicit-*)
    bool operator==(const Value&) const = default;
};

inline constexpr const char* inputOperation = "input";

struct Step {
    QString operation;
    /// A setting that is absent has its default.
    std::map<QString, Value> settings;
    /// What an input step reads. Several sources make a batch.
    std::vector<Value> sources;

    bool isInput() const { return operation == inputOperation; }
    bool readsPictures() const {
        return !sources.empty() && std::ranges::all_of(sources, [](const Value& source) {
            return source.asset && source.asset->isPicture();
        });
    }
    Value value(const QString& key) const { return settings.contains(key) ? settings.at(key) : Value(); }
    QString name() const { return value("as").text; }
    std::vector<AssetPtr> assets() const {
        std::vector<AssetPtr> all;
        for (const Value& source : sources) all.push_back(source.asset);
        for (const auto& setting : settings) all.push_back(setting.second.asset);
        std::erase(all, nullptr);
        return all;
    }
    bool operator==(const Step&) const = default;
};

/// Each step reads the one before it, or the earlier one that it names.
struct Experiment {
    std::vector<Step> steps;
    /// If unset, f32 unless the first input is stored as f64.
    std::optional<DType> type;
    QString notes;
    Products products = Products::Full;
    /// Pages of Markdown, which are shown beside the experiment.
    QString lesson;
    /// The user's CUDA source for the timing lab, by the kind of work. Nothing runs it unasked.
    std::map<QString, QString> kernels;
    /// The names of a classifier's classes, in the order of its scores.
    QStringList labels;

    DType effectiveType() const {
        if (type) return *type;
        const bool hasFile = !steps.empty() && !steps[0].sources.empty() && steps[0].sources[0].asset;
        return hasFile && steps[0].sources[0].asset->storedAsF64 ? DType::F64 : DType::F32;
    }

    /// What the user chooses between: the two types, and f32 with either kind of tensor-core product.
    static QStringList precisionNames() { return {"f32", "f64", "tf32", "split"}; }
    QString precision() const {
        return products == Products::Full ? nameOf(effectiveType())
                                          : precisionNames()[1 + static_cast<int>(products)];
    }
    /// Returns whether there is such a precision.
    bool setPrecision(const QString& name) {
        const auto index = static_cast<int>(precisionNames().indexOf(name));
        if (index < 0) return false;
        type = name == "f64" ? DType::F64 : DType::F32;
        products = static_cast<Products>(std::max(index - 1, 0));
        return true;
    }
    bool operator==(const Experiment&) const = default;
};

} // namespace convscope
