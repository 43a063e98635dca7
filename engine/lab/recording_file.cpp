#include "engine/lab/recording_file.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTextStream>

#include "engine/core/error.h"
#include "engine/io/files.h"

namespace convscope::lab {
namespace {

constexpr const char* formatName = "convscope-timings";
constexpr int formatVersion = 1;
constexpr int64_t largestFile = 8 << 20;
constexpr const char* memoryNames[] = {"pageable", "pinned"};

/// Six digits are more than any timing has, and keep the file short.
double milliseconds(double seconds) {
    return toText(seconds * 1e3).toDouble();
}

template <class Items, class Convert>
QJsonArray arrayOf(const Items& items, Convert convert) {
    QJsonArray array;
    for (const auto& item : items) array << convert(item);
    return array;
}

QJsonValue samplesJson(const Samples& samples) {
    if (samples.count == 0) return {};
    return QJsonObject{{"median_ms", milliseconds(samples.median)},
                       {"q1_ms", milliseconds(samples.lowerQuartile)},
                       {"q3_ms", milliseconds(samples.upperQuartile)},
                       {"repeats", samples.count}};
}

QJsonObject timingJson(const Timing& timing) {
    QJsonObject json{{"rung", timing.rung}, {"on_gpu", timing.onGpu}};
    for (const auto& [key, text] :
         {std::pair("note", timing.note), std::pair("failure", timing.verdict.failure),
          std::pair("method", timing.method), std::pair("kernel", timing.kernel),
          std::pair("reduced_precision", timing.precision)}) {
        if (!text.isEmpty()) json[key] = text;
    }
    if (!timing.isTimed()) return json;
    json["compute"] = samplesJson(timing.compute);
    json["first_run_ms"] = milliseconds(timing.firstRunSeconds);
    json["error"] = toText(timing.verdict.error, 3).toDouble();
    json["values_checked"] = qint64{timing.verdict.checked};
    json["values"] = qint64{timing.verdict.total};
    json["requested_bytes"] = std::round(timing.requestedBytes);
    return json;
}

QJsonObject ladderJson(const Ladder& ladder) {
    QJsonObject json{{"work", ladder.work},
                     {"n", ladder.value},
                     {"flops", ladder.flops},
                     {"least_bytes", ladder.leastBytes},
                     {"rungs", arrayOf(ladder.timings, timingJson)}};
    for (size_t memory = 0; memory < ladder.transfers.size(); ++memory) {
        json[memoryNames[memory]] = QJsonObject{{"upload", samplesJson(ladder.transfers[memory].upload)},
                                                {"download", samplesJson(ladder.transfers[memory].download)}};
    }
    return json;
}

QJsonObject studyJson(const Study& study) {
    QJsonObject json{{"work", study.work},
                     {"kind", nameOf(study.kind)},
                     {"precision", study.precision},
                     {"began", study.began.toString(Qt::ISODate)},
                     {"tile", study.tile},
                     {"seconds", study.seconds},
                     {"limit_s", study.limit},
                     {"complete", study.complete},
                     {"ladders", arrayOf(study.ladders, ladderJson)}};
    if (!study.axis) return json;
    json["sweep"] = axisInfo(*study.axis).name;
    const auto crossing = [&](std::optional<HostMemory> memory) -> QJsonValue {
        const BreakEven even = BreakEven::of(study, memory);
        const QJsonValue outcomes[] = {{}, "always", "never", toText(even.value, 3).toDouble()};
        return outcomes[static_cast<size_t>(even.outcome)];
    };
    json["break_even"] = QJsonObject{{"compute", crossing({})},
                                     {memoryNames[0], crossing(HostMemory::Pageable)},
                                     {memoryNames[1], crossing(HostMemory::Pinned)}};
    return json;
}

/// Within a range that any chart can draw. An absent number is 0, unless it must be above that.
double numberOf(const QJsonValue& object, const char* key, bool positive = false) {
    const QJsonValue value = object[key];
    const double number = value.toDouble(value.isUndefined() ? 0 : -1);
    if ((number != 0 || positive) && !(number >= 1e-30 && number <= 1e30))
        fail(QObject::tr("Its “%1” is not a number above 0."), QString(key));
    return number;
}

int countOf(const QJsonValue& object, const char* key, bool positive = false) {
    return static_cast<int>(std::min(std::ceil(numberOf(object, key, positive)), 1e9));
}

QString textOf(const QJsonValue& object, const QString& key) {
    constexpr qsizetype longest = 600;
    return object[key].toString().simplified().left(longest);
}

template <class Convert>
auto listOf(const QJsonValue& object, const char* key, qsizetype most, Convert convert) {
    if (!object[key].isArray()) fail(QObject::tr("Its list “%1” is missing."), QString(key));
    const QJsonArray array = object[key].toArray();
    if (array.size() > most)
        fail(QObject::tr("It has %1 %2, and the limit is %3."), array.size(), QString(key), most);
    std::vector<decltype(convert(object))> items;
    for (const auto& item : array) items.push_back(convert(item));
    return items;
}

Samples samplesOf(const QJsonValue& json) {
    if (!json.isObject()) return {};
    return {numberOf(json, "median_ms", true) / 1e3, numberOf(json, "q1_ms") / 1e3,
            numberOf(json, "q3_ms") / 1e3, countOf(json, "repeats", true)};
}

Timing timingOf(const QJsonValue& json) {
    Timing timing{textOf(json, "rung"),
                  json["on_gpu"].toBool(),
                  textOf(json, "note"),
                  {textOf(json, "failure"), json["error"].toDouble(), json["values_checked"].toInteger(),
                   json["values"].toInteger()},
                  samplesOf(json["compute"]),
                  numberOf(json, "first_run_ms") / 1e3,
                  textOf(json, "method"),
                  textOf(json, "kernel"),
                  textOf(json, "reduced_precision"),
                  numberOf(json, "requested_bytes")};
    if (!timing.verdict.passed()) timing.compute = {};
    return timing;
}

Ladder ladderOf(const QJsonValue& json, bool inSweep) {
    Ladder ladder{textOf(json, "work"), countOf(json, "n", inSweep)};
    ladder.timings = listOf(json, "rungs", 32, timingOf);
    const bool timed = std::ranges::any_of(ladder.timings, &Timing::isTimed);
    ladder.flops = numberOf(json, "flops", timed);
    ladder.leastBytes = numberOf(json, "least_bytes", timed);
    for (size_t memory = 0; memory < ladder.transfers.size(); ++memory) {
        const QJsonValue both = json[memoryNames[memory]];
        ladder.transfers[memory] = {samplesOf(both["upload"]), samplesOf(both["download"])};
    }
    return ladder;
}

Study studyOf(const QJsonValue& json) {
    Study study{textOf(json, "work"),
                Kind::Conv,
                textOf(json, "precision"),
                {},
                QDateTime::fromString(textOf(json, "began"), Qt::ISODate),
                countOf(json, "tile"),
                numberOf(json, "seconds"),
                numberOf(json, "limit_s"),
                json["complete"].toBool()};
    for (const Kind kind : {Kind::Matmul, Kind::Activation}) {
        if (json["kind"] == nameOf(kind)) study.kind = kind;
    }
    if (!json["sweep"].isUndefined()) study.axis = axisNamed(textOf(json, "sweep"));
    study.ladders = listOf(json, "ladders", study.axis ? mostSweepValues : 1,
                           [&](const QJsonValue& each) { return ladderOf(each, study.axis.has_value()); });
    if (study.rungs().size() > 32) fail(QObject::tr("One of its sweeps has more than 32 rungs."));
    return study;
}

Ceiling ceilingOf(const QJsonValue& json) {
    return {json["on_gpu"].toBool(), json["precision"] == "f64" ? DType::F64 : DType::F32,
            numberOf(json, "gflops", true) * 1e9, numberOf(json, "gbytes_per_s", true) * 1e9};
}

Recording recordingOf(QIODevice& file) {
    io::checkByteLimit(QObject::tr("The file"), file.size(), largestFile);
    QJsonParseError error{};
    const QJsonValue json = QJsonDocument::fromJson(QTextStream(&file).readAll().toUtf8(), &error).object();
    if (error.error != QJsonParseError::NoError)
        fail(QObject::tr("It is not timings as JSON, or is damaged: %1."), error.errorString());
    if (json["format"] != formatName || json["version"].toInt() < 1)
        fail(QObject::tr("It holds no timings from ConvScope's lab."));
    if (json["version"].toInt() > formatVersion)
        fail(QObject::tr("A newer ConvScope saved it. Update ConvScope to open it."));
    Recording recording{
        {}, listOf(json, "studies", mostStudies, studyOf), listOf(json, "ceilings", 4, ceilingOf)};
    for (const QString& key : machineKeys()) recording.machine.facts[key] = textOf(json["machine"], key);
    return recording;
}

} // namespace

QByteArray toJson(const Recording& recording) {
    QJsonObject machine;
    for (const QString& key : machineKeys()) {
        if (!recording.machine.fact(key).isEmpty()) machine[key] = recording.machine.fact(key);
    }
    const auto ceilingJson = [](const Ceiling& ceiling) {
        return QJsonObject{{"on_gpu", ceiling.onGpu},
                           {"precision", nameOf(ceiling.type)},
                           {"gflops", toText(ceiling.flopsPerSecond / 1e9).toDouble()},
                           {"gbytes_per_s", toText(ceiling.bytesPerSecond / 1e9).toDouble()}};
    };
    return QJsonDocument({{"format", formatName},
                          {"version", formatVersion},
                          {"machine", machine},
                          {"method", methodText()},
                          {"studies", arrayOf(recording.studies, studyJson)},
                          {"ceilings", arrayOf(recording.ceilings, ceilingJson)}})
        .toJson();
}

void checkRecordingPath(const QString& path) {
    if (!path.endsWith(".json", Qt::CaseInsensitive) && !path.endsWith(".csv", Qt::CaseInsensitive))
        fail(QObject::tr("Timings are saved as .json or .csv, which “%1” is not."),
             QFileInfo(path).fileName());
}

void saveRecording(const QString& path, const Recording& recording) {
    checkRecordingPath(path);
    const QByteArray bytes =
        path.endsWith(".csv", Qt::CaseInsensitive) ? toCsv(recording) : toJson(recording);
    writeAtomically(path, [&](QIODevice& file) { writeAll(file, bytes); });
}

bool isRecordingFile(const QString& path) {
    QFile file(path);
    if (!path.endsWith(".json", Qt::CaseInsensitive) || !QFileInfo(path).isFile() ||
        !file.open(QIODevice::ReadOnly))
        return false;
    return QTextStream(file.read(largestFile)).readAll().contains(formatName);
}

Recording openRecording(const QString& path) {
    Recording recording;
    io::namingFailures(QFileInfo(path).fileName(), [&] { recording = recordingOf(*io::openFile(path)); });
    return recording;
}

} // namespace convscope::lab
