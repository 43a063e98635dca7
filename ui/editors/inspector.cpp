#include "ui/editors/inspector.h"

#include <QScrollArea>

#include "engine/ops/operation.h"
#include "engine/ops/shapes.h"
#include "ui/model/steps_model.h"
#include "ui/view/theme.h"

namespace convscope {
namespace {

/// The output-size formula with its numbers.
QString sizeFormula(const Step& step, const Node& node) {
    const auto* conv = std::get_if<ConvProblem>(&node.problem);
    const auto* pool = std::get_if<PoolProblem>(&node.problem);
    if (step.operation != "conv" && !step.operation.endsWith("pool")) return {};
    const Settings settings(findOperation(step.operation)->settings, step.settings);
    const Axis y = conv != nullptr ? conv->y : pool->y;
    const Axis x = conv != nullptr ? conv->x : pool->x;
    const Window window{{y.taps, x.taps},
                        {y.stride, x.stride},
                        {y.dilation, x.dilation},
                        pool != nullptr && settings.flag("ceil")};
    const Sliding sliding = Sliding::of({1, 1, y.input, x.input}, window, settings);
    const auto line = [](const QString& name, const Axis& axis, int after) {
        return fill("\n%1 = (%2 + %3 − %4) / %5 + 1 → %6", name, axis.input, axis.padBefore + after,
                    (axis.taps - 1) * axis.dilation + 1, axis.stride, axis.output);
    };
    return (window.ceil ? QObject::tr("(size + padding − span) / stride + 1, rounded up unless the last "
                                      "window would hold only padding:")
                        : QObject::tr("(size + padding − span) / stride + 1, rounded down:")) +
           line("H", y, sliding.padAfter.y) + line("W", x, sliding.padAfter.x);
}

QVBoxLayout* addPage(QTabWidget& tabs, const QString& name) {
    auto* page = new QWidget;
    page->setProperty("plain", true);
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins(9, 7, 9, 7);
    auto* scroll = new QScrollArea;
    scroll->setWidget(page);
    scroll->setWidgetResizable(true);
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->viewport()->setAutoFillBackground(false);
    page->setAutoFillBackground(false);
    tabs.addTab(scroll, name);
    return layout;
}

} // namespace

Inspector::Inspector(Workbench& bench, FormContext context)
    : document_(bench.document), context_(std::move(context)) {
    setAccessibleName(tr("Settings and filters"));
    title_->setProperty("heading", true);
    formula_->setObjectName("formula");
    for (QLabel* label : {summary_, formula_}) label->setWordWrap(true);
    settings_ = addPage(*this, tr("Settings"));
    for (QLabel* label : {title_, summary_, formula_}) settings_->addWidget(label);
    settings_->addStretch();

    QVBoxLayout* filters = addPage(*this, tr("Filters"));
    auto* editor = new FilterEditor(bench);
    QLabel* hint =
        mutedLabel(tr("Select a conv step, or an activation after one, to edit its filters. Up to three "
                      "million weights can be edited."));
    hint->setWordWrap(true);
    filters->addWidget(editor);
    filters->addWidget(hint);
    filters->addStretch();
    const auto showEither = [editor, hint] {
        editor->setVisible(editor->hasFilters());
        hint->setVisible(!editor->hasFilters());
    };
    connect(&document_, &Document::changed, this, showEither);
    connect(&document_, &Document::changed, this, &Inspector::refresh);
    showEither();
    refresh();
}

void Inspector::change(const QString& key, const Value& value, int namedStep) {
    Experiment experiment = document_.experiment();
    const int step = formFor_.first;
    if (key == "source") {
        document_.apply(withInputReplaced(experiment, step, {value}));
        return;
    }
    Value given = namedStep >= 0 ? Value(ensureNamed(experiment, namedStep)) : value;
    if (namedStep >= 0 && key == "with") given = operandNaming(given.text);
    // The form shows what a preset stands for, so a change to that takes the preset apart.
    if (Step& changed = experiment.steps[step];
        changed.settings.contains("preset") && key != "preset" && key != "as") {
        changed.settings = withPresetSpeltOut(changed.settings);
        changed.settings.erase("preset");
    }
    document_.apply(withSetting(experiment, step, key, given));
}

QSize Inspector::minimumSizeHint() const {
    return {16 * em(this), QTabWidget::minimumSizeHint().height()};
}

void Inspector::refresh() {
    const Step& step = document_.selectedStep();
    const Operation& operation = *findOperation(step.operation);
    if (const std::pair wanted(document_.selected(), step.operation);
        std::exchange(formFor_, wanted) != wanted) {
        if (form_ != nullptr) retire(form_);
        SettingsTable table = operation.settings;
        if (step.isInput())
            table.insert(table.begin(),
                         {"source", Setting::Kind::Tensor, "", tr("Source"), tr("A file or a generator.")});
        form_ = new SettingsForm(
            table, context_, [this, wanted](const QString& key, const Value& value, int named) {
                if (wanted == formFor_)
                    change(key, value, named); // a form on its way out may still report a loss of focus
            });
        settings_->insertWidget(2, form_);
    }
    std::map<QString, Value> values = withPresetSpeltOut(step.settings);
    if (step.isInput())
        values["source"] =
            step.sources.size() == 1 ? step.sources[0] : Value(fill(tr("%1 images"), step.sources.size()));
    form_->present(values);
    title_->setText(stepTitle(document_.experiment(), document_.selected()));
    summary_->setText(operation.summary);
    formula_->setText(sizeFormula(step, document_.plan()->resultOf(document_.selected())));
}

} // namespace convscope
