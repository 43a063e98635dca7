#include "ui/panels/spectrum_panel.h"

#include <numeric>

#include "engine/inspect/spectrum.h"
#include "engine/ops/separable.h"
#include "ui/view/theme.h"

namespace convscope {

struct SpectrumPanel::Analysis {
    /// The input's spectrum, the filter's response and the result's spectrum. The first two are for
    /// convolutions.
    std::array<MapsPtr, 3> maps;
    std::optional<Factors> factors;
    int64_t map = 0;
    int64_t channel = 0;
    bool cropped = false;

    Analysis(const Derivation& derivation, const Maps& result, int64_t whichMap)
        : map(whichMap), cropped(std::max(result.shape.height, result.shape.width) > largestSpectrum) {
        maps[2] = Maps::of(spectrumOf(result.tensor, map));
        const auto* conv = derivation.as<ConvProblem>();
        // A transposed convolution weaves several smaller ones together, and none of them is its filter.
        if (conv == nullptr || !derivation.copies.empty()) return;
        // Of a filter's channels, the one with the most weight is shown.
        const int64_t filter = map % conv->filters;
        const std::vector<Explanation::Part> parts = explain(derivation, map * conv->outputArea()).parts;
        const auto strongest = std::ranges::max_element(parts, {}, [](const Explanation::Part& part) {
            return std::inner_product(part.weights.values.begin(), part.weights.values.end(),
                                      part.weights.values.begin(), 0.0);
        });
        channel = filter / conv->groupFilters() * conv->groupChannels() + (strongest - parts.begin());
        maps[0] =
            Maps::of(spectrumOf(derivation.operands[0], map / conv->filters * conv->channels + channel));
        maps[1] = Maps::of(frequencyResponse(strongest->weights, conv->y.dilation, conv->x.dilation));
        factors = Factors::of(strongest->weights.values, conv->x.taps, DType::F32);
        if (!factors) return;
        // Scaled alike, so that both show on one axis.
        const double balance = std::sqrt(
            std::abs(*std::ranges::max_element(factors->row, {}, [](double tap) { return std::abs(tap); })));
        for (double& tap : factors->column) tap *= balance;
        for (double& tap : factors->row) tap /= balance;
    }
};

SpectrumPanel::SpectrumPanel(Workbench& bench) : bench_(bench) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(8, 4, 8, 4);
    const auto addBox = [layout](QWidget* box, QLabel* caption, std::initializer_list<QWidget*> below) {
        caption->setAlignment(Qt::AlignCenter);
        auto* column = new QVBoxLayout(box);
        column->setContentsMargins({});
        column->setSpacing(2);
        column->addWidget(caption);
        for (QWidget* widget : below) column->addWidget(widget);
        layout->addWidget(box, 1);
    };
    const QStringList names{tr("Input spectrum"), tr("Frequency response"), tr("Result spectrum")};
    for (size_t at = 0; at < pictures_.size(); ++at) {
        Picture& picture = pictures_[at];
        picture.canvas = new MapCanvas(view_, bench.viewer);
        picture.canvas->setWindow(MapCanvas::Window{});
        picture.canvas->setAccessibleName(names[static_cast<qsizetype>(at)]);
        picture.canvas->setToolTip(
            tr("Zero frequency is in the middle, and the edges are half a cycle a pixel."));
        addBox(picture.box, picture.caption, {picture.canvas, picture.bar});
    }
    factorsCaption_->setObjectName("separability");
    addBox(factorsBox_, factorsCaption_, {factors_});
    view_.setShape(MapShape({256, 256}));

    auto* refresher = new Refresher(this, [this] { refresh(); });
    refresher->follow(bench.view, &ViewState::cursorMoved, &ViewState::restyled);
    refresher->follow(bench.results, &Results::leadingChanged, &Results::derivationChanged);
    connect(&bench.view, &ViewState::restyled, this, [this] { analysed_ = {}; });
}

void SpectrumPanel::refresh() {
    const std::shared_ptr<const Derivation> derivation = bench_.results.derivation();
    const MapsPtr maps = bench_.results.leading();
    const int64_t map = bench_.view.cursor().map;
    if (!derivation || !maps || maps->shape != bench_.view.shape() ||
        (analysed_.first.lock() == maps && analysed_.second == map))
        return;
    analysed_ = {maps, map};
    bench_.analyst.request(
        this, {}, Worker::Urgency::Now, [=](Progress&) { return Analysis(*derivation, *maps, map); },
        [this](const Analysis& analysis) { present(analysis); });
}

void SpectrumPanel::present(const Analysis& analysis) {
    const QString part = analysis.cropped ? tr(" (middle)") : QString();
    const QStringList captions{fill(tr("Input channel %1%2, log₁₀"), analysis.channel, part),
                               tr("× the filter's gain"), fill(tr("Map %1%2, log₁₀"), analysis.map, part)};
    for (size_t at = 0; at < pictures_.size(); ++at) {
        const Picture& picture = pictures_[at];
        const Look look{analysis.maps[at],
                        at == 2 ? analysis.maps[0] : nullptr,
                        {.scheme = bench_.view.style().scheme, .clipOutliers = at != 1},
                        false,
                        false,
                        true};
        picture.box->setVisible(look.maps != nullptr);
        picture.caption->setText(captions[static_cast<qsizetype>(at)]);
        picture.canvas->setLook(look);
        picture.bar->describe(look, 0);
    }
    factorsBox_->setVisible(analysis.maps[1] != nullptr);
    factorsCaption_->setText(analysis.factors ? tr("Separable: a column × a row")
                                              : tr("The filter is not separable"));
    Chart chart;
    const auto addFactor = [&](const QString& name, const std::vector<double>& taps, const QColor& color) {
        chart.legend.emplace_back(name, color);
        // The first is wider, since the two are often equal.
        Chart::Curve& curve =
            chart.curves.emplace_back(Chart::Curve{{}, color, chart.curves.empty() ? 5.0 : 2.0});
        for (const double tap : taps) {
            curve.points << QPointF(static_cast<double>(curve.points.size()), tap);
            if (taps.size() <= 15) chart.marks.push_back({curve.points.back(), {}, color});
        }
    };
    if (analysis.factors) {
        addFactor(tr("column"), analysis.factors->column, theme().blue);
        addFactor(tr("row"), analysis.factors->row, theme().orange);
    }
    factors_->setChart(std::move(chart));
}

} // namespace convscope
