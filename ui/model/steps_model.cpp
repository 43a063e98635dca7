#include "ui/model/steps_model.h"

#include <QRegularExpression>

#include "engine/core/text.h"
#include "engine/ops/operation.h"

namespace convscope {
namespace {

QString detailOf(const Step& step) {
    QStringList parts;
    for (const Setting& setting : findOperation(step.operation)->settings) {
        const Value value = step.value(setting.key);
        if (value.text.isEmpty() || setting.key == "as") continue;
        const QString text =
            setting.holdsTensor() && !value.asset ? value.text.section(u':', 0, 0) : value.text;
        parts << (setting.key == "weights" ? text : setting.key + u' ' + text);
    }
    return parts.join(", ");
}

} // namespace

QString stepTitle(const Experiment& experiment, int step) {
    const Step& at = experiment.steps[step];
    QString title = at.operation;
    if (at.sources.size() == 1)
        title = at.sources[0].asset ? at.sources[0].text : at.sources[0].text.section(u':', 0, 0);
    if (at.sources.size() > 1) title = fill(QObject::tr("batch of %1"), at.sources.size());
    // PyTorch's older exporter names a tensor /layer1/layer1.0/conv1/Conv_output_0, which is mostly repeats.
    static const QRegularExpression repeats(R"((^|/)(\w+)(?=/\2\.)|(?<=.)/[A-Z]\w*_output_0$|_output_0$)");
    QString name = at.name().remove(repeats);
    while (name.startsWith(u'/')) name.remove(0, 1);
    return fill("%1  %2", step + 1, name.isEmpty() ? title : title + " → " + name);
}

StepsModel::StepsModel(Document& document, QObject* parent)
    : QAbstractListModel(parent), document_(document) {
    connect(&document, &Document::changed, this, &StepsModel::refresh);
    refresh();
}

void StepsModel::refresh() {
    std::vector<Row> rows;
    rows.reserve(document_.stepCount());
    for (int step = 0; step < document_.stepCount(); ++step) {
        rows.push_back({stepTitle(document_.experiment(), step), detailOf(document_.experiment().steps[step]),
                        toText(document_.plan()->resultOf(step).shape)});
    }
    const bool resized = rows.size() != rows_.size();
    if (resized) beginResetModel();
    rows_ = std::move(rows);
    if (resized) {
        endResetModel();
    } else {
        emit dataChanged(index(0), index(rowCount() - 1));
    }
}

QVariant StepsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Row& row = rows_[index.row()];
    const QString whole = QStringList{row.title, row.detail, row.shape}.join(u'\n');
    switch (role) {
        case Qt::DisplayRole: return row.title;
        case DetailRole: return row.detail;
        case ShapeRole: return row.shape;
        case Qt::AccessibleTextRole: return whole;
        case Qt::ToolTipRole: return "<p style='white-space:pre'>" + whole.toHtmlEscaped();
        default: return {};
    }
}

Qt::ItemFlags StepsModel::flags(const QModelIndex& index) const {
    return index.isValid() ? QAbstractListModel::flags(index) | Qt::ItemIsDragEnabled : Qt::ItemIsDropEnabled;
}

bool StepsModel::moveRows(const QModelIndex& /*sourceParent*/, int sourceRow, int count,
                          const QModelIndex& /*destinationParent*/, int destinationRow) {
    if (destinationRow < 0) destinationRow = rowCount();
    const int to = destinationRow > sourceRow ? destinationRow - 1 : destinationRow;
    return count == 1 && document_.apply(withStepMoved(document_.experiment(), sourceRow, to));
}

} // namespace convscope
