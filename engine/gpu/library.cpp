#include "engine/gpu/library.h"

#include <QDir>

#include "engine/core/error.h"
#include "engine/core/platform.h"
#include "engine/core/site.h"
#include "engine/gpu/library_folders.h"

namespace convscope {

std::optional<Library> Library::open(const QString& nameOrPath) {
    void* handle = platform::openLibrary(nameOrPath);
    return handle == nullptr ? std::nullopt : std::optional(Library(nameOrPath, handle));
}

std::optional<Library> Library::find(const QString& fileName, const QString& preferredFolder) {
    const auto firstIn = [&](const QStringList& folders) -> std::optional<Library> {
        for (const QString& folder : folders) {
            if (std::optional<Library> library = open(QDir(folder).filePath(fileName))) return library;
        }
        return std::nullopt;
    };
    QStringList named;
    if (!preferredFolder.isEmpty()) named << preferredFolder;
    for (const QString& root : site::namedLibraryFolders()) named << libraryFoldersIn(root);
    if (std::optional<Library> library = firstIn(named)) return library;
    if (std::optional<Library> library = open(fileName)) return library;
    return firstIn(usualLibraryFolders());
}

QString Library::folder() const {
    return path_.section(u'/', 0, -2);
}

void* Library::address(const char* name) const {
    void* found = platform::findSymbol(handle_, name);
    if (found == nullptr)
        fail(QObject::tr("%1 has no %2, so it is too old or damaged. Install a current version."), path_,
             QString(name));
    return found;
}

} // namespace convscope
