#include "ui/panels/timings_panel.h"

#include <QHeaderView>

#include "ui/view/theme.h"
#include "ui/view/widgets.h"

namespace convscope {

TimingsPanel::TimingsPanel(Lab& lab) : bench_(lab.bench()), lab_(lab) {
    const QStringList headings{tr("Compute"), tr("Upload"), tr("Download"), tr("First run"), tr("Method")};
    const QStringList tips{tr("The median, from inputs on the device to the result there, ± half the "
                              "distance between the quartiles"),
                           tr("Copying the input and weights to the GPU"), tr("Copying the result back"),
                           tr("With allocation, loading of kernels and any search for an algorithm"),
                           tr("How each step was computed")};
    table_->setColumnCount(static_cast<int>(headings.size()));
    table_->setHorizontalHeaderLabels(headings);
    for (int column = 0; column < tips.size(); ++column)
        table_->horizontalHeaderItem(column)->setToolTip(tips[column]);
    table_->setAccessibleName(tr("Timings table"));
    table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table_->setTabKeyNavigation(false);
    table_->setShowGrid(false);
    table_->setWordWrap(false);
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    QHBoxLayout* layout = row({plot_, table_}, 10);
    layout->setContentsMargins(8, 6, 8, 4);
    layout->setStretch(0, 2);
    layout->setStretch(1, 3);
    setLayout(layout);
    auto* refresher = new Refresher(this, [this] { refresh(); });
    refresher->follow(bench_.results, &Results::columnChanged);
    refresher->follow(lab, &Lab::ownChanged);
    refresher->follow(bench_.backends, &Backends::changed);
}

void TimingsPanel::refresh() {
    TimingRows rows;
    for (const QString& backend : bench_.backends.shown()) {
        const std::optional<Measurement>& measured = bench_.results.column(backend).measurement;
        rows.emplace_back(labelled(backend, measured ? precisionLabel(measured->stages) : QString()),
                          measured && measured->verdict.passed() ? *measured : Measurement());
    }
    if (const auto own = lab_.ownRow()) rows.push_back(*own);
    plot_->setChart(timingBars(rows));
    fillTable(rows);
}

void TimingsPanel::fillTable(const TimingRows& rows) {
    table_->setRowCount(static_cast<int>(rows.size()));
    table_->verticalHeader()->setDefaultSectionSize(3 * em(this) / 2);
    for (int index = 0; index < std::ssize(rows); ++index) {
        const auto& [backend, measured] = rows[index];
        const auto timeOf = [](const Samples& samples) {
            return samples.count > 0 ? durationText(samples.median) : QString("–");
        };
        QStringList methods;
        for (const StageReport& stage : measured.stages) methods << stage.text(measured.backend);
        const bool timed = measured.compute.count > 0;
        const QString spread =
            measured.compute.count > 1 ? fill(" ±%1%", qRound(50 * measured.compute.spread())) : QString();
        const QStringList cells{timeOf(measured.compute) + spread, timeOf(measured.upload),
                                timeOf(measured.download),
                                timed ? durationText(measured.firstRunSeconds) : "–", methods.join("; ")};
        const QString tip =
            timed ? fill(tr("%1\nThe median of %2 runs, at %3 GFLOP/s\n%4"), measured.device,
                         measured.compute.count, toText(measured.flops / measured.compute.median / 1e9, 4),
                         methods.join(u'\n'))
                  : QString();
        table_->setVerticalHeaderItem(index, new QTableWidgetItem(backend));
        for (int column = 0; column < cells.size(); ++column) {
            auto* item = new QTableWidgetItem(cells[column]);
            item->setToolTip(tipText(tip));
            table_->setItem(index, column, item);
        }
    }
    for (int column = 0; column + 1 < table_->columnCount(); ++column)
        table_->setColumnWidth(column, (column == 0 ? 13 : 10) * em(this) / 2);
}

} // namespace convscope
