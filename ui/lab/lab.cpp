#include "ui/lab/lab.h"

#include <QFileInfo>

#include "engine/gpu/gpus.h"
#include "engine/lab/ceilings.h"
#include "engine/lab/recording_file.h"
#include "engine/lab/rungs.h"

namespace convscope {

using namespace lab;

Lab::Lab(Workbench& bench) : bench_(bench), sources_{{tr("This PC")}} {
    connect(&runner_, &SoloRunner::failed, this, &Lab::failed);
    connect(&bench.document, &Document::changed, this, &Lab::changed);
    connect(&bench.document, &Document::changed, this, &Lab::ownChanged);
    bench.files.request(
        this, "shipped", Worker::Urgency::Now, [](Progress&) { return openRecording(shippedRecording); },
        [this](const Recording& recording) {
            sources_.push_back({fill(tr("Recorded: %1"), recording.machine.fact("gpu")), recording});
            emit changed();
        });
}

void Lab::choose(const std::function<void(Choices&)>& change) {
    change(choices_);
    emit changed();
}

std::optional<int> Lab::step() const {
    return choices_.stock ? std::nullopt : timeableStep(*bench_.document.plan(), bench_.document.selected());
}

Workload Lab::work() const {
    const Document& document = bench_.document;
    if (const std::optional<int> chosen = step())
        return *Workload::of(document.plan(), *chosen, document.cache());
    return stockWorkloads()[choices_.stock.value_or(0)].make(document.experiment().precision());
}

const Study* Lab::shownStudy(bool sweep) const {
    const Study* found = nullptr;
    for (const Study& study : shown().studies) {
        if (study.axis.has_value() != sweep) continue;
        if (study.title() == (sweep ? choices_.sweep : choices_.ladder)) return &study;
        if (found == nullptr || showsThisPc()) found = &study;
    }
    return found;
}

const Study* Lab::ladderOf(const Workload& work) const {
    for (const Study& study : sources_[0].recording.studies) {
        if (!study.axis && study.tile == choices_.tile && ladderKeys_.at(study.title()) == work.key)
            return &study;
    }
    return nullptr;
}

QString Lab::originOf(const Study& study) const {
    const QString stopped =
        study.complete || (showsThisPc() && runner_.isBusy()) ? QString() : tr(", and stopped early");
    const QString time = study.began.toLocalTime().toString("HH:mm:ss");
    if (showsThisPc() && !study.axis && ladderOf(work()) != &study)
        return fill(tr("Not the chosen work or tile. Measured at %1%2"), time, stopped);
    if (showsThisPc()) return fill(tr("Measured on this PC at %1%2"), time, stopped);
    return fill(tr("Recorded elsewhere on %1%2"), study.began.date().toString(Qt::ISODate), stopped);
}

QString Lab::codeInLadder() const {
    const Study* study = shownStudy(false);
    return showsThisPc() && study != nullptr && ladderCode_.contains(study->title())
               ? ladderCode_.at(study->title())
               : QString();
}

void Lab::open(const QString& path) {
    bench_.files.request(
        this, path, Worker::Urgency::Now, [path](Progress&) { return openRecording(path); },
        [this, path](const Recording& recording) {
            sources_.push_back({fill(tr("Recorded: %1"), QFileInfo(path).fileName()), recording});
            choose([this](Choices& choices) { choices.source = sources_.size() - 1; });
            emit opened();
        },
        [this](const QString& failure) { emit failed(failure); });
}

StudyOptions Lab::optionsFor(const Workload& work) const {
    StudyOptions options{.tile = choices_.tile, .gpu = bench_.backends.gpu()};
    if (lastRunCode(work.kind()) == code(work.kind())) options.code = code(work.kind());
    return options;
}

void Lab::runLadder(bool withCeilings) {
    const Workload chosen = work();
    StudyOptions options = optionsFor(chosen);
    if (!options.code.isEmpty()) options.limit = std::max(kernelLimit, usualLimit);
    begin(chosen, options, [this, withCeilings, type = chosen.type] {
        if (withCeilings || here().ceiling(false, type) == nullptr) measureCeilings(type);
    });
}

void Lab::runSweep(SweepAxis axis, double limit) {
    const Workload chosen = sweepable(work(), axis, bench_.document.experiment().precision());
    StudyOptions options = optionsFor(chosen);
    options.axis = axis;
    options.limit = limit;
    begin(chosen, options, [] {});
}

void Lab::begin(const Workload& work, const StudyOptions& options, const std::function<void()>& then) {
    const StudyRun run(work, options);
    runner_.start(
        tr("Starting"), 0, [gpu = options.gpu](Progress&) { return Machine::here(gpu); },
        [this, run, then, key = work.key, code = options.code](const Machine& machine) {
            // A recording is of one machine, so what another GPU measured becomes a source of its own.
            if (here().machine.fact("gpu") != machine.fact("gpu") && !here().studies.empty()) {
                Source earlier{fill(tr("Earlier: %1"), here().machine.fact("gpu")),
                               std::exchange(here(), {})};
                sources_.push_back(std::move(earlier));
            }
            here().machine = machine;
            choices_.source = 0;
            (run.study().axis ? choices_.sweep : choices_.ladder) = run.study().title();
            ladderKeys_[run.study().title()] = key;
            ladderCode_[run.study().title()] = code;
            advance(run, then);
        });
}

void Lab::advance(const StudyRun& run, const std::function<void()>& then) {
    here().put(run.study());
    emit changed();
    if (run.isDone()) return then();
    runner_.start(
        fill(tr("Timing %1"), run.upcoming()), run.fraction(),
        [run](Progress& progress) { return run.next(progress); },
        [this, then](const StudyRun& further) { advance(further, then); });
}

void Lab::measureCeilings(DType type) {
    const auto work = [type, gpu = bench_.backends.gpu()](Progress& progress) {
        std::vector ceilings{measureCeiling(hostDevice(), type, progress)};
        if (backendStatus("cuda", gpu).available())
            ceilings.push_back(measureCeiling(openGpu(gpu), type, progress));
        return ceilings;
    };
    runner_.start(
        tr("Measuring the roofline's ceilings"), 1, work, [this, type](const std::vector<Ceiling>& fresh) {
            std::vector<Ceiling>& ceilings = here().ceilings;
            std::erase_if(ceilings, [type](const Ceiling& ceiling) { return ceiling.type == type; });
            ceilings.insert(ceilings.end(), fresh.begin(), fresh.end());
            emit changed();
        });
}

QString Lab::code(Kind kind) const {
    const std::map<QString, QString>& kernels = bench_.document.experiment().kernels;
    return kernels.contains(nameOf(kind)) ? kernels.at(nameOf(kind)) : starterCode(kind);
}

void Lab::setCode(Kind kind, const QString& code) {
    Experiment experiment = bench_.document.experiment();
    experiment.kernels[nameOf(kind)] = code;
    if (code == starterCode(kind)) experiment.kernels.erase(nameOf(kind));
    bench_.document.apply({tr("Edit the kernel"), experiment});
}

void Lab::runOwn() {
    const Workload chosen = work();
    const Own asked{code(chosen.kind()), chosen, step().value_or(-1), ++ownRuns_};
    if (asked.code.size() > longestKernel)
        return emit failed(fill(tr("A kernel can be up to %1 long."), bytesText(longestKernel)));
    approved_[chosen.kind()] = asked.code;
    const auto attempt = [asked, tile = choices_.tile, gpu = bench_.backends.gpu(),
                          limit = kernelLimit](Progress& progress) {
        constexpr double seconds = 0.25;
        Own own = asked;
        const std::vector<Tensor> inputs = own.work.makeInputs(progress);
        own.outcome = runOwnKernel({own.code, own.work, inputs, tile, gpu, seconds, limit, true}, progress);
        if (own.outcome.output.isNull()) return own;
        const Difference difference = Difference::of(own.outcome.output, own.outcome.reference);
        own.maps = Maps::of(own.outcome.output);
        own.reference = Maps::of(own.outcome.reference);
        own.error = Maps::of(difference.values.as(own.work.type));
        own.worstIndex = difference.worstIndex;
        if (own.outcome.timing.isTimed())
            own.transfers =
                measureTransfers(openGpu(gpu), inputs, own.outcome.output.bytes(), progress, seconds / 4);
        return own;
    };
    runner_.start(tr("Compiling and running your kernel"), 0, attempt,
                  [this, tile = choices_.tile](const Own& own) {
                      own_ = own;
                      emit ownChanged();
                      if (tile == choices_.tile) placeOwnOnLadder();
                  });
}

void Lab::placeOwnOnLadder() {
    const Timing& timing = own_->outcome.timing;
    const Study* ladder = ladderOf(own_->work);
    if (ladder == nullptr || !ladder->complete) {
        // A time means little on its own.
        if (timing.isTimed() && work().key == own_->work.key) runLadder();
        return;
    }
    Study study = *ladder;
    std::vector<Timing>& timings = study.ladders[0].timings;
    std::erase_if(timings, [](const Timing& each) { return each.rung == ownRung; });
    timings.insert(std::ranges::find(timings, "cuda", &Timing::rung), timing);
    here().put(study);
    ladderCode_[study.title()] = own_->code;
    emit changed();
}

bool Lab::hasOwnColumn() const {
    if (!own_ || !own_->maps || own_->step != bench_.document.selected()) return false;
    const std::optional<Workload> now = Workload::of(bench_.document.plan(), own_->step, {});
    return now && now->kind() == own_->work.kind() && own_->code == code(now->kind());
}

bool Lab::isOwnCurrent() const {
    return hasOwnColumn() && own_->work.key == Workload::of(bench_.document.plan(), own_->step, {})->key;
}

void Lab::forgetOwn() {
    own_.reset();
    emit ownChanged();
}

std::optional<std::pair<QString, Measurement>> Lab::ownRow() const {
    if (!isOwnCurrent() || !own_->outcome.timing.isTimed()) return std::nullopt;
    const Timing& timing = own_->outcome.timing;
    const Transfers& transfers = own_->transfers[static_cast<size_t>(choices_.reading.memory)];
    // The other rows are of all the steps up to this one.
    const Plan& plan = *bench_.document.plan();
    const bool isAll = schedule(plan, plan.results[own_->step], openBackend("cpu-naive", 0)).size() == 1;
    const QString method = fill(tr("%1; %2 transfers"), timing.method, nameOf(choices_.reading.memory));
    return std::pair(isAll ? QString(ownRung) : fill(tr("%1, this step alone"), QString(ownRung)),
                     Measurement{.backend = "cuda",
                                 .device = bench_.backends.gpus().value(bench_.backends.gpu()),
                                 .verdict = timing.verdict,
                                 .stages = {{.step = own_->step, .backend = "cuda", .method = method}},
                                 .compute = timing.compute,
                                 .upload = transfers.upload,
                                 .download = transfers.download,
                                 .firstRunSeconds = timing.firstRunSeconds,
                                 .flops = flopCount(own_->work.problem)});
}

} // namespace convscope
