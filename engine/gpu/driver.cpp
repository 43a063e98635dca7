#include "engine/gpu/driver.h"

#include "engine/core/error.h"
#include "engine/core/platform.h"

namespace convscope {
namespace {

Driver loadDriver() {
    const std::optional<Library> library = Library::open(platform::nvidiaDriverName());
    if (!library) {
        fail(
            QObject::tr("No NVIDIA driver was found. If this PC has an NVIDIA GPU, install its driver from "
                        "nvidia.com/drivers."));
    }
    Driver driver{*library};
    int version = 0;
    driver.check(driver.cuDriverGetVersion(&version), "cuDriverGetVersion");
    if (version / 1000 < CUDA_VERSION / 1000) {
        fail<GpuFault>(
            QObject::tr("The NVIDIA driver supports CUDA %1.%2, but this copy of ConvScope needs CUDA %3. "
                        "Update the driver "
                        "from nvidia.com/drivers."),
            version / 1000, version % 1000 / 10, CUDA_VERSION / 1000);
    }
    const CUresult started = driver.cuInit(0);
    if (started == CUDA_ERROR_NO_DEVICE)
        fail(QObject::tr("The NVIDIA driver is installed, but finds no GPU."));
    if (started != CUDA_SUCCESS) {
        fail<GpuFault>(
            QObject::tr("The NVIDIA driver did not start: %1. Restart the PC, or install the driver again."),
            driver.describe(started));
    }
    return driver;
}

} // namespace

const Driver& Driver::get() {
    static const Driver driver = loadDriver(); // if this throws, the next call tries again
    return driver;
}

QString Driver::describe(CUresult result) const {
    const char* text = nullptr;
    return cuGetErrorString(result, &text) == CUDA_SUCCESS ? QString(text)
                                                           : fill("error %1", static_cast<int>(result));
}

void Driver::check(CUresult result, const char* call) const {
    if (result != CUDA_SUCCESS)
        fail(QObject::tr("The GPU failed in %1: %2."), QString(call), describe(result));
}

} // namespace convscope
