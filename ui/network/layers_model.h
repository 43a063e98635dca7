#pragma once

#include <QAbstractTableModel>
#include <QImage>

#include "engine/inspect/costs.h"
#include "ui/model/workbench.h"

namespace convscope {

/// A row for each step: what it yields, what it costs, and its time on each back end that is shown.
class LayersModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// The back ends' columns follow these.
    enum Column { Name, Thumbnail, Size, Parameters, Flops, Memory, FirstTime };
    /// A cell's value over the largest in its column.
    static constexpr int shareRole = Qt::UserRole;

    LayersModel(Workbench& bench, QObject* parent);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    /// Catches up with the document. Nothing is computed until this is called, so a hidden overview costs
    /// nothing.
    void refresh();
    /// Thumbnails are made only for these rows. `size` is in the screen's pixels.
    void showRows(int first, int last, QSize size);
    void stopWork();
    /// The totals, and how far the timings are.
    QString summary() const;
    bool isComplete() const;

private:
    struct Picture {
        QByteArray key;
        QImage image;
    };
    struct Timing {
        QByteArray key;
        std::optional<Measurement> measurement;
        QString failure;
    };

    void time(const QString& backend);
    void fetchThumbnail();
    std::optional<int> staleRow() const;
    std::optional<double> amountAt(int step, int column) const;
    QString textAt(int step, int column) const;
    void findLargest();

    Workbench& bench_;
    Experiment experiment_;
    std::shared_ptr<const Plan> plan_;
    std::vector<StepCost> costs_;
    QStringList backends_;
    std::map<QString, Timing> timings_;
    std::vector<Picture> pictures_;
    std::vector<double> largest_;
    Style style_;
    int firstShown_ = 0;
    int lastShown_ = -1;
    QSize thumbnailSize_;
    bool fetching_ = false;
};

} // namespace convscope
