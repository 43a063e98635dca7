#include "ui/window/archive_dialog.h"

#include <QDialogButtonBox>
#include <QFileInfo>
#include <QHeaderView>
#include <QLineEdit>

#include "engine/core/error.h"
#include "engine/io/read_options.h"
#include "ui/view/theme.h"
#include "ui/view/widgets.h"

namespace convscope {

ArchiveDialog::ArchiveDialog(const QString& path, std::vector<ArchiveMember> members, Worker& reader,
                             QWidget* parent)
    : QDialog(parent),
      path_(path),
      members_(std::move(members)),
      reader_(reader),
      canvas_(new MapCanvas(view_, reader)) {
    setWindowTitle(QFileInfo(path).fileName());
    setAttribute(Qt::WA_DeleteOnClose);
    resize(52 * em(this), 28 * em(this));
    list_->setHeaderLabels({tr("Name"), tr("Shape"), tr("Type")});
    list_->setRootIsDecorated(false);
    list_->setUniformRowHeights(true);
    list_->setAccessibleName(tr("Tensors"));
    for (const ArchiveMember& member : members_)
        list_->addTopLevelItem(new QTreeWidgetItem({member.name, toText(member.shape), member.type}));
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    canvas_->setWindow(MapCanvas::Window{});
    canvas_->setAccessibleName(tr("Preview"));
    withBias_->setChecked(true);

    auto* search = new QLineEdit;
    search->setPlaceholderText(tr("Search"));
    search->setAccessibleName(tr("Search"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    auto* layout = new QGridLayout(this);
    layout->addWidget(search, 0, 0);
    layout->addWidget(list_, 1, 0);
    layout->addWidget(canvas_, 0, 1, 2, 1);
    layout->addWidget(withBias_, 2, 0);
    layout->addWidget(buttons, 2, 1);
    layout->setColumnStretch(0, 4);
    layout->setColumnStretch(1, 3);

    connect(search, &QLineEdit::textChanged, this, [this](const QString& text) {
        for (int at = 0; at < std::ssize(members_); ++at)
            list_->topLevelItem(at)->setHidden(!members_[at].name.contains(text, Qt::CaseInsensitive));
    });
    connect(list_, &QTreeWidget::currentItemChanged, this, &ArchiveDialog::preview);
    connect(list_, &QTreeWidget::itemDoubleClicked, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    const auto filters =
        std::ranges::find_if(members_, [](const ArchiveMember& member) { return member.shape.size() == 4; });
    list_->setCurrentItem(
        list_->topLevelItem(filters == members_.end() ? 0 : static_cast<int>(filters - members_.begin())));
    list_->setFocus();
}

const ArchiveMember* ArchiveDialog::current() const {
    return list_->currentItem() == nullptr ? nullptr : &members_[list_->currentIndex().row()];
}

QStringList ArchiveDialog::references() const {
    if (current() == nullptr) return {};
    QStringList chosen{path_ + u'#' + current()->name};
    if (const std::optional<QString> bias = biasOf(members_, current()->name); bias && withBias_->isChecked())
        chosen << path_ + u'#' + *bias;
    return chosen;
}

void ArchiveDialog::preview() {
    constexpr int64_t largestPreview = 16'000'000;
    if (current() == nullptr) return;
    const std::optional<QString> bias = biasOf(members_, current()->name);
    withBias_->setVisible(bias.has_value());
    withBias_->setText(literal(fill(tr("With its bias, %1"), bias.value_or(QString()))));
    const auto show = [this](const MapsPtr& maps, const QString& message) {
        canvas_->setLook(maps ? Look{maps, nullptr, {}, maps->channels() == 3} : Look());
        canvas_->setMessage(message);
    };
    if (elementCount(current()->shape) > largestPreview) {
        reader_.cancel(this, {});
        return show(nullptr, tr("Too large to preview"));
    }
    reader_.request(
        this, {}, Worker::Urgency::Now,
        [reference = references()[0]](Progress&) {
            const Tensor tensor = toTensor(*readAsset(reference), {}, DType::F32);
            if (tensor.count() == 0) fail(tr("It is empty."));
            // Filters that are H×W×in×out have their two small, equal axes first.
            const Shape& shape = tensor.shape();
            const bool channelsLast = shape.size() == 4 && shape[0] == shape[1] && shape[2] != shape[3];
            return Maps::of(channelsLast ? tensor.permuted({3, 2, 0, 1}) : tensor);
        },
        [show](const MapsPtr& maps) { show(maps, {}); },
        [show](const QString& failure) { show(nullptr, failure); });
}

} // namespace convscope
