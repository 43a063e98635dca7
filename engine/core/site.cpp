#include "engine/core/site.h"

#include <QCoreApplication>
#include <QDir>
#include <QSettings>

namespace convscope::site {
namespace {

constexpr const char* librariesKey = "cudaLibraries";

/// The samples and lessons lie in share/convscope beside bin, or else beside the program itself.
QDir installedFolder() {
    const QString program = QCoreApplication::applicationDirPath();
    const QDir shared(QDir::cleanPath(program + "/../share/convscope"));
    return shared.exists() ? shared : QDir(program);
}

QString pathSetting(const QSettings& settings, const char* key) {
    // In a settings file, commas make a list.
    return QDir::fromNativeSeparators(settings.value(key).toStringList().join(", "));
}

QString installedIfThere(const QString& name) {
    return installedFolder().exists(name) ? installedFolder().filePath(name) : QString();
}

} // namespace

QString courseFolder() {
    const QString named = pathSetting(QSettings(), "courseFolder");
    return named.isEmpty() ? installedIfThere("course")
                           : QDir::cleanPath(installedFolder().absoluteFilePath(named));
}

bool isHandedOut(const QString& path) {
    const QFileInfo course(courseFolder());
    const QFileInfo lessons(installedIfThere("lessons"));
    for (QDir above = QFileInfo(path).absoluteDir(); above.exists();) {
        const QFileInfo folder(above.path());
        if (folder == course || folder == lessons) return true;
        if (above.isRoot() || !above.cdUp()) break;
    }
    return false;
}

QStringList namedLibraryFolders() {
    QStringList folders = QDir::fromNativeSeparators(qEnvironmentVariable("CONVSCOPE_CUDA_LIBRARIES"))
                              .split(QDir::listSeparator());
    folders << pathSetting(QSettings(), librariesKey)
            << pathSetting(QSettings(QSettings::SystemScope), librariesKey) << installedIfThere("cuda");
    // A relative one would lie in the working directory.
    folders.removeIf([](const QString& folder) { return !QDir::isAbsolutePath(folder); });
    folders.removeDuplicates();
    return folders;
}

void nameLibraryFolder(const QString& folder) {
    QSettings().setValue(librariesKey, folder);
}

} // namespace convscope::site
