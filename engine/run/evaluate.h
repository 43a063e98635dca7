#pragma once

#include "engine/run/cache.h"
#include "engine/run/schedule.h"

namespace convscope {

struct Evaluation {
    /// On the back end's device, or on the host if it is a constant.
    Tensor tensor;
    /// The stages that had to run.
    std::vector<StageReport> stages;
    /// By the wall clock, from inputs on the device to the result there, preparation included.
    double seconds = 0;
    /// As `precisionLabel` gives it, of the cached stages too.
    QString precision;
    /// Whether no stage came from the cache.
    bool ranInFull = false;
};

/// Computes a node, and only as much before it as `cache` lacks. Throws Cancelled if it is stopped.
Evaluation evaluate(const Plan& plan, int target, const Backend& backend, Cache& cache, Progress& progress);

/// A constant node's values on `device`.
Tensor constantOn(Device& device, const Node& node, Cache& cache);

/// Throws, with the step and its shape, if some step could not be computed in the host's memory.
void checkFitsHost(const Plan& plan, const Cache& cache, int timesOver = 1);

} // namespace convscope
