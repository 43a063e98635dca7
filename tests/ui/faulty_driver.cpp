// Enough of the CUDA driver for ConvScope to start a GPU. Its memory is the host's, and its kernels do
// nothing. CONVSCOPE_FAULT names what goes wrong, and may change while it runs.

#include <cuda.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

// NOLINTBEGIN(readability-*,performance-no-int-to-ptr,bugprone-macro-parentheses): the header sets these
// names

namespace {

bool has(std::string_view fault) {
    const char* const named = std::getenv("CONVSCOPE_FAULT");
    return named != nullptr && named == fault;
}

template <class T>
CUresult give(T* target, T value) {
    *target = value;
    return CUDA_SUCCESS;
}

CUresult copy(void* target, const void* source, size_t bytes) {
    std::memcpy(target, source, bytes);
    return CUDA_SUCCESS;
}

} // namespace

#define QUOTED(name) #name
#define SUCCEEDS(name)                                 \
    extern "C" int stub##name() __asm__(QUOTED(name)); \
    int stub##name() {                                 \
        return CUDA_SUCCESS;                           \
    }

SUCCEEDS(cuInit)
SUCCEEDS(cuCtxGetDevice)
SUCCEEDS(cuModuleGetGlobal)
SUCCEEDS(cuOccupancyMaxActiveBlocksPerMultiprocessor)
SUCCEEDS(cuDeviceGet)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuMemsetD8Async)
SUCCEEDS(cuModuleLoadData)
SUCCEEDS(cuModuleGetFunction)
SUCCEEDS(cuFuncGetAttribute)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuLaunchKernel)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize)
#undef cuEventElapsedTime
SUCCEEDS(cuEventElapsedTime)

CUresult cuDriverGetVersion(int* version) {
    return give(version, has("old-driver") ? 11040 : CUDA_VERSION);
}
CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
    return give<const char*>(text, "an injected fault");
}
CUresult cuDeviceGetCount(int* count) {
    return give(count, 1);
}
CUresult cuDeviceGetName(char* name, int /*room*/, CUdevice /*device*/) {
    return copy(name, "Test GPU", sizeof "Test GPU");
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, has("old-card") ? 3 : 9);
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return give(value, 5);
    return give(value, which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? 10 : 96 << 10);
}
CUresult cuStreamSynchronize(CUstream /*stream*/) {
    return has("lost") ? CUDA_ERROR_LAUNCH_TIMEOUT : CUDA_SUCCESS;
}
CUresult cuMemGetInfo(size_t* free, size_t* total) {
    *total = size_t{2} << 30;
    return give(free, has("full") ? size_t{1000} : *total);
}
// With "taken", another program has got the memory since it was reported free.
CUresult cuMemAlloc(CUdeviceptr* block, size_t bytes) {
    if (has("full") || has("taken")) return CUDA_ERROR_OUT_OF_MEMORY;
    return give(block, reinterpret_cast<CUdeviceptr>(std::calloc(bytes, 1)));
}
CUresult cuMemHostAlloc(void** block, size_t bytes, unsigned /*flags*/) {
    return give(block, std::malloc(bytes));
}
CUresult cuMemFreeHost(void* block) {
    std::free(block);
    return CUDA_SUCCESS;
}
CUresult cuMemFree(CUdeviceptr block) {
    return cuMemFreeHost(reinterpret_cast<void*>(block));
}
CUresult cuMemcpyHtoD(CUdeviceptr target, const void* source, size_t bytes) {
    return copy(reinterpret_cast<void*>(target), source, bytes);
}
CUresult cuMemcpyDtoH(void* target, CUdeviceptr source, size_t bytes) {
    return copy(target, reinterpret_cast<void*>(source), bytes);
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, size_t bytes, CUstream /*stream*/) {
    return cuMemcpyHtoD(target, source, bytes);
}
CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr source, size_t bytes, CUstream /*stream*/) {
    return cuMemcpyDtoH(target, source, bytes);
}

// NOLINTEND(readability-*,performance-no-int-to-ptr,bugprone-macro-parentheses)
