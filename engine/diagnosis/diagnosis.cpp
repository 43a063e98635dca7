#include "engine/diagnosis/diagnosis.h"

#include <cmath>
#include <set>

#include "engine/core/error.h"
#include "engine/diagnosis/causes.h"
#include "engine/io/read_options.h"

namespace convscope {
namespace {

/// Rounding errors add up like a random walk over each sum. A stored result is also only as fine as its
/// format.
double usualTolerance(const Plan& plan, const Asset& theirs) {
    double steps = 1;
    bool inTf32 = false;
    for (const Stage& stage : schedule(plan, plan.results.back(), openBackend("cpu-naive", 0))) {
        steps += std::sqrt(static_cast<double>(termCount(stage.problem)));
        inTf32 |= productsOf(stage.problem) == Products::Tf32;
    }
    const Tensor* stored = std::get_if<Tensor>(&theirs.content);
    const bool allF64 = plan.type == DType::F64 && stored != nullptr && stored->type() == DType::F64;
    return (inTf32 ? 0x1p-8 : 0) + 32 * steps * unitRoundoff(allF64 ? DType::F64 : DType::F32);
}

/// Half the gap between two levels of an 8- or 16-bit picture.
double slackOf(const Asset& asset) {
    const Picture* picture = std::get_if<Picture>(&asset.content);
    return picture != nullptr && picture->frames[0].white > 1 ? 0.5 / picture->frames[0].white : 0;
}

/// Tries the suspects one at a time, and then adds more to those that came closest.
class Search {
public:
    Search(const Experiment& experiment, const Tensor& theirs, double tolerance, double slack)
        : suspects_(suspectsFor(experiment, theirs)),
          start_{experiment, {}, {}, tolerance, slack},
          theirs_(theirs),
          largest_(largestMagnitude(theirs)) {}

    void run(Diagnosis& diagnosis, Cache& cache, Progress& progress) const {
        constexpr int mostCauses = 4;
        double flops = 0;
        for (const Node& node : makePlan(start_.experiment).nodes)
            flops += node.isConstant() ? 0 : flopCount(node.problem);
        const size_t breadth = flops < 1e8 && theirs_.count() < 1'000'000 ? 8 : 2;

        std::vector<Lead> leads{follow({.attempt = start_}, cache, progress)};
        std::set<std::set<size_t>> tried;
        for (int depth = 0; depth < mostCauses && !leads.empty(); ++depth) {
            std::vector<Lead> next;
            for (const Lead& lead : leads) extend(lead, tried, next, cache, progress);
            for (const Lead& lead : next) {
                if (lead.fits) report(lead, diagnosis);
            }
            if (!diagnosis.causes.empty()) return;
            std::ranges::stable_sort(next, {}, &Lead::distance);
            next.resize(std::min(next.size(), breadth));
            leads = std::move(next);
        }
    }

private:
    struct Lead {
        std::set<size_t> suspects;
        Attempt attempt;
        /// Infinite while the shapes differ.
        double distance = INFINITY;
        bool fits = false;
    };

    void extend(const Lead& lead, std::set<std::set<size_t>>& tried, std::vector<Lead>& next, Cache& cache,
                Progress& progress) const {
        for (size_t index = 0; index < suspects_.size(); ++index) {
            const Suspect& suspect = suspects_[index];
            Lead longer{lead.suspects, lead.attempt};
            longer.suspects.insert(index);
            const bool hasItsKind = std::ranges::any_of(
                lead.suspects, [&](size_t other) { return suspects_[other].kind == suspect.kind; });
            if (hasItsKind || !tried.insert(longer.suspects).second) continue;
            // Many a suspect makes the experiment invalid, and is cleared by that.
            const bool isValid = !failureOf([&] {
                suspect.apply(longer.attempt);
                longer = follow(longer, cache, progress);
            });
            // Two causes can both change the shape, so a first one is kept even if the shape is still wrong.
            const bool mayMendShape = lead.suspects.empty() && std::isinf(lead.distance) &&
                                      QStringList{"pad", "axes"}.contains(suspect.kind);
            if (isValid &&
                (longer.fits || mayMendShape || (longer.distance < lead.distance && !suspect.isRounding)))
                next.push_back(std::move(longer));
        }
    }

