#pragma once

#include "engine/run/evaluate.h"

namespace convscope {

/// Opens a back end for the work of computing `target`. Throws the reason if it is unavailable.
///
/// `auto` counts transfers. While the GPU has not been started, it goes by a cost model that counts the start
/// too. After that it times the candidates that the model leaves in doubt, once for each shape of job.
Backend chooseBackend(const QString& name, int gpu, const Plan& plan, int target, Cache& cache,
                      Progress& progress);

/// Chooses a back end, and evaluates a step on it.
Evaluation evaluateStep(const Plan& plan, int step, const QString& backend, int gpu, Cache& cache,
                        Progress& progress);

/// Does `work` on the back end that `open` gives or, if that is a GPU's and fails, on `cpu`. Returns the one
/// used.
Backend orOnCpu(const std::function<Backend()>& open, const std::function<void(const Backend&)>& work);

} // namespace convscope
