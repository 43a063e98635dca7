#include "ui/panels/stage_area.h"

namespace convscope {

StageArea::StageArea(Workbench& bench)
    : bench_(bench), input_(new InputPane(bench)), panes_(row({input_}, 5)) {
    const auto turn = [this](int pages) {
        const auto last = static_cast<int>((bench_.view.shape().maps - 1) / MapCanvas::tilesOnPage);
        bench_.view.setPage(std::clamp(bench_.view.page() + pages, 0, last));
    };
    pager_->setLayout(
        row({nullptr, toolButton("←", tr("Previous page of maps"), [turn] { turn(-1); }), pageLabel_,
             toolButton("→", tr("Next page of maps"), [turn] { turn(1); }), nullptr}));
    panes_->setStretch(0, 4);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(panes_, 1);
    layout->addWidget(pager_);
    connect(&bench.backends, &Backends::changed, this, &StageArea::refresh);
    connect(&bench.document, &Document::changed, this, &StageArea::refresh);
    connect(&bench.view, &ViewState::restyled, this, &StageArea::refresh);
    refresh();
}

void StageArea::refresh() {
    const QStringList shown = bench_.backends.shown();
    if (!std::ranges::equal(results_, shown, {}, &ResultPane::backend)) {
        qDeleteAll(results_);
        results_.clear();
        for (const QString& backend : shown) {
            results_.push_back(new ResultPane(bench_, backend));
            panes_->insertWidget(static_cast<int>(results_.size()), results_.back(), 5);
        }
    }
    // An input is the same on every back end, so it gets one pane and all the room.
    const bool isInput = bench_.document.selectedStep().isInput();
    const QString single = shown.contains(bench_.backends.primary()) ? bench_.backends.primary() : shown[0];
    input_->setVisible(!isInput);
    for (ResultPane* pane : results_) pane->setVisible(!isInput || pane->backend() == single);

    const int64_t maps = bench_.view.shape().maps;
    const int64_t first = int64_t{bench_.view.page()} * MapCanvas::tilesOnPage;
    pager_->setVisible(maps > MapCanvas::tilesOnPage && bench_.view.focus() < 0);
    pageLabel_->setText(
        fill(tr("Maps %1 to %2 of %3"), first, std::min(first + MapCanvas::tilesOnPage, maps) - 1, maps));
}

} // namespace convscope
