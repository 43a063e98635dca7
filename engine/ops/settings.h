#pragma once

#include <QStringList>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "engine/ops/experiment.h"

namespace convscope {

/// One row of a settings table. The table drives the form, the command line and the help.
struct Setting {
    enum class Kind {
        Integer,
        /// N, or H,W.
        Pair,
        Integers,
        Number,
        Numbers,
        Flag,
        Choice,
        /// One of the choices, N, H,W, or TOP,LEFT,BOTTOM,RIGHT.
        Padding,
        /// A file, preset, generator or number.
        Tensor,
        /// A Tensor, or the name of an earlier step.
        Operand,
        StepName,
        Text,
    };

    QString key;
    Kind kind;
    /// Empty if the setting is optional, or its default follows from the data.
    QString fallback;
    QString label;
    QString help;
    QStringList choices;
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
    /// If set, the form shows a slider from `least` to here.
    std::optional<double> sliderEnd;

    bool holdsTensor() const { return kind == Kind::Tensor || kind == Kind::Operand; }
};

using SettingsTable = std::vector<Setting>;

const Setting* findSetting(const SettingsTable& table, const QString& key);

/// Reads "0.5", "1e-3", "1/9" or "−2" in any locale.
std::optional<double> parseNumber(const QString& text);

/// Typed access to the values of a step or preset. Every getter throws an Error that names the setting.
class Settings {
public:
    struct Pair {
        int y, x;
    };

    /// Throws if a key is not in the table. Both arguments must outlive this object.
    Settings(const SettingsTable& table, const std::map<QString, Value>& values);

    /// Whether there is a value, given or by default.
    bool has(const QString& key) const { return !text(key).isEmpty(); }
    QString text(const QString& key) const;
    /// Throws if there is none.
    Value required(const QString& key) const;
    double number(const QString& key) const;
    std::vector<double> numbers(const QString& key) const;
    int integer(const QString& key) const;
    std::vector<int> integers(const QString& key) const;
    Pair pair(const QString& key) const;
    bool flag(const QString& key) const;
    /// The position among the choices, as an enumeration that lists them in the same order.
    template <class Enum>
    Enum choice(const QString& key) const {
        return static_cast<Enum>(choiceIndex(key));
    }

    [[noreturn]] void reject(const QString& key, const QString& expected) const;

private:
    const Setting& row(const QString& key) const;
    int choiceIndex(const QString& key) const;

    const SettingsTable& table_;
    const std::map<QString, Value>& values_;
};

} // namespace convscope
