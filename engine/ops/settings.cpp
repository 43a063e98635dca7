#include "engine/ops/settings.h"

#include <QRegularExpression>
#include <cmath>

#include "engine/core/error.h"

namespace convscope {
namespace {

/// Keeps sums and products of sizes well inside an int.
constexpr double largestInteger = 1 << 30;

} // namespace

const Setting* findSetting(const SettingsTable& table, const QString& key) {
    const auto found =
        std::find_if(table.begin(), table.end(), [&](const Setting& row) { return row.key == key; });
    return found == table.end() ? nullptr : &*found;
}

std::optional<double> parseNumber(const QString& text) {
    const QStringList parts = QString(text).replace(u'−', u'-').split(u'/');
    bool valid = false;
    double number = parts[0].toDouble(&valid);
    if (valid && parts.size() == 2) number /= parts[1].toDouble(&valid);
    return valid && parts.size() <= 2 ? std::optional(number) : std::nullopt;
}

Settings::Settings(const SettingsTable& table, const std::map<QString, Value>& values)
    : table_(table), values_(values) {
    for (const auto& [key, value] : values) row(key);
}

const Setting& Settings::row(const QString& key) const {
    if (const Setting* found = findSetting(table_, key)) return *found;
    QStringList keys;
    for (const Setting& setting : table_) keys << setting.key;
    if (keys.isEmpty()) fail(QObject::tr("There is no setting “%1”: this takes none."), key);
    fail(QObject::tr("There is no setting “%1”. The settings are %2."), key, keys.join(", "));
}

QString Settings::text(const QString& key) const {
    const auto given = values_.find(key);
    return given == values_.end() ? row(key).fallback : given->second.text;
}

Value Settings::required(const QString& key) const {
    if (!has(key)) fail(QObject::tr("%1= is missing. %2"), key, row(key).help);
    return values_.contains(key) ? values_.at(key) : Value(text(key));
}

void Settings::reject(const QString& key, const QString& expected) const {
    fail(QObject::tr("%1=%2 is not valid: expected %3."), key, text(key), expected);
}

std::vector<double> Settings::numbers(const QString& key) const {
    static const QRegularExpression separator("[,x×]");
    const Setting& setting = row(key);
    std::vector<double> result;
    if (!has(key)) return result;
    for (const QString& part : text(key).split(separator)) {
        const std::optional<double> number = parseNumber(part);
        if (!number || std::isnan(*number)) reject(key, QObject::tr("a number"));
        if (*number < setting.least) reject(key, fill(QObject::tr("at least %1"), setting.least));
        if (*number > setting.most) reject(key, fill(QObject::tr("at most %1"), setting.most));
        result.push_back(*number);
    }
    return result;
}

double Settings::number(const QString& key) const {
    required(key);
    const std::vector<double> all = numbers(key);
    if (all.size() != 1) reject(key, QObject::tr("one number, with a point for decimals"));
    return all[0];
}

std::vector<int> Settings::integers(const QString& key) const {
    std::vector<int> result;
    for (const double number : numbers(key)) {
        if (number != std::floor(number)) reject(key, QObject::tr("a whole number"));
        if (std::abs(number) > largestInteger)
            reject(key, fill(QObject::tr("at most %1"), int64_t(largestInteger)));
        result.push_back(static_cast<int>(number));
    }
    return result;
}

int Settings::integer(const QString& key) const {
    number(key);
    return integers(key)[0];
}

Settings::Pair Settings::pair(const QString& key) const {
    required(key);
    const std::vector<int> all = integers(key);
    if (all.size() > 2) reject(key, QObject::tr("N or H,W"));
    return {all.front(), all.back()};
}

bool Settings::flag(const QString& key) const {
    const QString word = text(key).toLower();
    if (word != "true" && word != "false" && word != "1" && word != "0")
        reject(key, QObject::tr("true or false"));
    return word == "true" || word == "1";
}

int Settings::choiceIndex(const QString& key) const {
    const QStringList& choices = row(key).choices;
    const qsizetype index = choices.indexOf(text(key).toLower().replace("grey", "gray"));
    if (index < 0) reject(key, fill(QObject::tr("one of %1"), choices.join(", ")));
    return static_cast<int>(index);
}

} // namespace convscope
