#include "ui/panels/input_pane.h"

#include "ui/model/steps_model.h"
#include "ui/panels/looks.h"

namespace convscope {

InputPane::InputPane(Workbench& bench)
    : Pane(bench.view, bench.viewer, tr("Input")),
      bench_(bench),
      stepInput_(toolButton(tr("Step input"), tr("Show what this step reads, in place of the first image"))) {
    stepInput_->setCheckable(true);
    header().addWidget(stepInput_);
    static_cast<QVBoxLayout*>(layout())->insertSpacing(2, 6); // level with the progress bars beside it
    canvas().setMessage(tr("Reading…"));
    connect(stepInput_, &QToolButton::toggled, this,
            [this](bool checked) { bench_.results.showStepInput(checked); });
    connect(&bench.results, &Results::inputChanged, this, &InputPane::refresh);
    connect(&bench.document, &Document::changed, this, &InputPane::refresh);
    connect(&bench.view, &ViewState::restyled, this, &InputPane::refresh);
    connect(&bench.view, &ViewState::cursorMoved, this, &InputPane::refresh);
    refresh();
}

MapCanvas::Window InputPane::findWindow() const {
    const Plan& plan = *bench_.document.plan();
    const int result = plan.results[bench_.document.selected()];
    const int shown = plan.results[bench_.results.inputStep()];
    MapCanvas::Window window{receptiveField(plan, result, bench_.view.cursor().pixel, shown)};

    // The padding is all that the corner pixels reach beyond the map, through however many steps.
    const MapShape input(plan.nodes[shown].shape);
    const QRect reach = input.bounds() | receptiveField(plan, result, {0, 0}, shown) |
                        receptiveField(plan, result, bench_.view.shape().bounds().bottomRight(), shown);
    window.padding = {-reach.left(), -reach.top(), reach.right() + 1 - input.width,
                      reach.bottom() + 1 - input.height};
    window.image = bench_.view.cursor().map * (input.maps / channelCount(plan.nodes[shown].shape)) /
                   bench_.view.shape().maps;
    const Node& core = plan.nodes[Derivation::coreOf(plan, result)];
    if (const auto* conv = std::get_if<ConvProblem>(&core.problem);
        conv != nullptr && !core.isConstant() && core.inputs[0] == shown) {
        window.spacing = {conv->x.dilation, conv->y.dilation};
    }
    return window;
}

Spot InputPane::spotToRead() const {
    const Maps& maps = *canvas().look().maps;
    const QRect inside = window_.field & maps.shape.bounds();
    return {window_.image * maps.channels(),
            inside.contains(window_.field.center()) ? window_.field.center() : inside.center()};
}

void InputPane::refresh() {
    const Document& document = bench_.document;
    const int step = bench_.results.inputStep();
    const int source = sourceStep(document.experiment(), document.selected());
    stepInput_->setVisible(source >= 0 && source != rootStep(document.experiment(), document.selected()));
    title().setText(stepTitle(document.experiment(), step));
    if (failureOf([&] { window_ = findWindow(); })) window_ = {};
    const QSize seen = window_.field.size();
    subtitle().setText(toText(document.plan()->resultOf(step).shape) +
                       (seen.isEmpty()
                            ? QString()
                            : fill(tr(" · window %1"), convscope::Shape{seen.height(), seen.width()})));
    canvas().setWindow(window_);
    setLook(lookOf(bench_, step, bench_.results.inputMaps()));
    readValue();
}

} // namespace convscope
