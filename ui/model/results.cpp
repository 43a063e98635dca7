#include "ui/model/results.h"

namespace convscope {
namespace {

using State = Results::Column::State;
using Urgency = Worker::Urgency;

constexpr int pauseMilliseconds = 300;
/// A back end that takes longer than this waits for a pause in the edits, rather than holding the others up.
constexpr double liveSeconds = 0.008;
/// So does one whose result is so large that showing it would.
constexpr int64_t liveValues = 4'000'000;

QString timingTopic(const QString& backend) {
    return "time " + backend;
}

} // namespace

void Results::Snapshot::run(Progress& progress, const std::function<void(const Backend&)>& work) const {
    fallsBack || backend == "auto" ? void(orOnCpu([&] { return open(progress); }, work))
                                   : work(open(progress));
}

Evaluation Results::Snapshot::evaluate(Progress& progress) const {
    Evaluation evaluation;
    run(progress, [&](const Backend& chosen) {
        evaluation = convscope::evaluate(*plan, target(), chosen, *cache, progress);
    });
    return evaluation;
}

Results::Snapshot Results::leadingSnapshot() const {
    Snapshot job = snapshot(backends_.primary());
    job.fallsBack = true;
    return job;
}

Results::Results(Document& document, Backends& backends) : document_(document), backends_(backends) {
    pause_.setSingleShot(true);
    connect(&pause_, &QTimer::timeout, this, [this] {
        for (const QString& backend : active()) time(backend);
    });
    connect(&document, &Document::changed, this, &Results::refresh);
    connect(&backends, &Backends::changed, this, &Results::refresh);
    refresh();
}

const Results::Column& Results::column(const QString& backend) const {
    static const Column none;
    return columns_.contains(backend) ? columns_.at(backend) : none;
}

std::optional<float> Results::fractionOf(const QString& backend) {
    return engine_.fractionOf(this, column(backend).state == State::Timing ? timingTopic(backend) : backend);
}

QStringList Results::active() const {
    QStringList names = QStringList{backends_.primary(), "cpu"} + backends_.shown();
    names.removeDuplicates();
    return naiveLast(names);
}

int Results::inputStep() const {
    const int source = sourceStep(document_.experiment(), document_.selected());
    return showsStepInput_ && source >= 0 ? source : rootStep(document_.experiment(), document_.selected());
}

void Results::showStepInput(bool stepInput) {
    showsStepInput_ = stepInput;
    fetchInput();
}

void Results::refresh() {
    const QStringList names = active();
    std::erase_if(columns_, [&](const auto& entry) {
        if (names.contains(entry.first)) return false;
        engine_.cancel(this, entry.first);
        engine_.cancel(this, timingTopic(entry.first));
        return true;
    });
    const QByteArray result = document_.plan()->resultOf(document_.selected()).key;
    for (const QString& backend : names) {
        Column& entry = columns_[backend];
        const QByteArray key = result + QByteArray::number(backendInfo(backend).onGpu ? backends_.gpu() : 0);
        if (std::exchange(entry.key, key) != key) compute(backend, backend == names[0]);
    }
    // The leader may have gone, and left its maps on a GPU that is lost.
    if (const Column& leader = column(names[0]);
        leader.maps && leader.state != State::Computing && std::exchange(leading_, leader.maps) != leading_)
        emit leadingChanged();
    fetchInput();
    fetchDerivation();
}

Worker::Failed Results::failing(const QString& backend) {
    return [this, backend, key = column(backend).key](const QString& failure) {
        if (column(backend).key != key) return;
        Column& entry = columns_[backend];
        const bool wasComputing = std::exchange(entry.state, State::Failed) == State::Computing;
        if (wasComputing) entry.maps = nullptr;
        entry.failure = failure;
        dropStaleLeader();
        emit columnChanged(backend);
        if (!backendInfo(backend).onGpu) return;
        if (wasComputing && !std::exchange(toldOfGpu_, true)) emit gpuFailed(failure);
        for (const BackendInfo& info : backendInfos()) {
            if (info.onGpu) backends_.probe(info.name); // a GPU that is lost takes them all with it
        }
    };
}

void Results::compute(const QString& backend, bool leads) {
    Column& entry = columns_[backend];
    entry.state = State::Computing;
    entry.measurement.reset();
    engine_.cancel(this, timingTopic(backend));
    pause_.start(pauseMilliseconds);
    emit columnChanged(backend);

    struct Outcome {
        MapsPtr maps;
        Evaluation evaluation;
    };
    const auto work = [job = snapshot(backend)](Progress& progress) {
        const Evaluation evaluation = job.evaluate(progress);
        return Outcome{Maps::of(evaluation.tensor), evaluation};
    };
    const auto done = [this, backend, key = entry.key](const Outcome& outcome) {
        if (!columns_.contains(backend)) return;
        Column& finished = columns_[backend];
        finished.maps = outcome.maps;
        if (backend == "cuda") toldOfGpu_ = false;
        finished.precision = outcome.evaluation.precision;
        if (outcome.evaluation.seconds > 0) finished.seconds = outcome.evaluation.seconds;
        finished.ranInFull = outcome.evaluation.ranInFull;
        if (finished.key == key)
            finished.state = document_.selectedStep().isInput() ? State::Done : State::Timing;
        if (backend == backends_.primary() || column(backends_.primary()).state == State::Failed) {
            leading_ = outcome.maps;
            emit leadingChanged();
        }
        emit columnChanged(backend);
        if (!pause_.isActive()) time(backend);
    };
    const bool keepsUp = entry.seconds > 0 && entry.seconds < liveSeconds &&
                         elementCount(document_.plan()->resultOf(document_.selected()).shape) < liveValues;
    engine_.request(this, backend, leads || keepsUp ? Urgency::Now : Urgency::Idle, work, done,
                    failing(backend));
}

void Results::time(const QString& backend) {
    if (column(backend).state != State::Timing) return;
    const auto work = [job = snapshot(backend)](Progress& progress) {
        return measure(*job.plan, job.target(), job.open(progress), *job.cache, progress, timingSeconds);
    };
    const auto done = [this, backend, key = column(backend).key](const Measurement& measurement) {
        if (column(backend).key != key) return;
        Column& entry = columns_[backend];
        entry.state = State::Done;
        entry.measurement = measurement;
        if (entry.ranInFull)
            entry.measurement->firstRunSeconds = entry.seconds; // the one that drew the maps came first
        for (const QString& each : active()) emit columnChanged(each); // speed-ups depend on it
    };
    engine_.request(this, timingTopic(backend), Urgency::Idle, work, done, failing(backend));
}

void Results::fetchInput() {
    Snapshot job = leadingSnapshot();
    job.step = inputStep();
    const QByteArray key = job.plan->resultOf(job.step).key;
    if (std::exchange(inputKey_, key) == key) return;
    engine_.request(
        this, "input", Urgency::Now,
        [job](Progress& progress) { return Maps::of(job.evaluate(progress).tensor); },
        [this](const MapsPtr& maps) {
            inputMaps_ = maps;
            emit inputChanged();
        },
        [this](const QString& /*failure*/) { // the columns need the same tensor, and report it
            inputMaps_ = nullptr;
            emit inputChanged();
        });
}

void Results::fetchDerivation() {
    derivation_ = nullptr;
    engine_.request(
        this, "derivation", Urgency::Now,
        [job = leadingSnapshot()](Progress& progress) {
            auto derivation = std::make_shared<Derivation>();
            job.run(progress, [&](const Backend& backend) {
                *derivation = Derivation::of(job.plan, job.target(), backend, *job.cache, progress);
            });
            return derivation;
        },
        [this, step = document_.selected()](const std::shared_ptr<const Derivation>& derivation) {
            if (derivation->plan != document_.plan() || step != document_.selected()) return;
            derivation_ = derivation;
            emit derivationChanged();
        });
}

bool Results::isBusy() const {
    return std::ranges::any_of(columns_, [](const auto& entry) { return entry.second.isBusy(); });
}

void Results::stop() {
    for (const char* topic : {"input", "derivation"}) engine_.cancel(this, topic);
    inputKey_.clear();
    for (auto& [backend, entry] : columns_) {
        if (!entry.isBusy()) continue;
        engine_.cancel(this, backend);
        engine_.cancel(this, timingTopic(backend));
        if (entry.state == State::Computing) entry.maps = nullptr;
        entry.state = State::Stopped;
        emit columnChanged(backend);
    }
    dropStaleLeader();
}

void Results::dropStaleLeader() {
    MapsPtr current;
    for (const QString& backend : active()) {
        if (column(backend).state == State::Computing) return;
        if ((current = column(backend).maps)) break;
    }
    if (std::exchange(leading_, current) != current) emit leadingChanged();
}

void Results::restart() {
    for (auto& entry : columns_) entry.second.key.clear();
    refresh();
}

} // namespace convscope
