#include "ui/panels/steps_panel.h"

#include <QDropEvent>
#include <QPainter>
#include <QStyledItemDelegate>

#include "engine/ops/operation.h"
#include "ui/model/steps_model.h"
#include "ui/view/theme.h"

namespace convscope {
namespace {

class StepDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return {1, static_cast<int>(linesOf(option, index).size()) * option.fontMetrics.height() + 12};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->setPen(option.state.testFlag(QStyle::State_HasFocus) ? theme().accent : theme().border);
            painter->setBrush(theme().field);
            painter->drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -1.5), 5, 5);
            painter->fillRect(
                QRect(option.rect.left() + 1, option.rect.top() + 7, 3, option.rect.height() - 14),
                theme().accent);
        }
        QRect line(option.rect.left() + 10, option.rect.top() + 6, option.rect.width() - 14,
                   option.fontMetrics.height());
        const QStringList lines = linesOf(option, index);
        for (qsizetype at = 0; at < lines.size(); ++at) {
            painter->setFont(scaledFont(option.font, at == 0 ? 1 : 0.9, at == 0));
            painter->setPen(at == 0 ? theme().text : theme().muted);
            const Qt::TextElideMode elision =
                at == 0 || lines[at].startsWith(u'→') ? Qt::ElideMiddle : Qt::ElideRight;
            painter->drawText(line, Qt::AlignVCenter,
                              painter->fontMetrics().elidedText(lines[at], elision, line.width()));
            line.translate(0, line.height());
        }
        painter->restore();
    }

private:
    /// A long name, as the layers of a model have, takes the place of the settings.
    static QStringList linesOf(const QStyleOptionViewItem& option, const QModelIndex& index) {
        QStringList lines{index.data().toString(), index.data(StepsModel::DetailRole).toString(),
                          index.data(StepsModel::ShapeRole).toString()};
        const qsizetype arrow = lines[0].indexOf(u" → ");
        if (arrow >= 0 && lines[0].size() * option.fontMetrics.averageCharWidth() > option.widget->width()) {
            lines[1] = lines[0].sliced(arrow + 1);
            lines[0].truncate(arrow);
        }
        lines.removeAll(QString());
        return lines;
    }
};

} // namespace

StepsPanel::StepsPanel(Document& document) : document_(document) {
    list_->setModel(new StepsModel(document, this));
    list_->setItemDelegate(new StepDelegate(this));
    list_->setAccessibleName(tr("Steps"));
    list_->setDragDropMode(QAbstractItemView::InternalMove);
    list_->setResizeMode(QListView::Adjust);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);

    auto* add = new QPushButton(tr("Add a step"));
    add->setToolTip(tr("Add a step after the selected one"));
    add->setMenu(freshMenu(add, [this](QMenu& menu) { fillAddMenu(menu); }));
    QVBoxLayout* layout = cardLayout(this);
    layout->addLayout(row({headingLabel(tr("Steps")), nullptr,
                           toolButton("↑", tr("Move the step up"), [this] { moveSelected(-1); }),
                           toolButton("↓", tr("Move the step down"), [this] { moveSelected(1); }),
                           toolButton("×", tr("Remove the step"), [this] { removeSelected(); })},
                          0));
    layout->addWidget(add);
    layout->addWidget(list_, 1);

    const auto followDocument = [this] {
        list_->doItemsLayout();
        list_->setCurrentIndex(list_->model()->index(document_.selected(), 0));
    };
    connect(&document, &Document::changed, this, followDocument);
    connect(list_->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& current) { document_.select(current.row()); });
    followDocument();
    // The selection may have moved while the list was hidden.
    (new Refresher(this, [this] {
        list_->scrollTo(list_->currentIndex());
    }))->follow(document, &Document::changed);
}

void StepsPanel::fillAddMenu(QMenu& menu) {
    std::map<QString, QMenu*> groups;
    for (const Operation& operation : operations()) {
        if (operation.name == inputOperation) continue;
        const bool isProduct = operation.group == findOperation("conv")->group;
        QMenu*& group = groups[operation.group];
        if (group == nullptr) group = isProduct ? &menu : menu.addMenu(operation.group);
        group->addAction(operation.name + u'\t' + operation.summary, this, [this, name = operation.name] {
            document_.apply(withStepAdded(document_.experiment(), document_.selected(), name));
        });
    }
    QMenu* inputs = menu.addMenu(tr("Another input"));
    inputs->addAction(tr("A file…"), this, &StepsPanel::inputFileWanted);
    for (const Preset& preset : presets()) {
        if (preset.kind != Preset::Kind::Generator) continue;
        inputs->addAction(preset.name + u'\t' + preset.summary, this, [this, name = preset.name] {
            document_.apply(withInputAdded(document_.experiment(), {name}));
        });
    }
}

int StepsPanel::stepAt(QPoint onScreen) const {
    const QPoint point = list_->viewport()->mapFromGlobal(onScreen);
    return list_->viewport()->rect().contains(point) ? list_->indexAt(point).row() : -1;
}

void StepsPanel::removeSelected() {
    document_.apply(withStepRemoved(document_.experiment(), document_.selected()));
}

void StepsPanel::moveSelected(int places) {
    const int from = document_.selected();
    document_.apply(
        withStepMoved(document_.experiment(), from, std::clamp(from + places, 0, document_.stepCount() - 1)));
}

} // namespace convscope
