#pragma once

#include <QAbstractListModel>

#include "ui/model/document.h"

namespace convscope {

class StepsModel : public QAbstractListModel {
    Q_OBJECT

public:
    enum Role { DetailRole = Qt::UserRole, ShapeRole };

    explicit StepsModel(Document& document, QObject* parent = nullptr);

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(rows_.size());
    }
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    Qt::DropActions supportedDropActions() const override { return Qt::MoveAction; }
    bool moveRows(const QModelIndex& sourceParent, int sourceRow, int count,
                  const QModelIndex& destinationParent, int destinationRow) override;

private:
    struct Row {
        QString title, detail, shape;
    };

    void refresh();

    Document& document_;
    std::vector<Row> rows_;
};

/// "2  conv", "1  cat.png", with its name if it has one.
QString stepTitle(const Experiment& experiment, int step);

} // namespace convscope
