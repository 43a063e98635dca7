#pragma once

#include "engine/gpu/gpu.h"

namespace convscope::lab {

/// The driver's functions that only the lab uses.
struct LabDriver {
    /// With `gpu` made the calling thread's.
    static const LabDriver& on(Device& gpu) {
        static_cast<Gpu&>(gpu).enter();
        static const LabDriver driver;
        return driver;
    }

    Library library = Driver::get().library;
    CONVSCOPE_IMPORT(cuCtxGetDevice);
    CONVSCOPE_IMPORT(cuMemFreeHost);
    CONVSCOPE_IMPORT(cuModuleGetGlobal);
    CONVSCOPE_IMPORT(cuOccupancyMaxActiveBlocksPerMultiprocessor);
};

#define CONVSCOPE_CALL(driver, function, ...) Driver::get().check((driver).function(__VA_ARGS__), #function)

inline int attributeOf(Device& gpu, CUdevice_attribute which) {
    CUdevice device = 0;
    int value = 0;
    CONVSCOPE_CALL(LabDriver::on(gpu), cuCtxGetDevice, &device);
    CONVSCOPE_CALL(Driver::get(), cuDeviceGetAttribute, &value, which, device);
    return value;
}

/// Throws what to install if there is none.
QString nvrtcVersion();

} // namespace convscope::lab
