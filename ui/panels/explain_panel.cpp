#include "ui/panels/explain_panel.h"

#include "engine/run/verify.h"
#include "kernels/scalar_math.h"
#include "ui/view/numbers.h"
#include "ui/view/theme.h"

namespace convscope {

ExplainPanel::ExplainPanel(Workbench& bench) : bench_(bench) {
    value_->setObjectName("explainedValue");
    labels_->setObjectName("explainedLabels");
    results_->setObjectName("explainedResults");
    value_->setToolTip(
        tr("The value in the maps. The lines above redo it in f64, so their last digits can differ."));
    for (QLabel* label : {results_, value_}) label->setAlignment(Qt::AlignRight);
    play_->setCheckable(true);
    largestFirst_->setCheckable(true);

    QHBoxLayout* top = row({heading_, largestFirst_, play_});
    top->setStretch(0, 1);
    auto* left = new QVBoxLayout;
    left->addLayout(top);
    left->addWidget(parts_, 1);
    auto* sums = new QVBoxLayout;
    sums->setSpacing(1);
    sums->addLayout(row({labels_, nullptr, results_}));
    sums->addWidget(value_);
    sums->addWidget(curve_, 1);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(8, 4, 8, 4);
    layout->setSpacing(12);
    layout->addLayout(left, 29);
    layout->addLayout(sums, 6);

    auto* refresher = new Refresher(this, [this] { refresh(); });
    refresher->follow(bench.view, &ViewState::cursorMoved, &ViewState::restyled);
    refresher->follow(bench.results, &Results::derivationChanged, &Results::leadingChanged);
    refresher->follow(*largestFirst_, &QToolButton::toggled);
    connect(&player_, &QTimer::timeout, this,
            [this] { isVisible() ? bench_.view.advance() : play_->setChecked(false); });
    connect(play_, &QToolButton::toggled, this, [this](bool playing) {
        // Slow enough to follow on a small map, and fast enough to get somewhere on a photograph.
        playing ? player_.start(std::clamp(4000 / bench_.view.shape().width, 40, 500)) : player_.stop();
        play_->setText(playing ? tr("Pause") : tr("Play"));
    });
}

void ExplainPanel::refresh() {
    const std::shared_ptr<const Derivation> derivation = bench_.results.derivation();
    const MapsPtr maps = bench_.results.leading();
    if (!derivation || !maps || maps->shape != bench_.view.shape()) return;
    const int64_t index = bench_.view.cursor().indexIn(maps->shape);
    bench_.viewer.request(
        this, {}, Worker::Urgency::Now,
        [=](Progress&) { return std::pair(explain(*derivation, index), gather(maps->tensor, {index})[0]); },
        [this, place = indexText(maps->tensor.shape(), index)](const std::pair<Explanation, double>& found) {
            present(found.first, found.second, place);
        },
        [this](const QString& failure) { heading_->setText(failure); });
}

void ExplainPanel::present(Explanation explanation, double shownValue, const QString& place) {
    const bool multiplies = !explanation.parts[0].weights.values.empty();
    heading_->setText(fill(bench_.view.isPinned() ? tr("Output %1%2. Arrow keys step; Esc lets go.")
                                                  : tr("Output %1%2. Click a pixel to pin it."),
                           place, multiplies ? tr(": inputs × weights = products") : QString()));
    QStringList labels;
    QStringList results;
    for (const Explanation::Line& line : explanation.lines) {
        labels << line.label;
        results << shortText(line.result, 9);
    }
    labels_->setText(labels.join(u'\n'));
    results_->setText(results.join(u'\n'));
    value_->setText("= " + valueText(shownValue, bench_.document.plan()->type));
    plotActivation(explanation);

    largestFirst_->setVisible(multiplies && explanation.parts.size() > 3);
    if (largestFirst_->isChecked()) {
        std::ranges::stable_sort(explanation.parts, std::greater<>(), [](const Explanation::Part& part) {
            return std::isnan(part.sum) ? INFINITY : std::abs(part.sum);
        });
    }
    parts_->setParts(std::move(explanation.parts), bench_.view.style());
}

void ExplainPanel::plotActivation(const Explanation& explanation) {
    const Explanation::Line& last = explanation.lines.back();
    if (!last.activation) return curve_->setChart({});
    const double input = explanation.lines.end()[-2].result;
    const double reach = std::isfinite(input) ? std::max(3.0, 1.25 * std::abs(input)) : 3;
    constexpr int points = 60;
    QPolygonF curve;
    for (int at = -points; at <= points; ++at)
        curve << QPointF(reach * at / points, scalar::activate(*last.activation, reach * at / points));
    curve_->setChart(
        {.curves = {{curve, theme().blue}}, .marks = {{{input, last.result}, {}, theme().orange}}});
}

} // namespace convscope
