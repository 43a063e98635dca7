#include <vector>

#include "kernels/cuda/launching.h"

namespace convscope::cuda {

Launch splitMatmul(Queue& queue, const SplitPlan& plan, const Launch& multiply) {
    const auto kernel = [&](const char* name, Grid grid) {
        return launchOf(queue, "split", name, DType::F32, grid, plan, {});
    };
    const auto lines = [&](int64_t count) {
        return Grid{ceilDiv(count, warpLanes), splitWarps * warpLanes, warpLanes * plan.depth * workPerLoad};
    };
    static_assert(splitWarps == warpLanes, "a block takes as many rows as columns");
    const std::vector<Launch> steps{kernel("rows", lines(plan.matmul.rows)),
                                    kernel("columns", lines(plan.columns)), multiply,
                                    kernel("join", threadEach(plan.matmul.outputs(), 2))};
    const auto run = [steps](const Operands& operands, Progress& progress) {
        for (const Launch& step : steps) step.run(operands, progress);
    };
    return {"split into f16 pairs, " + multiply.method, run, plan.bytes, true, Products::Split};
}

} // namespace convscope::cuda
