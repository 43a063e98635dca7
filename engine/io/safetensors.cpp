#include "engine/io/safetensors.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "engine/io/file_limits.h"
#include "engine/io/files.h"
#include "engine/io/reference.h"

namespace convscope::io {
namespace {

constexpr int safetensorsLengthBytes = 8;

struct SafetensorsEntry : ArchiveMember {
    /// From the start of the file.
    int64_t offset = 0;
};

[[noreturn]] void failAsDamagedEntry(const QString& name, const QString& field) {
    fail(QObject::tr("Its header is damaged: \"%1\" has no valid %2."), name, field);
}

std::vector<int64_t> wholeNumbers(const QJsonValue& entry, const QString& name, const QString& field) {
    if (!entry[field].isArray()) failAsDamagedEntry(name, field);
    std::vector<int64_t> numbers;
    for (const auto& value : entry[field].toArray()) {
        numbers.push_back(value.toInteger(-1));
        if (numbers.back() < 0) failAsDamagedEntry(name, field);
    }
    return numbers;
}

SafetensorsEntry parseSafetensorsEntry(const QString& name, const QJsonValue& json, const QIODevice& file) {
    SafetensorsEntry entry{{name, wholeNumbers(json, name, "shape"), json[u"dtype"].toString().toLower()}};
    checkAxes(entry.shape);
    if (entry.type.isEmpty()) failAsDamagedEntry(name, "dtype");

    const std::vector<int64_t> span = wholeNumbers(json, name, "data_offsets");
    const auto type = storedTypeNamed(entry.type);
    if (span.size() != 2 || span[0] > span[1]) failAsDamagedEntry(name, "data_offsets");
    checkPromise(span[1], file.bytesAvailable());
    if (type && span[1] - span[0] != elementCount(entry.shape) * sizeOf(*type)) {
        fail(QObject::tr("Its header is damaged: \"%1\" is %2 of %3, which does not take %4 bytes."), name,
             entry.shape, entry.type, span[1] - span[0]);
    }
    entry.offset = file.pos() + span[0];
    return entry;
}

std::vector<SafetensorsEntry> readSafetensorsHeader(QIODevice& file) {
    const int64_t length = readLength(file, safetensorsLengthBytes);
    checkPromise(length, file.bytesAvailable());
    checkByteLimit(QObject::tr("Its header"), length, limit::safetensorsHeaderBytes);
    QJsonParseError error;
    const QJsonObject header = QJsonDocument::fromJson(readExactly(file, length), &error).object();
    if (error.error != QJsonParseError::NoError) {
        fail(QObject::tr("Its header is damaged (%1)."), error.errorString());
    }
    std::vector<SafetensorsEntry> entries;
    for (auto item = header.begin(); item != header.end(); ++item) {
        if (item.key() == "__metadata__") continue;
        entries.push_back(parseSafetensorsEntry(item.key(), item.value(), file));
    }
    return entries;
}

} // namespace

bool isSafetensors(const QByteArray& head) {
    // There is no signature, but no text has bytes like a length's just before the start of a JSON object.
    const QByteArray length = head.left(safetensorsLengthBytes);
    const QByteArray json = head.mid(safetensorsLengthBytes).simplified().replace(' ', "");
    return (length.contains('\0') || length.contains('\xFF')) &&
           (json.startsWith("{\"") || json.startsWith("{}"));
}

std::vector<ArchiveMember> listSafetensors(QIODevice& file) {
    const std::vector<SafetensorsEntry> entries = readSafetensorsHeader(file);
    return {entries.begin(), entries.end()};
}

Asset readSafetensors(QIODevice& file, const QString& member) {
    const std::vector<SafetensorsEntry> entries = readSafetensorsHeader(file);
    const SafetensorsEntry& entry = entries[chooseMember(entries, member)];
    const auto type = storedTypeNamed(entry.type);
    if (entry.type == "c64") fail(QObject::tr("It holds complex numbers. Save x.real or x.abs() instead."));
    if (!type) fail(QObject::tr("Its type, %1, cannot be read. Save x.float() instead."), entry.type);
    if (!file.seek(entry.offset)) failAsCutShort();
    return {.content = readValues(file, entry.shape, *type, QSysInfo::LittleEndian),
            .storedAsF64 = type == StoredType::F64};
}

} // namespace convscope::io
