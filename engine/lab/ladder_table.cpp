#include "engine/lab/ladder_table.h"

#include <QLocale>
#include <cmath>

#include "engine/core/error.h"

namespace convscope::lab {
namespace {

QString samplesText(const Samples& samples) {
    if (samples.count == 0) return "–";
    return durationText(samples.median) +
           (samples.count > 1 ? fill(" ±%1%", qRound(50 * samples.spread())) : QString());
}

/// The one that was asked for, or else the first that was timed.
const Timing* baselineOf(const Ladder& ladder, const Reading& reading) {
    if (const Timing* asked = ladder.timed(reading.baseline)) return asked;
    const auto first = std::ranges::find_if(ladder.timings, &Timing::isTimed);
    return first == ladder.timings.end() ? nullptr : &*first;
}

} // namespace

QString threeDigits(double number) {
    if (!(number > 0) || number > 1e15) return toText(number, 3);
    const double rounded = toText(number, 3).toDouble();
    const int decimals = std::max(2 - static_cast<int>(std::floor(std::log10(rounded))), 0);
    return decimals > 5 ? toText(rounded, 3) : QLocale(QLocale::English).toString(rounded, 'f', decimals);
}

QString tickText(const Verdict& verdict) {
    return fill("✓ %1",
                verdict.error == 0 ? "0" : QString::number(verdict.error, 'e', 0).replace("e-0", "e-"));
}

QString nameOf(HostMemory memory) {
    return memory == HostMemory::Pinned ? QObject::tr("pinned") : QObject::tr("pageable");
}

std::vector<Heading> ladderHeadings(const Ladder& ladder, const Reading& reading) {
    const Timing* vendor = ladder.vendor();
    const Timing* baseline = baselineOf(ladder, reading);
    const QString spread = QObject::tr(" The median, ± half the distance between the quartiles.");
    return {
        {QObject::tr("Rung"), {}},
        {QObject::tr("Verdict"),
         QObject::tr(
             "The largest error against f64, relative to the largest value. A wrong result is not timed.")},
        {QObject::tr("Upload"),
         fill(QObject::tr("Copying the inputs to the GPU from %1 memory."), nameOf(reading.memory)) + spread},
        {QObject::tr("Compute"), QObject::tr("From inputs on the device to the result there.") + spread},
        {QObject::tr("Download"),
         fill(QObject::tr("Copying the result back into %1 memory."), nameOf(reading.memory)) + spread},
        {QObject::tr("First run"),
         QObject::tr("With allocation, any search for an algorithm, and the loading or compiling of kernels "
                     "that this session had not yet used.")},
        {"GFLOP/s",
         QObject::tr("The textbook method's multiplications and additions, over the compute time.")},
        {"GB/s",
         QObject::tr("Modelled: each input read once and the output written once, over the compute time.")},
        {fill(QObject::tr("Of %1"), vendor != nullptr ? vendor->rung : QObject::tr("vendor")),
         QObject::tr("Its compute speed as a share of the vendor library's.")},
        {fill(QObject::tr("vs %1"), baseline != nullptr ? baseline->rung : reading.baseline),
         reading.countsTransfers ? QObject::tr("How many times as fast, with transfers.")
                                 : QObject::tr("How many times as fast, in compute alone.")}};
}

QString untimedText(const Timing& timing) {
    return timing.verdict.passed() ? timing.note
                                   : QObject::tr("✗ Wrong, so not timed. ") + timing.verdict.failure;
}

QStringList ladderCells(const Ladder& ladder, const Timing& timing, const Reading& reading) {
    if (!timing.isTimed()) return {timing.title(), untimedText(timing)};
    const Transfers transfers = ladder.transfersOf(timing, reading.memory);
    const double seconds = timing.compute.median;
    const Timing* vendor = ladder.vendor();
    const double share = vendor == nullptr ? 0 : 100 * vendor->compute.median / seconds;
    const double speedUp = ladder.secondsOf(*baselineOf(ladder, reading), reading.counted()) /
                           ladder.secondsOf(timing, reading.counted());
    return {timing.title(),
            tickText(timing.verdict),
            samplesText(transfers.upload),
            samplesText(timing.compute),
            samplesText(transfers.download),
            durationText(timing.firstRunSeconds),
            threeDigits(ladder.flops / seconds / 1e9),
            threeDigits(ladder.leastBytes / seconds / 1e9),
            vendor == nullptr ? "–"
            : share < 0.1     ? "<0.1%"
                              : threeDigits(share) + u'%',
            speedUp < 0.1 ? "1/" + threeDigits(1 / speedUp) : threeDigits(speedUp) + u'×'};
}

QStringList sweepFindings(const Study& sweep, HostMemory memory) {
    QStringList findings;
    if (const QString text = BreakEven::of(sweep, {}).text(); !text.isEmpty())
        findings << fill(QObject::tr("In compute alone, %1."), text);
    if (const QString text = BreakEven::of(sweep, memory).text(); !text.isEmpty())
        findings << fill(QObject::tr("With %1 transfers, %2."), nameOf(memory), text);
    // Rungs that stop at the same size for the same reason share a sentence.
    std::map<std::pair<int, QString>, QStringList> stops;
    QStringList stopped;
    for (const Ladder& ladder : sweep.ladders) {
        for (const Timing& timing : ladder.timings) {
            if (timing.isTimed() || stopped.contains(timing.rung)) continue;
            stopped << timing.rung;
            stops[{ladder.value, untimedText(timing)}] << timing.rung;
        }
    }
    for (const auto& [stop, rungs] : stops) {
        const bool neverRan = std::ranges::none_of(
            sweep.ladders, [first = rungs[0]](const Ladder& each) { return each.timed(first); });
        findings << (neverRan
                         ? fill("%1: %2", rungs.join(", "), stop.second)
                         : fill(QObject::tr("%1 at n = %2: %3"), rungs.join(", "), stop.first, stop.second));
    }
    return findings;
}

} // namespace convscope::lab
