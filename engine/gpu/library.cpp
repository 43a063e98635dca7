#include "engine/gpu/library.h"

#include <QDir>
#include <QStandardPaths>

#include "engine/core/error.h"
#include "engine/core/platform.h"

namespace convscope {
namespace {

/// The existing folders under `root` that match a pattern such as "lib/python3*/site-packages", newest first.
QStringList matching(const QString& root, const QString& pattern) {
    QStringList folders{root};
    for (const QString& part : pattern.split(u'/')) {
        QStringList deeper;
        for (const QString& folder : folders) {
            for (const QFileInfo& entry : QDir(folder).entryInfoList(
                     {part}, QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name | QDir::Reversed)) {
                deeper << entry.filePath();
            }
        }
        folders = deeper;
    }
    return folders;
}

QStringList usualFolders() {
    QStringList roots{"/usr/local/cuda", QDir::home().filePath(".local")};
    for (const char* variable : {"CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX", "VIRTUAL_ENV"})
        roots.prepend(qEnvironmentVariable(variable));
    for (const char* python : {"python3", "python"}) {
        const QString folder = QStandardPaths::findExecutable(python).section(u'/', 0, -2);
        roots << folder.section(u'/', 0, -2) << folder;
    }
    roots << matching(qEnvironmentVariable("ProgramFiles", "/nonexistent"), "NVIDIA/CUDNN/v9*");

    QStringList folders;
    for (const QString& root : roots) {
        if (!QDir::isAbsolutePath(root)) continue;
        for (const char* pattern : {"lib64", "lib", "bin", "bin/*", "bin/*/x64", "Library/bin",
                                    "lib/python3*/*-packages/nvidia/*/lib", "Lib/site-packages/nvidia/*/bin",
                                    "Lib/site-packages/torch/lib"}) {
            folders << matching(root, pattern);
        }
    }
    folders.removeDuplicates();
    return folders;
}

} // namespace

std::optional<Library> Library::open(const QString& nameOrPath) {
    void* handle = platform::openLibrary(nameOrPath);
    return handle == nullptr ? std::nullopt : std::optional(Library(nameOrPath, handle));
}

std::optional<Library> Library::find(const QString& fileName, const QString& preferredFolder) {
    const auto firstIn = [&](const QStringList& folders) -> std::optional<Library> {
        for (const QString& folder : folders) {
            if (!QDir::isAbsolutePath(folder)) continue; // a relative one would lie in the working directory
            if (std::optional<Library> library = open(QDir(folder).filePath(fileName))) return library;
        }
        return std::nullopt;
    };
    const QStringList named = qEnvironmentVariable("CONVSCOPE_CUDA_LIBRARIES").split(QDir::listSeparator());
    if (std::optional<Library> library = firstIn(QStringList(preferredFolder) + named)) return library;
    if (std::optional<Library> library = open(fileName)) return library;
    return firstIn(usualFolders());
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
