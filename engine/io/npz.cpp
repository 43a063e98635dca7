#include "engine/io/npz.h"

#include <QSet>

#include "engine/io/file_limits.h"
#include "engine/io/files.h"
#include "engine/io/loaders.h"
#include "engine/io/npy.h"
#include "engine/io/reference.h"
#include "engine/io/zip.h"

namespace convscope::io {
namespace {

constexpr QStringView npySuffix = u".npy";

/// Without their suffix. Other ZIP files that people bring are refused with what to do.
QStringList npzNames(const ZipReader& zip) {
    QStringList names;
    const QStringList members = zip.names();
    for (const QString& member : members) {
        if (member.endsWith("/data.pkl")) failAsPickle();
        if (member == "xl/workbook.xml" || member == "content.xml") {
            fail(QObject::tr("It is a workbook. Save the sheet as CSV, or copy and paste its cells."));
        }
        if (member.endsWith(npySuffix)) names << member.chopped(npySuffix.size());
    }
    if (names.isEmpty()) fail(QObject::tr("It is a ZIP archive with no .npy files in it."));
    return names;
}

} // namespace

std::vector<ArchiveMember> listNpz(QIODevice& file) {
    const ZipReader zip(file);
    std::vector<ArchiveMember> members;
    for (const QString& name : npzNames(zip)) {
        namingFailures(name, [&] { members.push_back(describeNpy(*zip.open(name + npySuffix.toString()))); });
        members.back().name = name;
    }
    return members;
}

Asset readNpz(QIODevice& file, const QString& member) {
    const ZipReader zip(file);
    const QStringList names = npzNames(zip);
    const QString& name = names[static_cast<qsizetype>(chooseName(names, member))];
    return readNpy(*zip.open(name + npySuffix.toString(), limit::archiveMemberBytes));
}

void writeNpz(QIODevice& file, const std::vector<NamedTensor>& tensors) {
    std::vector<ZipEntry> entries;
    QSet<QString> taken;
    for (const NamedTensor& named : tensors) {
        const QString wanted = named.name.isEmpty() ? fill("arr_%1", entries.size()) : named.name;
        QString name = wanted;
        for (int copy = 2; taken.contains(name); ++copy) name = fill("%1_%2", wanted, copy);
        taken.insert(name);
        entries.push_back({name + npySuffix.toString(), npyBytes(named.tensor), /*compress=*/false});
    }
    writeZip(file, entries);
}

} // namespace convscope::io
