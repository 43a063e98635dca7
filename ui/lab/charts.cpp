#include "ui/lab/charts.h"

#include <cmath>

#include "engine/core/text.h"
#include "engine/lab/rungs.h"
#include "ui/view/theme.h"
#include "ui/view/timing_bars.h"

namespace convscope {
namespace {

using namespace lab;

/// "10 µs" rather than "10.0 µs".
QString roundDuration(double seconds) {
    const auto [factor, unit] = seconds < 0.9995e-3 ? std::pair(1e6, " µs")
                                : seconds < 0.9995  ? std::pair(1e3, " ms")
                                                    : std::pair(1.0, " s");
    return toText(seconds * factor, 4) + unit;
}

QString roundNumber(double number) {
    return number < 100 ? toText(number, 3) : threeDigits(number);
}

/// Grows to hold points on a log axis.
struct Extent {
    double low = INFINITY;
    double high = 0;

    void add(double value) {
        if (value > 0) *this = {std::min(low, value), std::max(high, value)};
    }
};

QRectF rangeOf(Extent x, Extent y) {
    return {QPointF(x.low, y.low), QPointF(x.high, y.high)};
}

void addSweepCurve(Chart& chart, const Study& sweep, const QString& rung, const Reading& reading,
                   bool throughput) {
    Chart::Curve curve{{}, colourOf(rung), rung == ownRung ? 3.0 : 2.0, rung.contains(u':')};
    QString title;
    for (const Ladder& ladder : sweep.ladders) {
        const Timing* timing = ladder.timed(rung);
        if (timing == nullptr) {
            curve.points << QPointF(ladder.value, NAN);
            continue;
        }
        const double seconds = ladder.secondsOf(*timing, reading.counted());
        const double gflops = ladder.flops / seconds / 1e9;
        curve.points << QPointF(ladder.value, throughput ? gflops : seconds);
        chart.marks.push_back({curve.points.back(),
                               {},
                               curve.color,
                               fill("%1, %2\n%3, %4 GFLOP/s\n%5", timing->title(), ladder.work,
                                    durationText(seconds), threeDigits(gflops), timing->method)});
        if (title.isEmpty() || !timing->precision.isEmpty()) title = timing->title();
    }
    if (title.isEmpty()) return;
    chart.legend.emplace_back(title, curve.color);
    chart.curves.push_back(curve);
}

/// The fastest GPU rung read the other way, so that both break-even sizes have a crossing to show.
void addOtherReading(Chart& chart, const Study& sweep, const Reading& reading, bool throughput) {
    Chart::Curve curve{{}, theme().accent, 2, true};
    for (const Ladder& ladder : sweep.ladders) {
        const Timing* best = ladder.fastest(true);
        if (best == nullptr) continue;
        const double seconds =
            ladder.secondsOf(*best, reading.countsTransfers ? std::nullopt : std::optional(reading.memory));
        curve.points << QPointF(ladder.value, throughput ? ladder.flops / seconds / 1e9 : seconds);
    }
    if (curve.points.isEmpty()) return;
    chart.curves.push_back(curve);
    chart.legend.emplace_back(reading.countsTransfers ? QObject::tr("dashed: best GPU, compute alone")
                                                      : QObject::tr("dashed: best GPU with transfers"),
                              curve.color);
}

} // namespace

QColor colourOf(const QString& rung) {
    // Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
    const bool dark = theme().dark;
    const std::map<QString, QColor> colours{{"cpu", theme().orange},
                                            {"cuda-naive", dark ? 0xcc79a7 : 0xb85c90},
                                            {"cuda-tiled", dark ? 0x1fbf92 : 0x009e73},
                                            {"cuda", theme().blue},
                                            {"cublas", dark ? 0xf0692a : 0xc94f00},
                                            {"cudnn", dark ? 0xf0e442 : 0x7f7600},
                                            {ownRung, theme().text}};
    const auto found = colours.find(rung.section(u':', 0, 0));
    return found == colours.end() ? theme().grey : found->second;
}

DType typeOf(const Study& study) {
    return study.precision == "f64" ? DType::F64 : DType::F32;
}

Chart ladderChart(const Ladder& ladder, const Reading& reading) {
    TimingRows rows;
    std::vector<QColor> colours;
    Extent times;
    for (const Timing& timing : ladder.timings) {
        if (!timing.isTimed()) continue;
        const Transfers transfers = ladder.transfersOf(timing, reading.memory);
        rows.push_back(
            {timing.title(),
             {.compute = timing.compute, .upload = transfers.upload, .download = transfers.download}});
        colours.push_back(colourOf(timing.rung));
        times.add(timing.compute.median);
    }
    if (rows.empty()) return {};
    if (reading.countsTransfers) return timingBars(rows);

    const auto count = static_cast<double>(rows.size());
    const double start = times.low / 3;
    Chart chart{.range = rangeOf({start, times.high * std::pow(times.high / start, 0.2)}, {0.5 - count, 0.5}),
                .xText = roundDuration,
                .logX = true,
                .xTitle = QObject::tr("Compute time, on a log axis")};
    for (const auto& [title, measured] : rows) {
        const auto y = static_cast<double>(-chart.rows.size());
        const Samples& compute = measured.compute;
        chart.boxes.push_back({{start, y - 0.32, compute.median - start, 0.64}, colours[chart.rows.size()]});
        chart.curves.push_back(
            {QList<QPointF>{{compute.lowerQuartile, y}, {compute.upperQuartile, y}}, theme().muted, 1.5});
        chart.marks.push_back(
            {{std::max(compute.median, compute.upperQuartile), y}, durationText(compute.median)});
        chart.rows << title;
    }
    return chart;
}

Chart sweepChart(const Study& sweep, const Reading& reading, bool throughput) {
    const QString counted = reading.countsTransfers
                                ? fill(QObject::tr("with %1 transfers"), nameOf(reading.memory))
                                : QObject::tr("compute alone");
    const AxisInfo& axis = axisInfo(*sweep.axis);
    Chart chart{.xText = [](double value) { return toText(value, 7); },
                .yText = throughput ? roundNumber : roundDuration,
                .logX = true,
                .logY = true,
                .xTitle = axis.title + ", n",
                .yTitle = (throughput ? "GFLOP/s" : QObject::tr("Time")) + ", " + counted};
    for (const QString& rung : sweep.rungs()) addSweepCurve(chart, sweep, rung, reading, throughput);
    if (chart.isEmpty()) return {};
    if (sweep.axis != SweepAxis::TileSize) addOtherReading(chart, sweep, reading, throughput);

    // While it runs, the axis already reaches the last size, so that the curves grow across it.
    for (const Ladder& ladder : sweep.ladders) chart.xTicks.push_back(ladder.value);
    for (const int value : axis.values) {
        if (!sweep.complete && value > chart.xTicks.back()) chart.xTicks.push_back(value);
    }
    Extent x;
    Extent y;
    for (const double tick : chart.xTicks) x.add(tick);
    for (const Chart::Curve& curve : chart.curves) {
        for (const QPointF& point : curve.points) y.add(point.y());
    }
    chart.range = rangeOf({x.low / 1.08, x.high * 1.08}, {y.low / 1.5, y.high * 2});
    for (const std::optional<HostMemory> memory :
         {std::optional<HostMemory>(), std::optional(reading.memory)}) {
        const BreakEven even = BreakEven::of(sweep, memory);
        if (even.outcome != BreakEven::Outcome::From) continue;
        chart.rules.push_back({even.value, fill(memory ? QObject::tr("With transfers, %1")
                                                       : QObject::tr("In compute alone, %1"),
                                                even.text())});
    }
    return chart;
}

Chart rooflineChart(const Recording& recording, const Study& study, bool requested) {
    if (study.ladders.empty()) return {};
    Chart chart{.xText = roundNumber,
                .yText = roundNumber,
                .logX = true,
                .logY = true,
                .xTitle = requested ? QObject::tr("FLOP for each byte that the kernel asks for (modelled)")
                                    : QObject::tr("FLOP for each byte that any kernel must move (modelled)"),
                .yTitle = "GFLOP/s",
                .spreadsLabels = true};
    const Ladder& ladder = study.ladders[0];
    Extent x;
    Extent y;
    for (const Timing& timing : ladder.timings) {
        const Ceiling* ceiling = recording.ceiling(timing.onGpu, typeOf(study));
        if (!timing.isTimed() || ceiling == nullptr) continue;
        const double intensity =
            ladder.flops / std::max(ladder.leastBytes, requested ? timing.requestedBytes : 0);
        const double speed = ladder.flops / timing.compute.median;
        const QString share = threeDigits(100 * speed / ceiling->at(intensity));
        const bool byMemory = ceiling->at(intensity) < ceiling->flopsPerSecond;
        chart.marks.push_back(
            {{intensity, speed / 1e9},
             fill("%1  %2%", timing.title(), share),
             colourOf(timing.rung),
             fill(QObject::tr("%1: %2 GFLOP/s at %3 FLOP/byte\n%4% of its roof, which there is set by %5"),
                  timing.title(), threeDigits(speed / 1e9), threeDigits(intensity), share,
                  byMemory ? QObject::tr("memory") : QObject::tr("arithmetic"))});
        x.add(intensity);
        y.add(speed / 1e9);
    }
    if (chart.isEmpty()) return {};
    std::vector<Ceiling> ceilings = recording.ceilings;
    std::erase_if(ceilings, [&](const Ceiling& ceiling) { return ceiling.type != typeOf(study); });
    for (const Ceiling& ceiling : ceilings) x.add(ceiling.flopsPerSecond / ceiling.bytesPerSecond);
    x = {x.low / 8, x.high * 12};
    for (const Ceiling& ceiling : ceilings) {
        Chart::Curve& roof =
            chart.curves.emplace_back(Chart::Curve{{}, ceiling.onGpu ? theme().blue : theme().orange, 2.5});
        for (const double at : {x.low, ceiling.flopsPerSecond / ceiling.bytesPerSecond, x.high}) {
            roof.points << QPointF(at, ceiling.at(at) / 1e9);
            y.add(roof.points.back().y());
        }
        chart.legend.emplace_back(
            fill(QObject::tr("%1 roof: %2 GFLOP/s, %3 GB/s"), QString(ceiling.onGpu ? "GPU" : "CPU"),
                 threeDigits(ceiling.flopsPerSecond / 1e9), threeDigits(ceiling.bytesPerSecond / 1e9)),
            roof.color);
    }
    chart.range = rangeOf(x, {y.low / 2, y.high * 2});
    return chart;
}

} // namespace convscope
