#include "engine/lab/study_run.h"

#include "engine/core/error.h"
#include "engine/gpu/gpus.h"
#include "engine/lab/ceilings.h"
#include "engine/lab/own_kernel.h"
#include "engine/lab/pacer.h"
#include "engine/lab/rungs.h"

namespace convscope::lab {
namespace {

QString tooSlowText(double seconds, double limit) {
    return fill(QObject::tr("One run would take about %1, so it was dropped at the limit of %2 s."),
                durationText(seconds), limit);
}

QString precisionOf(const Workload& work) {
    return Experiment{.type = work.type, .products = productsOf(work.problem)}.precision();
}

} // namespace

StudyRun::StudyRun(Workload work, StudyOptions options)
    : base_(std::move(work)), options_(std::move(options)) {
    const std::optional<SweepAxis> axis = options_.axis;
    if (axis && std::ranges::count(axisInfo(*axis).kinds, base_.kind()) == 0)
        fail(QObject::tr("A sweep over %1 does not suit %2."), axisInfo(*axis).name, base_.describe());
    if (options_.values.empty()) options_.values = axis ? axisInfo(*axis).values : std::vector{0};
    if (options_.values.size() > mostSweepValues)
        fail(QObject::tr("A sweep takes at most %1 sizes."), mostSweepValues);
    if (options_.seconds > 60 || options_.limit > 3600)
        fail(QObject::tr("A rung is repeated for at most 60 s, and the limit on one run is at most 3600 s."));
    std::ranges::sort(options_.values);
    options_.values.erase(std::unique(options_.values.begin(), options_.values.end()), options_.values.end());
    for (const int tile : axis == SweepAxis::TileSize ? options_.values : std::vector{options_.tile}) {
        if (std::ranges::count(cuda::tileSizes, tile) == 0)
            fail(QObject::tr("A tile is 2, 4, 8, 16 or 32, not %1."), tile);
    }
    const QStringList known = rungsFor(base_.kind(), true);
    for (const QString& rung : options_.rungs) {
        if (!known.contains(rung))
            fail(QObject::tr("The rungs for %1 are %2, not “%3”."), nameOf(base_.kind()), known.join(", "),
                 rung);
    }
    if (options_.rungs.isEmpty()) {
        options_.rungs = rungsFor(base_.kind(), !axis);
        if (axis == SweepAxis::TileSize)
            options_.rungs.removeIf([](const QString& rung) { return rung.startsWith("cpu"); });
    }
    options_.rungs.removeDuplicates();
    if (options_.code.isEmpty()) options_.rungs.removeAll(ownRung);
    study_ = {base_.describe(axis),
              base_.kind(),
              precisionOf(base_),
              axis,
              QDateTime::currentDateTimeUtc(),
              options_.tile,
              options_.seconds.value_or(axis ? 0.05 : 0.25),
              options_.limit.value_or(axis ? 0.5 : usualLimit)};
}

double StudyRun::fraction() const {
    const auto rungs = static_cast<double>(options_.rungs.size() + 1);
    return (static_cast<double>(ladder_) + static_cast<double>(rung_ + 1) / rungs) /
           static_cast<double>(options_.values.size());
}

QString StudyRun::upcoming() const {
    const QString what = rung_ < 0 ? QObject::tr("inputs and transfers") : options_.rungs[rung_];
    return options_.axis ? fill(QObject::tr("%1 at n = %2"), what, options_.values[ladder_]) : what;
}

int StudyRun::tile() const {
    return options_.axis == SweepAxis::TileSize ? options_.values[ladder_] : options_.tile;
}

StudyRun StudyRun::next(Progress& progress) const {
    StudyRun run = *this;
    if (rung_ < 0) {
        run.beginLadder(progress);
    } else {
        const Timing timing = run.timeRung(options_.rungs[rung_], progress);
        // Where cuDNN is missing, one row can say so for all its algorithms.
        if (!timing.rung.contains(u':') || backendStatus(backendOf(timing.rung), options_.gpu).available())
            run.study_.ladders.back().timings.push_back(timing);
        run.dropIfNextIsTooSlow(timing);
    }
    if (++run.rung_ < options_.rungs.size()) return run;
    run.rung_ = -1;
    run.study_.complete = ++run.ladder_ == options_.values.size();
    run.inputs_.clear();
    return run;
}

void StudyRun::beginLadder(Progress& progress) {
    Ladder& ladder = study_.ladders.emplace_back(Ladder{study_.work, options_.values[ladder_]});
    const auto isLive = [this](const QString& rung) {
        return !dropped_.contains(rung) && backendStatus(backendOf(rung), options_.gpu).available();
    };
    refusal_ =
        failureOf([&] {
            work_ = options_.axis ? base_.with(*options_.axis, ladder.value) : base_;
            ladder.work = work_.describe();
            ladder.flops = flopCount(work_.problem);
            ladder.leastBytes = work_.leastBytes();
            // The host also holds a copy of the result to check, and a buffer for the transfers.
            if (options_.axis && 3 * ladder.leastBytes > static_cast<double>(hostDevice().freeBytes()))
                fail(QObject::tr("Its %1 of tensors leave too little memory."), bytesText(ladder.leastBytes));
            if (std::ranges::any_of(options_.rungs, isLive)) inputs_ = work_.makeInputs(progress);
        }).value_or(QString());
    const bool usesGpu = std::ranges::any_of(options_.rungs, [&](const QString& rung) {
        return backendInfo(backendOf(rung)).onGpu && isLive(rung);
    });
    if (!refusal_.isEmpty() || !usesGpu) return;
    ladder.transfers =
        measureTransfers(openGpu(options_.gpu), inputs_, elementCount(work_.shape) * sizeOf(work_.type),
                         progress, study_.seconds / 2);
}

Timing StudyRun::timeRung(const QString& rung, Progress& progress) {
    const QString backend = backendOf(rung);
    Timing timing{rung, backendInfo(backend).onGpu, backendStatus(backend, options_.gpu).reason};
    if (timing.note.isEmpty()) timing.note = dropped_.contains(rung) ? dropped_.at(rung) : refusal_;
    if (!timing.note.isEmpty()) return timing;
    const std::optional<QString> failure = failureOf([&] {
        if (rung == ownRung) {
            timing = runOwnKernel(
                         {options_.code, work_, inputs_, tile(), options_.gpu, study_.seconds, study_.limit},
                         progress)
                         .timing;
            if (!timing.note.isEmpty()) drop(rung, timing.note);
            return;
        }
        Pacer pacer(progress, study_.limit);
        const Kernel kernel = pacer.watching(kernelOf(rung, work_.problem, tile(), options_.gpu));
        timing.kernel = kernel.name;
        timing.requestedBytes = requestedBytes(rung, work_, tile());
        const Plan plan = work_.planOn(inputs_);
        Cache cache(0);
        try {
            const Measurement measured = measure(
                plan, plan.results[0], {backend, openBackend(backend, options_.gpu).device, {&kernel}}, cache,
                pacer.progress(), study_.seconds, false, false);
            timing.verdict = measured.verdict;
            if (!timing.verdict.passed() && measured.stages[0].spreadsError)
                timing.verdict.failure += QObject::tr(" Its transforms magnify rounding errors.");
            timing.compute = measured.compute;
            timing.firstRunSeconds = measured.firstRunSeconds;
            timing.method = measured.stages[0].text(backend);
            timing.precision = precisionLabel(measured.stages);
        } catch (const Cancelled&) {
            stopIfCancelled(progress);
            timing.note = tooSlowText(pacer.overrun(), study_.limit);
            drop(rung, timing.note);
        }
    });
    timing.note = failure.value_or(timing.note);
    return timing;
}

void StudyRun::drop(const QString& rung, const QString& why) {
    // A larger tile can well be quicker, and every other axis only grows the work.
    if (options_.axis != SweepAxis::TileSize) dropped_[rung] = why;
}

void StudyRun::dropIfNextIsTooSlow(const Timing& timing) {
    // A short run is mostly overhead, and says little of the next.
    if (ladder_ + 1 == options_.values.size() || timing.compute.median < study_.limit / 100) return;
    failureOf([&] {
        const Workload larger = base_.with(*options_.axis, options_.values[ladder_ + 1]);
        const double seconds = timing.compute.median * flopCount(larger.problem) / flopCount(work_.problem);
        if (seconds > study_.limit) drop(timing.rung, tooSlowText(seconds, study_.limit));
    });
}

} // namespace convscope::lab
