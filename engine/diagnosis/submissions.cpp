#include <QDirIterator>

#include "engine/core/error.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/io/file_limits.h"
#include "engine/io/files.h"
#include "engine/io/text/csv_writer.h"

namespace convscope {
namespace {

const char* const headings = "file,verdict,error,tolerance,cause,details\n";

/// By their paths within `folder`. Hidden files and those that macOS adds to a ZIP are nobody's answer.
QStringList submissionsIn(const QDir& folder, const QString& report) {
    QStringList paths;
    for (QDirIterator files(folder.absolutePath(), QDir::Files, QDirIterator::Subdirectories);
         files.hasNext();) {
        const QString path = folder.relativeFilePath(files.next());
        if (files.fileInfo() == QFileInfo(report)) {
            if (!io::openFile(report)->read(100).contains(QByteArray(headings).trimmed()))
                fail(QObject::tr("The report would replace the submission %1. Give it another name."), path);
        } else if (!path.contains("__MACOSX/") && !files.fileName().startsWith(u'.')) {
            paths << path;
        }
        if (paths.size() > io::limit::submissions)
            fail(QObject::tr("%1 holds more than the limit of %2 files."), folder.path(),
                 io::limit::submissions);
    }
    if (paths.isEmpty()) fail(QObject::tr("%1 holds no files."), folder.path());
    paths.sort(Qt::CaseInsensitive);
    return paths;
}

} // namespace

bool examineSubmissions(Examiner& examiner, const QString& folder, const QString& report, QString& csv) {
    csv = headings;
    bool allMatch = true;
    Progress progress;
    for (const QString& path : submissionsIn(folder, report)) {
        QStringList cells{path, "unreadable", {}, {}, {}, {}};
        const auto failure = failureOf([&] {
            const Diagnosis found = examiner.examine(*readAsset(QDir(folder).filePath(path)), progress);
            cells =
                QStringList{path,
                            found.verdict.passed() ? "match" : "mismatch",
                            found.verdict.checked > 0 ? toText(found.verdict.error, 3) : QString(),
                            toText(found.tolerance, 3),
                            found.verdict.passed() || !found.causes.empty() ? found.causeNames() : "unknown",
                            found.verdict.passed() ? QString() : found.text(QFileInfo(path).fileName())};
        });
        if (failure) cells.back() = *failure;
        allMatch &= cells[1] == "match";
        for (QString& cell : cells) cell = io::csvCell(cell.replace(u'\n', u' '));
        csv += cells.join(u',') + u'\n';
    }
    return allMatch;
}

} // namespace convscope
