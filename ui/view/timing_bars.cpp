#include "ui/view/timing_bars.h"

#include "engine/core/text.h"
#include "ui/view/theme.h"

namespace convscope {

Chart timingBars(const TimingRows& rows) {
    std::vector<double> totals{0};
    for (const auto& entry : rows) totals.push_back(entry.second.totalSeconds());
    std::ranges::sort(totals, std::greater<>());
    // A very slow back end would flatten the rest, so its bar is broken off.
    double longest = totals[0] == 0 ? 1e-3 : totals[0];
    for (size_t at = 1; at <= 2 && at + 2 < totals.size(); ++at) {
        if (totals[at + 1] > 0 && longest > 10 * totals[at]) longest = 1.5 * totals[at];
    }

    Chart chart{.legend = {{QObject::tr("upload"), theme().grey},
                           {QObject::tr("compute"), theme().blue},
                           {QObject::tr("download"), theme().orange}}};
    chart.xText = [timed = totals[0] > 0](double seconds) {
        return !timed ? QString() : seconds == 0 ? "0" : durationText(seconds);
    };
    for (const auto& [backend, measured] : rows) {
        const auto y = static_cast<double>(-chart.rows.size());
        chart.rows << backend;
        const double parts[] = {measured.upload.median, measured.compute.median, measured.download.median};
        double end = 0;
        for (size_t part = 0; part < std::size(parts); ++part) {
            const double start = std::exchange(end, std::min(end + parts[part], longest));
            if (end > start)
                chart.boxes.push_back({{start, y - 0.3, end - start, 0.6}, chart.legend[part].second});
        }
        if (measured.totalSeconds() > longest)
            chart.boxes.push_back({{0.9 * longest, y - 0.35, 0.015 * longest, 0.7}, theme().panel});
        chart.marks.push_back(
            {{end, y}, measured.compute.count > 0 ? durationText(measured.totalSeconds()) : QString()});
    }
    chart.range = {0, 0.5 - static_cast<double>(rows.size()), 1.25 * longest,
                   static_cast<double>(rows.size())};
    return chart;
}

} // namespace convscope
