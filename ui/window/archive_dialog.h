#pragma once

#include <QCheckBox>
#include <QDialog>
#include <QTreeWidget>

#include "engine/io/archive.h"
#include "ui/view/map_canvas.h"

namespace convscope {

/// Lists an archive's tensors. Only the one that is selected is read, for its preview.
class ArchiveDialog : public QDialog {
    Q_OBJECT

public:
    ArchiveDialog(const QString& path, std::vector<ArchiveMember> members, Worker& reader, QWidget* parent);

    /// The selected tensor, and then its bias if that is wanted too, as FILE#NAME.
    QStringList references() const;

private:
    const ArchiveMember* current() const;
    void preview();

    QString path_;
    std::vector<ArchiveMember> members_;
    Worker& reader_;
    ViewState view_;
    QTreeWidget* list_ = new QTreeWidget;
    MapCanvas* canvas_;
    QCheckBox* withBias_ = new QCheckBox;
};

} // namespace convscope
