#include "engine/gpu/absent.h"
#include "engine/gpu/gpus.h"

namespace convscope {

QStringList gpuNames() {
    return {};
}

Device& openGpu(int /*index*/) {
    failWithoutCuda();
}

bool isGpuOpen(int /*index*/) {
    return false;
}

void loadVendorLibrary(const QString& /*backend*/, int /*gpu*/) {
    failWithoutCuda();
}

std::vector<Kernel> gpuKernels() {
    return {};
}

Launch gpuSummary(const SummaryProblem& /*summary*/, const Job& /*job*/) {
    failWithoutCuda();
}

} // namespace convscope
