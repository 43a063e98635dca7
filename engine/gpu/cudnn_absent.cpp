#include "engine/core/error.h"
#include "engine/gpu/vendors.h"

namespace convscope {

void loadCudnn(Gpu& /*gpu*/) {
    fail(QObject::tr(
        "This copy of ConvScope was built without cuDNN's headers. Install cuDNN 9 with its headers "
        "(developer.nvidia.com/cudnn) and build it again."));
}

QString cudnnVersion(Gpu& gpu) {
    loadCudnn(gpu);
    return {};
}

std::vector<Kernel> cudnnChoices() {
    return {};
}

std::vector<Kernel> cudnnKernels() {
    return {};
}

} // namespace convscope
