#include "ui/window/file_dialogs.h"

#include <QFileDialog>
#include <QSettings>

#include "engine/core/site.h"

namespace convscope {

QString lastFolder() {
    return QSettings().value("folder", QDir::homePath()).toString();
}

void rememberFolderOf(const QString& path) {
    if (!site::isHandedOut(path)) QSettings().setValue("folder", QFileInfo(path).absolutePath());
}

void chooseSources(QWidget* window, const QString& title, const QString& filter,
                   const std::function<void(const QStringList&)>& chosen, bool several,
                   const QString& folder) {
    auto* dialog = new QFileDialog(window, title, folder.isEmpty() ? lastFolder() : folder,
                                   filter + ";;" + QObject::tr("All files") + " (*)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(several ? QFileDialog::ExistingFiles : QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::filesSelected, window, [chosen](const QStringList& paths) {
        rememberFolderOf(paths[0]);
        chosen(paths);
    });
    dialog->open();
}

void chooseTarget(QWidget* window, const QString& title, const QString& name, const QStringList& filters,
                  const std::function<void(const QString&)>& chosen) {
    auto* dialog = new QFileDialog(window, title, lastFolder());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    // Through the dialog, so that its warning about overwriting is for the file that will be written.
    const auto useSuffixOf = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section(u'.', -1).chopped(1));
    };
    useSuffixOf(filters[0]);
    dialog->selectFile(name);
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, useSuffixOf);
    QObject::connect(dialog, &QFileDialog::fileSelected, window, [chosen](const QString& path) {
        rememberFolderOf(path);
        chosen(path);
    });
    dialog->open();
}

QAction* addExport(QMenu& menu, QWidget* window, const QString& text, const QString& name,
                   const QStringList& filters, const std::function<void(const QString&)>& write) {
    return menu.addAction(text, window,
                          [=] { chooseTarget(window, QObject::tr("Export"), name, filters, write); });
}

} // namespace convscope
