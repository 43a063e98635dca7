#include "engine/lab/records.h"

#include <QSysInfo>
#include <cmath>

#include "engine/core/error.h"
#include "engine/lab/gpu/services.h"
#include "engine/lab/rungs.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/simd.h"

namespace convscope::lab {

const Timing* Ladder::timed(const QString& rung) const {
    const auto found = std::ranges::find(timings, rung, &Timing::rung);
    return found != timings.end() && found->isTimed() ? &*found : nullptr;
}

Transfers Ladder::transfersOf(const Timing& timing, HostMemory memory) const {
    return timing.onGpu && timing.isTimed() ? transfers[static_cast<size_t>(memory)] : Transfers();
}

double Ladder::secondsOf(const Timing& timing, std::optional<HostMemory> memory) const {
    return timing.compute.median + (memory ? transfersOf(timing, *memory).seconds() : 0);
}

const Timing* Ladder::fastest(bool onGpu) const {
    const Timing* best = nullptr;
    for (const Timing& timing : timings) {
        if (timing.isTimed() && timing.onGpu == onGpu && timing.rung != ownRung &&
            (best == nullptr || timing.compute.median < best->compute.median))
            best = &timing;
    }
    return best;
}

const Timing* Ladder::vendor() const {
    return timed("cudnn") != nullptr ? timed("cudnn") : timed("cublas");
}

QString Study::title() const {
    const QString text = work + ", " + precision;
    return axis ? axisInfo(*axis).title + ": " + text : text;
}

QStringList Study::rungs() const {
    QStringList names;
    for (const Ladder& ladder : ladders) {
        for (const Timing& timing : ladder.timings) names << timing.rung;
    }
    names.removeDuplicates();
    return names;
}

BreakEven BreakEven::of(const Study& sweep, std::optional<HostMemory> memory) {
    BreakEven result;
    if (sweep.axis == SweepAxis::TileSize) return result;
    double lastValue = 0;
    double lastLead = 0;
    for (const Ladder& ladder : sweep.ladders) {
        const Timing* cpu = ladder.fastest(false);
        const Timing* gpu = ladder.fastest(true);
        if (cpu == nullptr || gpu == nullptr) continue;
        if (memory && ladder.transfersOf(*gpu, *memory).upload.count == 0) continue;
        const double lead = std::log(cpu->compute.median / ladder.secondsOf(*gpu, memory));
        const double value = std::log(ladder.value);
        if (lead <= 0) {
            result = {Outcome::Never};
        } else if (result.outcome == Outcome::Unknown) {
            result = {Outcome::Always};
        } else if (result.outcome == Outcome::Never) {
            result = {Outcome::From, std::exp(std::lerp(lastValue, value, lastLead / (lastLead - lead)))};
        }
        lastValue = value;
        lastLead = lead;
    }
    return result;
}

QString BreakEven::text() const {
    switch (outcome) {
        case Outcome::Always: return QObject::tr("the GPU wins at every size tried");
        case Outcome::Never: return QObject::tr("the CPU still wins at the largest size tried");
        case Outcome::From:
            return fill(QObject::tr("the GPU wins from n ≈ %1"),
                        QString::number(value, 'f', value < 10 ? 1 : 0));
        case Outcome::Unknown: break;
    }
    return {};
}

const QStringList& machineKeys() {
    static const QStringList keys{"cpu",   "threads", "simd",  "gpu",    "driver",   "cuda",
                                  "cudnn", "cublas",  "nvrtc", "system", "convscope"};
    return keys;
}

Machine Machine::here(int gpu) {
    Machine machine{gpuFacts(gpu)};
    machine.facts.insert({{"cpu", hostDevice().name()},
                          {"threads", toText(cpu::threadCount())},
                          {"simd", cpu::simd<float>().name},
                          {"system", QSysInfo::prettyProductName()},
                          {"convscope", CONVSCOPE_VERSION}});
    return machine;
}

QString Machine::hardware() const {
    const QString cpu = fact("cpu").isEmpty()
                            ? QObject::tr("an unnamed CPU")
                            : fill(QObject::tr("%1, %2 threads"), fact("cpu"), fact("threads"));
    return fact("gpu").isEmpty() ? cpu : fill(QObject::tr("%1 and %2"), fact("gpu"), cpu);
}

QString Machine::text() const {
    QStringList parts{hardware(), fact("simd"), fact("system")};
    const std::pair<const char*, QString> versions[] = {{"driver", QObject::tr("driver")},
                                                        {"cuda", "CUDA"},
                                                        {"cudnn", "cuDNN"},
                                                        {"cublas", "cuBLAS"},
                                                        {"nvrtc", "NVRTC"},
                                                        {"convscope", "ConvScope"}};
    for (const auto& [key, name] : versions) {
        if (!fact(key).isEmpty()) parts << name + u' ' + fact(key);
    }
    parts.removeAll({});
    return parts.join(", ");
}

void Recording::put(const Study& study) {
    std::erase_if(studies, [&](const Study& earlier) { return earlier.title() == study.title(); });
    if (studies.size() >= mostStudies) studies.erase(studies.begin());
    studies.push_back(study);
}

const Ceiling* Recording::ceiling(bool onGpu, DType type) const {
    const auto found = std::ranges::find_if(
        ceilings, [&](const Ceiling& each) { return each.onGpu == onGpu && each.type == type; });
    return found == ceilings.end() ? nullptr : &*found;
}

QString methodText() {
    return QObject::tr(
        "Each result is checked against f64, then timed alone after a warm-up: the median, with quartiles. A "
        "GPU "
        "is timed by its own events with cold caches; a CPU and transfers by the wall clock. Operations are "
        "those "
        "of the textbook method. Bytes are modelled, not counted.");
}

} // namespace convscope::lab
