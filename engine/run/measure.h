#pragma once

#include "engine/run/evaluate.h"
#include "engine/run/verify.h"

namespace convscope {

/// Repeated timings of one thing, in seconds.
struct Samples {
    double median = 0;
    double lowerQuartile = 0;
    double upperQuartile = 0;
    int count = 0;

    static Samples of(std::vector<double> seconds);
    /// Calls `once`, which returns a time, to warm up for a fifth of `seconds` and then for the rest. It
    /// takes at least five samples, unless they would make it overrun tenfold.
    static Samples take(double seconds, const Progress& progress, const std::function<double()>& once);
    /// The distance between the quartiles, relative to the median.
    double spread() const { return median > 0 ? (upperQuartile - lowerQuartile) / median : 0; }
};

struct Measurement {
    QString backend;
    QString device;
    /// If it failed, nothing was timed.
    Verdict verdict;
    std::vector<StageReport> stages;
    /// All work from inputs on the device to the result there.
    Samples compute;
    /// Both are empty on the CPU.
    Samples upload;
    Samples download;
    /// With allocation, the loading of kernels and any search for an algorithm.
    double firstRunSeconds = 0;
    double flops = 0;
    /// If asked for: the median of each stage, by the first of the steps that it computes.
    std::map<int, double> stepSeconds;

    double totalSeconds() const { return upload.median + compute.median + download.median; }
};

/// Runs the stages afresh, checks each against the reference, and only then times them, for about `seconds`.
/// `cache` gives the inputs only. Throws Cancelled if it is stopped.
Measurement measure(const Plan& plan, int target, const Backend& backend, Cache& cache, Progress& progress,
                    double seconds, bool eachStep = false, bool timesTransfers = true);

} // namespace convscope
