#include "engine/experiment/experiment_file.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>

#include "engine/core/error.h"
#include "engine/io/file_limits.h"
#include "engine/io/zip.h"

namespace convscope {
namespace {

constexpr int formatVersion = 1;
constexpr const char* indexName = "experiment.json";
constexpr int64_t largestIndex = 16 << 20;

class ExperimentWriter {
public:
    std::vector<ZipEntry> entries(const SavedExperiment& saved) {
        QJsonArray steps;
        for (const Step& step : saved.experiment.steps) steps << stepJson(step);
        QJsonObject index{{"format", "convscope"},
                          {"version", formatVersion},
                          {"steps", steps},
                          {"notes", saved.experiment.notes},
                          {"view", saved.view}};
        if (saved.experiment.type) index["dtype"] = saved.experiment.precision();
        if (!saved.experiment.labels.isEmpty())
            index["labels"] = QJsonArray::fromStringList(saved.experiment.labels);
        if (!saved.experiment.lesson.isEmpty()) index["lesson"] = saved.experiment.lesson;
        QJsonObject kernels;
        for (const auto& [kind, code] : saved.experiment.kernels) kernels[kind] = code;
        if (!kernels.isEmpty()) index["kernels"] = kernels;
        members_.insert(members_.begin(), {indexName, QJsonDocument(index).toJson()});
        return members_;
    }

private:
    QJsonObject stepJson(const Step& step) {
        QJsonObject settings;
        for (const auto& [key, value] : step.settings) settings[key] = valueJson(value);
        QJsonObject json{{"operation", step.operation}, {"settings", settings}};
        QJsonArray sources;
        for (const Value& source : step.sources) sources << valueJson(source);
        if (!sources.isEmpty()) json["sources"] = sources;
        return json;
    }

    /// A file's name is kept, but not its folder, which is nobody else's business.
    QJsonValue valueJson(const Value& value) {
        if (!value.asset) return value.text;
        QString& member = memberOf_[value.asset->id];
        if (member.isEmpty()) {
            member = fill("data/%1", members_.size());
            members_.push_back({member, assetToBytes(*value.asset), false});
        }
        return QJsonObject{{"name", value.text}, {"data", member}};
    }

    std::map<uint64_t, QString> memberOf_;
    std::vector<ZipEntry> members_;
};

class ExperimentReader {
public:
    explicit ExperimentReader(const QString& path) : zip_(path), fileBytes_(QFileInfo(path).size()) {}

    SavedExperiment read() {
        QJsonParseError error{};
        const QJsonObject index =
            QJsonDocument::fromJson(zip_.read(indexName, largestIndex), &error).object();
        if (error.error != QJsonParseError::NoError)
            fail(QObject::tr("Its list of steps is damaged: %1."), error.errorString());
        const int version = index["version"].toInt();
        if (index["format"] != "convscope" || version < 1)
            fail(QObject::tr("It is not a ConvScope experiment."));
        if (version > formatVersion) {
            fail(QObject::tr("A newer ConvScope saved it, in format version %1, and this one reads up to "
                             "version %2. Update ConvScope to open it."),
                 version, formatVersion);
        }
        SavedExperiment saved{{.notes = index["notes"].toString()}, index["view"].toObject()};
        if (index.contains("dtype") && !saved.experiment.setPrecision(index["dtype"].toString())) {
            fail(QObject::tr("Its dtype is none of %1."), Experiment::precisionNames().join(", "));
        }
        saved.experiment.labels = index["labels"].toVariant().toStringList();
        saved.experiment.lesson = index["lesson"].toString();
        const QJsonObject kernels = index["kernels"].toObject();
        for (const QString& kind : kernels.keys()) saved.experiment.kernels[kind] = kernels[kind].toString();
        const QJsonArray steps = index["steps"].toArray();
        if (steps.size() > io::limit::steps)
            fail(QObject::tr("It has %1 steps, and the limit is %2."), steps.size(), io::limit::steps);
        for (const auto& step : steps) saved.experiment.steps.push_back(stepOf(step.toObject()));
        return saved;
    }

private:
    Step stepOf(const QJsonObject& json) {
        Step step{json["operation"].toString()};
        const QJsonObject settings = json["settings"].toObject();
        for (const QString& key : settings.keys()) step.settings[key] = valueOf(settings[key]);
        for (const auto& source : json["sources"].toArray()) step.sources.push_back(valueOf(source));
        return step;
    }

    Value valueOf(const QJsonValue& json) {
        if (json.isString()) return json.toString();
        if (!json["data"].isString()) fail(QObject::tr("One of its settings is neither text nor data."));
        // We store data as it is. This leaves room for a copy that was zipped again, but not for a bomb.
        const int64_t mostBytes = std::max<int64_t>(fileBytes_, 256 << 20);
        AssetPtr& asset = assets_[json["data"].toString()];
        if (!asset)
            asset = assetFromBytes(zip_.read(json["data"].toString(), mostBytes), json["name"].toString());
        Value value(asset);
        value.text = json["name"].toString();
        return value;
    }

    ZipReader zip_;
    int64_t fileBytes_;
    std::map<QString, AssetPtr> assets_;
};

} // namespace

bool isExperimentFile(const QString& path) {
    if (path.endsWith(".convscope", Qt::CaseInsensitive)) return true;
    QFile file(path);
    bool hasIndex = false;
    if (QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) && file.peek(2) == "PK") {
        failureOf([&] { hasIndex = ZipReader(file).contains(indexName); });
    }
    return hasIndex;
}

void saveExperiment(const QString& path, const SavedExperiment& saved) {
    writeZip(path, ExperimentWriter().entries(saved));
}

SavedExperiment openExperiment(const QString& path) {
    try {
        return ExperimentReader(path).read();
    } catch (const Error& error) {
        fail(QObject::tr("Cannot open %1. %2"), QFileInfo(path).fileName(), error.message());
    }
}

} // namespace convscope
