#pragma once

#include <cuda.h>

#include "engine/gpu/library.h"

namespace convscope {

/// The CUDA driver API, loaded at run time.
struct Driver {
    /// Throws why there is no usable driver, and what to install.
    static const Driver& get();

    QString describe(CUresult result) const;
    /// Throws unless `result` is success. `call` is for the message.
    void check(CUresult result, const char* call) const;

    Library library;
    CONVSCOPE_IMPORT(cuInit);
    CONVSCOPE_IMPORT(cuDriverGetVersion);
    CONVSCOPE_IMPORT(cuGetErrorString);
    CONVSCOPE_IMPORT(cuDeviceGetCount);
    CONVSCOPE_IMPORT(cuDeviceGet);
    CONVSCOPE_IMPORT(cuDeviceGetName);
    CONVSCOPE_IMPORT(cuDeviceGetAttribute);
    CONVSCOPE_IMPORT(cuDevicePrimaryCtxRetain);
    CONVSCOPE_IMPORT(cuCtxSetCurrent);
    CONVSCOPE_IMPORT(cuStreamSynchronize);
    CONVSCOPE_IMPORT(cuMemGetInfo);
    CONVSCOPE_IMPORT(cuMemAlloc);
    CONVSCOPE_IMPORT(cuMemFree);
    CONVSCOPE_IMPORT(cuMemHostAlloc);
    CONVSCOPE_IMPORT(cuMemcpyHtoD);
    CONVSCOPE_IMPORT(cuMemcpyDtoH);
    CONVSCOPE_IMPORT(cuMemcpyHtoDAsync);
    CONVSCOPE_IMPORT(cuMemcpyDtoHAsync);
    CONVSCOPE_IMPORT(cuMemsetD8Async);
    CONVSCOPE_IMPORT(cuModuleLoadData);
    CONVSCOPE_IMPORT(cuModuleGetFunction);
    CONVSCOPE_IMPORT(cuFuncGetAttribute);
    CONVSCOPE_IMPORT(cuFuncSetAttribute);
    CONVSCOPE_IMPORT(cuLaunchKernel);
    CONVSCOPE_IMPORT(cuEventCreate);
    CONVSCOPE_IMPORT(cuEventRecord);
    CONVSCOPE_IMPORT(cuEventSynchronize);
    /// By its first name: the header's choice, _v2, is missing from drivers before 12.8.
    decltype(&::cuEventElapsedTime) eventElapsedTime =
        library.symbol<decltype(eventElapsedTime)>("cuEventElapsedTime");
};

} // namespace convscope