    /// The mean logarithm of the errors falls both when most values come right and when all come nearer.
    Lead follow(Lead lead, Cache& cache, Progress& progress) const {
        stopIfCancelled(progress);
        const Tensor ours = lead.attempt.result(cache, progress);
        const Tensor theirs = inShapeOf(ours, theirs_);
        if (theirs.shape() != ours.shape()) return lead;
        const double allowed = lead.attempt.slack + lead.attempt.tolerance * largest_;
        const double floor = start_.slack + start_.tolerance * largest_ + 1e-300;
        const int64_t step = ours.count() / 20'000 * 2 + 1;
        double sum = 0;
        double worst = 0;
        for (int64_t at = 0, count = ours.count(); at < count; at += step) {
            const double gap = std::abs(ours.at(at) - theirs.at(at));
            sum += std::isfinite(gap) ? std::log(floor + gap) : 0;
            worst = std::max(worst, std::isfinite(gap) ? gap : 0);
        }
        lead.distance = sum / static_cast<double>(ceilDiv(ours.count(), step));
        lead.fits =
            worst <= allowed && compare(ours, theirs, lead.attempt.tolerance, lead.attempt.slack).passed();
        return lead;
    }

    void report(const Lead& lead, Diagnosis& diagnosis) const {
        Diagnosis found;
        for (const size_t index : lead.suspects) found.causes.push_back(suspects_[index].cause);
        if (diagnosis.causes.empty()) {
            diagnosis.causes = found.causes;
            if (lead.attempt.experiment != start_.experiment) diagnosis.adjusted = lead.attempt.experiment;
        } else if (found.causeNames() != diagnosis.causeNames() && diagnosis.alternatives.size() < 3) {
            diagnosis.alternatives << found.causeNames();
        }
    }

    std::vector<Suspect> suspects_;
    Attempt start_;
    const Tensor& theirs_;
    double largest_;
};

} // namespace

Tensor inShapeOf(const Tensor& ours, const Tensor& theirs) {
    const Shape given = squeezed(theirs.shape());
    const Shape wanted = squeezed(ours.shape());
    const bool isStacked = theirs.count() == ours.count() && given.size() < wanted.size() &&
                           (given.size() == 1 || (given.size() == 2 && given.back() == wanted.back()));
    return given == wanted || isStacked ? theirs.reshaped(ours.shape()) : theirs;
}

Examiner::Examiner(Experiment experiment, int step, Tensor ours, std::optional<double> tolerance)
    : experiment_(std::move(experiment)), ours_(std::move(ours)), tolerance_(tolerance) {
    experiment_.steps.resize(step + 1);
}

Diagnosis Examiner::examine(const Asset& theirs, Progress& progress) {
    const Tensor* stored = std::get_if<Tensor>(&theirs.content);
    const Tensor values = stored != nullptr ? *stored : toTensor(theirs, {}, DType::F64);
    const Tensor shaped = inShapeOf(ours_, values);
    Diagnosis diagnosis{.tolerance = tolerance_.value_or(usualTolerance(makePlan(experiment_), theirs))};
    diagnosis.verdict = compare(ours_, shaped, diagnosis.tolerance, slackOf(theirs));
    if (diagnosis.verdict.passed()) return diagnosis;
    diagnosis.whereabouts =
        shaped.shape() == ours_.shape()
            ? whereabouts(ours_, shaped, slackOf(theirs) + diagnosis.tolerance * largestMagnitude(shaped))
            : fill(QObject::tr("The file is %1, and ConvScope's result is %2."), shaped.shape(),
                   ours_.shape());
    Search(experiment_, values, diagnosis.tolerance, slackOf(theirs)).run(diagnosis, cache_, progress);
    return diagnosis;
}

QString Diagnosis::causeNames() const {
    QStringList names;
    for (const Cause& cause : causes) names << cause.name;
    return names.join(" + ");
}

QString Diagnosis::text(const QString& fileName) const {
    if (verdict.passed()) {
        return fill(QObject::tr("The result matches %1: the error is %2, and %3 is allowed."), fileName,
                    toText(verdict.error, 2), toText(tolerance, 2));
    }
    QStringList lines{fill(QObject::tr("The result does not match %1. %2"), fileName, whereabouts)};
    if (causes.empty()) return lines[0] + u'\n' + QObject::tr("None of the usual causes fits.");
    lines << (alternatives.isEmpty() ? fill(QObject::tr("It matches with %1."), causeNames())
                                     : fill(QObject::tr("It matches with %1, and just as well with %2."),
                                            causeNames(), alternatives.join(QObject::tr(" or "))));
    if (causes.size() == 1 && alternatives.isEmpty()) return lines.join(u'\n') + u' ' + causes[0].meaning;
    for (const Cause& cause : causes) lines << cause.name + ": " + cause.meaning;
    return lines.join(u'\n');
}

} // namespace convscope
