#include "ui/lessons/lesson_gallery.h"

#include <QDialogButtonBox>
#include <QDir>
#include <QStyledItemDelegate>

#include "engine/core/site.h"
#include "engine/run/choose.h"
#include "ui/lessons/lesson_text.h"
#include "ui/network/thumbnail.h"
#include "ui/panels/looks.h"
#include "ui/view/theme.h"
#include "ui/view/widgets.h"

namespace convscope {
namespace {

constexpr int pathRole = Qt::UserRole;
constexpr int summaryRole = Qt::UserRole + 1;

QSize cardSize(int em) {
    return {14 * em, 23 * em / 2};
}

QRect pictureIn(const QRect& card, int em) {
    return {card.topLeft() + QPoint(em / 2, em / 2), QSize(card.width() - em, 6 * em)};
}

class CardDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return cardSize(option.fontMetrics.height());
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const int em = option.fontMetrics.height();
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(option.state.testFlag(QStyle::State_Selected) ? theme().accent : theme().border);
        painter->setBrush(option.state.testFlag(QStyle::State_MouseOver) ? theme().field : theme().panel);
        painter->drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
        const QRect picture = pictureIn(option.rect, em);
        painter->drawImage(picture, index.data(Qt::DecorationRole).value<QImage>());

        QRect text(picture.left(), picture.bottom() + em / 2, picture.width(), em);
        painter->setFont(scaledFont(option.font, 1, true));
        painter->setPen(theme().text);
        painter->drawText(
            text, Qt::AlignVCenter,
            painter->fontMetrics().elidedText(index.data().toString(), Qt::ElideRight, text.width()));
        painter->setFont(scaledFont(option.font, 0.9));
        painter->setPen(theme().muted);
        text.translate(0, em + 2);
        text.setHeight(3 * painter->fontMetrics().lineSpacing());
        painter->drawText(text, Qt::TextWordWrap, index.data(summaryRole).toString());
        painter->restore();
    }
};

} // namespace

QStringList LessonGallery::lessonFiles() {
    QStringList paths;
    for (const QString& folder : {site::courseFolder(), QString(":/lessons")}) {
        if (folder.isEmpty()) continue;
        for (const QFileInfo& file :
             QDir(folder).entryInfoList({"*.convscope"}, QDir::Files, QDir::Name | QDir::IgnoreCase))
            paths << file.filePath();
    }
    return paths;
}

LessonGallery::LessonGallery(Worker& reader, QWidget* parent) : QDialog(parent), reader_(reader) {
    setWindowTitle(tr("Lessons"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(QSize(78 * em(this), 41 * em(this)).boundedTo(parent->size()));
    list_->setAccessibleName(tr("Lessons"));
    list_->setItemDelegate(new CardDelegate(this));
    list_->setViewMode(QListView::IconMode);
    list_->setMovement(QListView::Static);
    list_->setResizeMode(QListView::Adjust);
    list_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    list_->setSpacing(em(this) / 3);
    list_->setMouseTracking(true);
    for (const QString& path : lessonFiles())
        (new QListWidgetItem(QFileInfo(path).completeBaseName(), list_))->setData(pathRole, path);
    list_->setCurrentRow(0);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(list_);
    layout->addWidget(buttons);
    connect(list_, &QListWidget::itemClicked, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::accepted, this,
            [this] { emit chosen(list_->currentItem()->data(pathRole).toString()); });
    connect(this, &QDialog::finished, this, [this] { reader_.cancel(this, {}); });
    describe(0);
}

void LessonGallery::describe(int index) {
    if (index == list_->count()) return;
    QListWidgetItem* const item = list_->item(index);
    const QSize size = pictureIn({QPoint(), cardSize(em(this))}, em(this)).size() * devicePixelRatioF();
    const auto work = [path = item->data(pathRole).toString(), size](Progress& progress) {
        const SavedExperiment saved = openExperiment(path);
        const Plan plan = makePlan(saved.experiment);
        const int step = std::clamp(Workbench::stepIn(saved), 0, static_cast<int>(plan.results.size()) - 1);
        Cache none(0);
        const MapsPtr maps = thumbnailMaps(evaluateStep(plan, step, "cpu", 0, none, progress).tensor);
        return std::pair(saved.experiment.lesson,
                         coverOf(lookOf(saved.experiment, plan, {}, step, maps), size));
    };
    reader_.request(
        this, {}, Worker::Urgency::Now, work,
        [this, item, index](const std::pair<QString, QImage>& found) {
            const auto [title, summary] = lessonTitleAndSummary(found.first);
            if (!title.isEmpty()) item->setText(title);
            item->setData(summaryRole, summary);
            item->setData(Qt::DecorationRole, found.second);
            describe(index + 1);
        },
        [this, item, index](const QString& failure) {
            item->setData(summaryRole, failure);
            describe(index + 1);
        });
}

} // namespace convscope
