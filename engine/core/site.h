#pragma once

#include <QStringList>

/// What an administrator has set up for every user of this PC. QSettings reads such machine-wide defaults
/// wherever the user has made no choice.
namespace convscope::site {

/// Where a teacher leaves experiments and pictures for the class. Empty if there is none. It may lie on a
/// share that cannot be reached.
QString courseFolder();

/// Whether `path` is the course's or was installed with the program. Such a file opens as a copy, and is
/// never saved over.
bool isHandedOut(const QString& path);

/// The folders that were named for NVIDIA's libraries: by the environment, the user and the administrator.
QStringList namedLibraryFolders();
/// Keeps the user's own choice.
void nameLibraryFolder(const QString& folder);

} // namespace convscope::site
