#include "engine/core/error.h"
#include "engine/gpu/gpus.h"

namespace convscope {
namespace {

[[noreturn]] void failWithoutCuda() {
    fail(
        QObject::tr("This copy of ConvScope was built without CUDA. Install the CUDA toolkit (12 or 13) and "
                    "build it again."));
}

} // namespace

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
