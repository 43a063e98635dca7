#include "engine/gpu/library_folders.h"

#include <QDir>
#include <QStandardPaths>

#include "engine/core/platform.h"
#include "engine/core/text.h"

namespace convscope {
namespace {

/// The existing folders that match a path such as "/opt/lib/python3*/site-packages", newest first.
QStringList matching(const QString& pattern) {
    const qsizetype star = pattern.indexOf(u'*');
    if (star < 0) return QFileInfo(pattern).isDir() ? QStringList(QDir::cleanPath(pattern)) : QStringList();
    const qsizetype wildPart = pattern.lastIndexOf(u'/', star) + 1;
    const QDir parent(pattern.first(wildPart));
    const QString rest = pattern.sliced(wildPart);
    QStringList folders;
    for (const QString& name : parent.entryList({rest.section(u'/', 0, 0)}, QDir::Dirs | QDir::NoDotAndDotDot,
                                                QDir::Name | QDir::Reversed)) {
        if (!name.contains(u'*')) folders << matching(parent.filePath(name) + u'/' + rest.section(u'/', 1));
    }
    return folders;
}

} // namespace

QStringList libraryFoldersIn(const QString& root) {
    if (!QDir::isAbsolutePath(root)) return {}; // a relative one would lie in the working directory
    QStringList folders;
    for (const QString& each : matching(QDir::cleanPath(root))) {
        for (const QString& pattern : platform::libraryPatterns(CONVSCOPE_CUDA_MAJOR))
            folders << matching(each + u'/' + pattern);
    }
    return folders;
}

QStringList usualLibraryFolders() {
    QStringList roots;
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX", "CUDNN_PATH", "CUDA_HOME", "CUDA_PATH"})
        roots << qEnvironmentVariable(variable);
    for (const char* python : {"python3", "python"}) {
        const QString folder = QStandardPaths::findExecutable(python).section(u'/', 0, -2);
        roots << folder.section(u'/', 0, -2) << folder;
    }
    roots << platform::installationPatterns();
    for (const char* conda : {"miniforge3", "miniconda3", "anaconda3", "micromamba", ".conda"}) {
        const QString base = platform::homeFolder() + u'/' + conda;
        roots << base << base + "/envs/*";
    }

    QStringList folders;
    for (const QString& root : roots) folders << libraryFoldersIn(root);
    folders.removeDuplicates();
    return folders;
}

QString pipPackage(const QString& library) {
    // From CUDA 13 on, only cuDNN's name says which CUDA it is for.
    const bool hasSuffix = CONVSCOPE_CUDA_MAJOR < 13 || library == "cudnn";
    return "nvidia-" + library + (hasSuffix ? "-cu" + toText(CONVSCOPE_CUDA_MAJOR) : QString());
}

QString howToAdd(const QString& library) {
    return fill(QObject::tr("Run “pip install %1” or use NVIDIA's installer. If it lies elsewhere, name its "
                            "folder under “GPU libraries” in the Help menu, or in CONVSCOPE_CUDA_LIBRARIES."),
                pipPackage(library));
}

} // namespace convscope
