#pragma once

#include <QMenu>
#include <functional>

namespace convscope {

/// Where file dialogs start: the folder that was last used.
QString lastFolder();
void rememberFolderOf(const QString& path);

/// Asks for one file to read, or `several`. It starts in `folder`, or where the user last was.
void chooseSources(QWidget* window, const QString& title, const QString& filter,
                   const std::function<void(const QStringList&)>& chosen, bool several = false,
                   const QString& folder = {});

/// Asks for a file to write. The chosen filter's extension is added if none is typed.
void chooseTarget(QWidget* window, const QString& title, const QString& name, const QStringList& filters,
                  const std::function<void(const QString&)>& chosen);

/// Adds an entry that does so.
QAction* addExport(QMenu& menu, QWidget* window, const QString& text, const QString& name,
                   const QStringList& filters, const std::function<void(const QString&)>& write);

} // namespace convscope
