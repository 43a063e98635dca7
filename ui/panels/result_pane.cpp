#include "ui/panels/result_pane.h"

#include "engine/lab/ladder_table.h"
#include "ui/panels/looks.h"
#include "ui/view/theme.h"

namespace convscope {

namespace {

QString speedUpText(double ratio) {
    const double times = std::max(ratio, 1 / ratio);
    const QString number = times >= 10 ? toText(qRound64(times)) : QString::number(times, 'f', 1);
    return fill(ratio >= 1 ? QObject::tr("%1× faster than cpu") : QObject::tr("%1× slower than cpu"), number);
}

} // namespace

ResultPane::ResultPane(Workbench& bench, const QString& backend)
    : Pane(bench.view, bench.viewer, backend), bench_(bench), backend_(backend) {
    header().addWidget(time_);
    time_->setAccessibleName(fill(tr("Time on %1"), backend));
    progress_->setTextVisible(false);
    progress_->setAccessibleName(fill(tr("Progress of %1"), backend));
    static_cast<QVBoxLayout*>(layout())->insertWidget(2, progress_);
    sinceMaps_.start();

    connect(&ticker_, &QTimer::timeout, this, &ResultPane::showProgress);
    connect(&bench.results, &Results::columnChanged, this, [this](const QString& changed) {
        if (changed == backend_) refresh();
    });
    connect(&bench.results, &Results::inputChanged, this, &ResultPane::refresh);
    connect(&bench.view, &ViewState::restyled, this, &ResultPane::refresh);
    // Maps that are out of date keep their colours, rather than being painted again for every frame of a
    // drag.
    connect(&bench.results, &Results::leadingChanged, this, [this] {
        if (bench_.results.column(backend_).state != Results::Column::State::Computing) refresh();
    });
    refresh();
}

void ResultPane::refresh() {
    const Results& results = bench_.results;
    const Results::Column& column = results.column(backend_);
    const bool computing = column.state == Results::Column::State::Computing;
    if (column.maps != canvas().look().maps || !computing) {
        sinceMaps_.start();
        setLook(lookOf(bench_, bench_.document.selected(), column.maps, results.leading()));
    }
    const bool overInput = bench_.view.style().overInput && !bench_.document.selectedStep().isInput();
    canvas().setUnderlay(overInput ? lookOf(bench_, results.inputStep(), results.inputMaps()) : Look());
    describe(column);
    if (computing && !ticker_.isActive()) ticker_.start(50);
    showProgress();
}

void ResultPane::showProgress() {
    constexpr int noticeable = 200;
    const bool computing = bench_.results.column(backend_).state == Results::Column::State::Computing;
    const bool slow = computing && sinceMaps_.elapsed() > noticeable;
    progress_->setValue(slow ? qRound(100 * bench_.results.fractionOf(backend_).value_or(0)) : 0);
    canvas().setDimmed(slow);
    if (!computing) ticker_.stop();
}

void ResultPane::describe(const Results::Column& column) {
    using State = Results::Column::State;
    const bool isInput = bench_.document.selectedStep().isInput();
    const std::optional<BackendStatus> status = bench_.backends.status(backend_);
    QString tip = backendInfo(backend_).summary + u'\n' + (status ? status->device : QString());
    QString time;
    QString detail;
    bool wrong = column.state == State::Failed;
    if (isInput && column.maps) {
        detail = toText(column.maps->tensor.shape());
    } else if (column.state == State::Computing) {
        detail = tr("Computing…");
    } else if (column.state == State::Timing) {
        detail = tr("Checking and timing…");
    } else if (column.state == State::Stopped) {
        detail = tr("Stopped. F5 runs it again.");
    } else if (column.state == State::Failed) {
        detail = column.failure;
    } else if (const std::optional<Measurement>& measured = column.measurement;
               measured && !measured->verdict.passed()) {
        detail = tr("✗ Wrong, so not timed. ") + measured->verdict.failure;
        wrong = true;
    } else if (measured) {
        const std::optional<Measurement>& cpu = bench_.results.column("cpu").measurement;
        time = durationText(measured->compute.median);
        detail = lab::tickText(measured->verdict);
        if (backend_ == "cpu") detail = tr("the baseline") + "  " + detail;
        if (backend_ != "cpu" && cpu && cpu->verdict.passed()) {
            detail = speedUpText(cpu->compute.median / measured->compute.median) + "  " + detail;
        }
        tip += fill(tr("\n%1 of %2 values were checked against f64. The figure after ✓ is the largest error, "
                       "relative to the largest value."),
                    measured->verdict.checked, measured->verdict.total);
    }
    title().setText(isInput ? tr("Input") : labelled(backend_, column.precision));
    time_->setText(time);
    subtitle().setText(detail);
    const QString colour = wrong ? "color: " + theme().bad.name() : QString();
    if (subtitle().styleSheet() != colour) subtitle().setStyleSheet(colour);
    title().setToolTip(tipText(tip));
    subtitle().setToolTip(tipText(detail + u'\n' + tip));
    canvas().setMessage(detail);
}

} // namespace convscope
