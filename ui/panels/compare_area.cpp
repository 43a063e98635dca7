#include "ui/panels/compare_area.h"

#include "engine/io/read_options.h"
#include "ui/model/steps_model.h"
#include "ui/panels/looks.h"

namespace convscope {
namespace {

// What a side can be, besides a step's number.
constexpr int selectedChoice = -1;
constexpr int fileChoice = -2;
constexpr int openChoice = -3;

void refill(QComboBox* box, const std::vector<std::pair<QString, QVariant>>& items,
            const QVariant& fallback) {
    const QVariant chosen = box->count() > 0 ? box->currentData() : fallback;
    box->clear();
    for (const auto& [text, value] : items) box->addItem(text, value);
    box->setCurrentIndex(std::max(box->findData(chosen), 0));
}

/// Leaving outliers out shows a faint border. But where they are the only errors, it would turn rounding into
/// a storm, so the scale keeps to a sixteenth of the largest difference at least.
MapsPtr mapsOfDifference(const Tensor& values) {
    Maps maps = *Maps::of(values);
    const auto widen = [](ValueRange& range) {
        range.usualLow = std::min(range.usualLow, range.low / 16);
        range.usualHigh = std::max(range.usualHigh, range.high / 16);
    };
    widen(maps.all);
    std::ranges::for_each(maps.each, widen);
    return std::make_shared<const Maps>(std::move(maps));
}

} // namespace

CompareArea::CompareArea(Workbench& bench)
    : bench_(bench),
      diagnosis_(new DiagnosisBar(bench)),
      refresher_(new Refresher(this, [this] { refresh(); })) {
    auto* controls = new QFrame;
    QHBoxLayout* choices = row({});
    for (size_t at = 0; at < sides_.size(); ++at) {
        const QString letter = at == 0 ? "A" : "B";
        const Side& side = sides_[at];
        choices->addWidget(headingLabel(letter));
        for (const auto& [box, name] :
             {std::pair(side.what, tr("%1: step or file")), std::pair(side.backend, tr("%1: back end")),
              std::pair(side.type, tr("%1: precision"))}) {
            box->setAccessibleName(fill(name, letter));
            box->setToolTip(box->accessibleName());
            box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
            box->setMinimumContentsLength(box == side.type ? 2 : 5);
            choices->addWidget(box, box == side.what ? 2 : box == side.backend ? 1 : 0);
            refresher_->follow(*box, &QComboBox::activated);
        }
        side.type->addItems(Experiment::precisionNames());
        side.type->setCurrentIndex(static_cast<int>(at));
        panes_[at] = new Pane(view_, bench.viewer, letter);
    }
    mode_->addItems({tr("Side by side"), tr("Wipe"), tr("Difference")});
    mode_->setAccessibleName(tr("How to compare"));
    summary_->setObjectName("comparison");
    QHBoxLayout* verdict = row({mode_, summary_, worst_});
    verdict->setStretch(1, 1);
    QVBoxLayout* card = cardLayout(controls);
    card->addLayout(choices);
    card->addLayout(verdict);
    card->addWidget(diagnosis_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(5);
    layout->addWidget(controls);
    layout->addLayout(row({panes_[0], panes_[1]}, 5), 1);

    refresher_->follow(bench.document, &Document::changed);
    refresher_->follow(bench.backends, &Backends::changed);
    connect(&bench.view, &ViewState::restyled, this, &CompareArea::present);
    connect(mode_, &QComboBox::currentIndexChanged, this, &CompareArea::present);
    connect(worst_, &QPushButton::clicked, this,
            [this] { view_.reveal(Spot::at(outcome_.difference->worstIndex, view_.shape())); });
    connect(sides_[1].what, &QComboBox::activated, this, [this] {
        if (sides_[1].what->currentData() != openChoice) return;
        sides_[1].what->setCurrentIndex(0);
        emit fileWanted();
    });
    listChoices();
}

void CompareArea::compareWith(const AssetPtr& file) {
    file_ = file;
    sides_[0].type->setCurrentText(bench_.document.experiment().precision()); // as the diagnosis has it
    listChoices();
    sides_[1].what->setCurrentIndex(sides_[1].what->findData(fileChoice));
    refresher_->request();
}

void CompareArea::checkSelectedStep(const AssetPtr& file) {
    sides_[0].what->setCurrentIndex(0);
    mode_->setCurrentIndex(DifferenceMap);
    compareWith(file);
}

void CompareArea::listChoices() {
    std::vector<std::pair<QString, QVariant>> things{{tr("The selected step"), selectedChoice}};
    for (int step = 0; step < bench_.document.stepCount(); ++step)
        things.emplace_back(stepTitle(bench_.document.experiment(), step), step);
    if (file_) things.emplace_back(file_->name, fileChoice);
    std::vector<std::pair<QString, QVariant>> backends;
    for (const BackendInfo& info : backendInfos()) {
        if (bench_.backends.isAvailable(info.name)) backends.emplace_back(info.name, info.name);
    }
    for (const Side& side : sides_) {
        if (&side == &sides_[1]) things.emplace_back(tr("A file…"), openChoice);
        refill(side.what, things, selectedChoice);
        refill(side.backend, backends, "cpu");
        for (QComboBox* box : {side.backend, side.type})
            box->setEnabled(side.what->currentData() != fileChoice);
    }
}

int CompareArea::stepOf(const Side& side) const {
    const int choice = side.what->currentData().toInt();
    return choice < 0 || choice >= bench_.document.stepCount() ? bench_.document.selected() : choice;
}

QString CompareArea::nameOfSide(const Side& side) const {
    if (side.what->currentData() == fileChoice) return file_->name;
    return fill("%1, %2, %3", stepTitle(bench_.document.experiment(), stepOf(side)),
                side.backend->currentText(), side.type->currentText());
}

std::function<Tensor(Progress&)> CompareArea::sourceOf(const Side& side) const {
    if (side.what->currentData() == fileChoice)
        return [file = file_](Progress&) { return toTensor(*file, {}, DType::F64); };
    Experiment experiment = bench_.document.experiment();
    experiment.setPrecision(side.type->currentText());
    return [experiment, step = stepOf(side), backend = side.backend->currentText(),
            gpu = bench_.backends.gpu(), cache = bench_.document.cache()](Progress& progress) {
        const Plan plan = makePlan(experiment);
        return evaluateStep(plan, step, backend, gpu, *cache, progress).tensor;
    };
}

void CompareArea::refresh() {
    listChoices();
    summary_->setText(tr("Comparing…"));
    worst_->setEnabled(false);
    const auto work = [first = sourceOf(sides_[0]), second = sourceOf(sides_[1])](Progress& progress) {
        const Tensor a = first(progress);
        const Tensor b = inShapeOf(a, second(progress));
        Outcome outcome;
        outcome.mismatch = failureOf([&] { outcome.difference = Difference::of(a, b); }).value_or(QString());
        outcome.maps = {Maps::of(a), Maps::of(outcome.difference ? b.reshaped(a.shape()) : b)};
        if (outcome.difference) outcome.differenceMaps = mapsOfDifference(outcome.difference->values);
        return outcome;
    };
    const auto done = [this](const Outcome& outcome) {
        outcome_ = outcome;
        if (outcome.maps[0]) view_.setShape(outcome.maps[0]->shape);
        present();
    };
    bench_.results.engine().request(this, {}, Worker::Urgency::Soon, work, done,
                                    [done](const QString& failure) { done({.mismatch = failure}); });
    const bool checksFile =
        sides_[1].what->currentData() == fileChoice && sides_[0].what->currentData() != fileChoice;
    diagnosis_->examine(stepOf(sides_[0]), checksFile ? file_ : nullptr);
}

void CompareArea::hideEvent(QHideEvent* /*event*/) {
    bench_.results.engine().cancel(this, {});
    diagnosis_->examine(0, nullptr);
}

void CompareArea::present() {
    const std::optional<Difference>& difference = outcome_.difference;
    const Mode mode = difference ? static_cast<Mode>(mode_->currentIndex()) : SideBySide;
    const Look a = lookOf(bench_, stepOf(sides_[0]), outcome_.maps[0]);
    Look b = difference ? a : lookOf(bench_, stepOf(sides_[1]), outcome_.maps[1]);
    b.maps = outcome_.maps[1];
    b.scaleFrom = a.maps;

    panes_[0]->setLook(mode == DifferenceMap ? Look{outcome_.differenceMaps, nullptr, bench_.view.style()}
                                             : a);
    panes_[0]->canvas().setWipe(mode == Wipe ? b : Look());
    panes_[1]->setLook(b);
    panes_[1]->setVisible(mode == SideBySide);
    const QStringList titles{"A", tr("A on the left, B on the right. Drag the line."), "A − B"};
    panes_[0]->title().setText(titles[mode]);
    panes_[0]->subtitle().setText(nameOfSide(sides_[0]) +
                                  (mode == SideBySide ? QString() : "  |  " + nameOfSide(sides_[1])));
    panes_[1]->subtitle().setText(nameOfSide(sides_[1]));

    mode_->setEnabled(difference.has_value());
    worst_->setEnabled(difference && difference->unequal > 0);
    if (!difference) return summary_->setText(outcome_.mismatch);
    if (difference->unequal == 0) return summary_->setText(tr("The two are identical."));
    summary_->setText(fill(tr("Largest difference %1 at %2; RMS %3; %4 of %5 values are not identical."),
                           toText(std::abs(difference->values.at(difference->worstIndex)), 3),
                           indexText(difference->values.shape(), difference->worstIndex),
                           toText(difference->rootMeanSquare, 3), difference->unequal,
                           difference->values.count()));
    summary_->setToolTip(summary_->text());
}

} // namespace convscope
