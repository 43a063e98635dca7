#include "engine/gpu/absent.h"
#include "engine/lab/gpu/services.h"

namespace convscope::lab {

std::map<QString, QString> gpuFacts(int /*gpu*/) {
    return {};
}

std::optional<Kernel> cudnnKernel(const QString& /*algorithm*/) {
    return std::nullopt;
}

Memory allocatePinned(Device& /*gpu*/, int64_t /*bytes*/) {
    failWithoutCuda();
}

void copyToGpu(void* /*target*/, const void* /*hostSource*/, int64_t /*bytes*/) {
    failWithoutCuda();
}

void copyFromGpu(void* /*hostTarget*/, const void* /*source*/, int64_t /*bytes*/) {
    failWithoutCuda();
}

PeakLaunch multiplyAddsOn(Device& /*gpu*/, DType /*type*/) {
    failWithoutCuda();
}

Launch copyOn(Device& /*gpu*/, int64_t /*bytes*/) {
    failWithoutCuda();
}

Compilation compileCuda(const QString& /*source*/, const std::map<QString, QString>& /*headers*/,
                        Device* /*gpu*/) {
    failWithoutCuda();
}

Launch loadKernel(Device& /*gpu*/, const QByteArray& /*image*/, const QString& /*entry*/,
                  const QString& /*shape*/, int /*inputs*/) {
    failWithoutCuda();
}

QString kernelFault() {
    return {};
}

} // namespace convscope::lab
