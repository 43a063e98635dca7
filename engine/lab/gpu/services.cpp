#include "engine/lab/gpu/services.h"

#include "engine/core/error.h"
#include "engine/core/platform.h"
#include "engine/gpu/gpus.h"
#include "engine/gpu/vendors.h"
#include "engine/lab/gpu/calls.h"
#include "kernels/cuda/launching.h"
#include "kernels/cuda/peaks.h"

namespace convscope::lab {
namespace {

/// The CUDA driver tells only which CUDA it supports. Its own version comes from the library beside it.
QString displayDriverVersion() {
    const std::optional<Library> nvml = Library::open(platform::nvidiaLibraryName("nvidia-ml", 1));
    if (!nvml || nvml->symbol<int (*)()>("nvmlInit_v2")() != 0) return {};
    char version[96] = {};
    nvml->symbol<int (*)(char*, unsigned)>("nvmlSystemGetDriverVersion")(version, sizeof version - 1);
    nvml->symbol<int (*)()>("nvmlShutdown")();
    return version;
}

QString cudaVersion() {
    int version = 0;
    CONVSCOPE_CALL(Driver::get(), cuDriverGetVersion, &version);
    return fill("%1.%2", version / 1000, version % 1000 / 10);
}

} // namespace

std::map<QString, QString> gpuFacts(int gpu) {
    std::map<QString, QString> facts;
    failureOf([&] {
        auto& device = static_cast<Gpu&>(openGpu(gpu));
        facts = {{"gpu", device.name()}, {"cuda", cudaVersion()}};
        failureOf([&] { facts["driver"] = displayDriverVersion(); });
        failureOf([&] { facts["cudnn"] = cudnnVersion(device); });
        failureOf([&] { facts["cublas"] = cublasVersion(device); });
        failureOf([&] { facts["nvrtc"] = nvrtcVersion(); });
    });
    return facts;
}

std::optional<Kernel> cudnnKernel(const QString& algorithm) {
    for (const Kernel& kernel : cudnnChoices()) {
        if (kernel.name == algorithm) return kernel;
    }
    return std::nullopt;
}

Memory allocatePinned(Device& gpu, int64_t bytes) {
    // Page-locked memory cannot be swapped out, so too much of it stalls the whole PC.
    if (bytes > hostDevice().freeBytes() / 2)
        fail(QObject::tr("%1 is too much memory to pin."), bytesText(static_cast<double>(bytes)));
    const LabDriver& driver = LabDriver::on(gpu);
    void* block = nullptr;
    CONVSCOPE_CALL(Driver::get(), cuMemHostAlloc, &block, bytes, 0);
    return {static_cast<std::byte*>(block), driver.cuMemFreeHost};
}

void copyToGpu(void* target, const void* hostSource, int64_t bytes) {
    CONVSCOPE_CALL(Driver::get(), cuMemcpyHtoD, reinterpret_cast<CUdeviceptr>(target), hostSource, bytes);
}

void copyFromGpu(void* hostTarget, const void* source, int64_t bytes) {
    CONVSCOPE_CALL(Driver::get(), cuMemcpyDtoH, hostTarget, reinterpret_cast<CUdeviceptr>(source), bytes);
}

PeakLaunch multiplyAddsOn(Device& gpu, DType type) {
    auto& queue = static_cast<Gpu&>(gpu);
    const int64_t threads = int64_t{queue.limits().multiprocessors} * 96 * cuda::plainThreads;
    return {cuda::launchOf(queue, "peaks", "multiplyAdds", type, cuda::threadEach(threads, 1),
                           cuda::PeakProblem{threads}, {}),
            2.0 * cuda::peakChains * cuda::peakRounds * static_cast<double>(threads), threads};
}

Launch copyOn(Device& gpu, int64_t bytes) {
    const int64_t threads = bytes / cuda::packBytes;
    return cuda::launchOf(static_cast<Gpu&>(gpu), "peaks", "copy", DType::F32, cuda::threadEach(threads, 1),
                          cuda::PeakProblem{threads}, {});
}

Launch loadKernel(Device& gpu, const QByteArray& image, const QString& entry, const QString& shape,
                  int inputs) {
    const LabDriver& more = LabDriver::on(gpu);
    const Driver& driver = Driver::get();
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    CONVSCOPE_CALL(driver, cuModuleLoadData, &module, image.constData());
    if (driver.cuModuleGetFunction(&function, module, entry.toUtf8().constData()) != CUDA_SUCCESS)
        fail(QObject::tr("There is no kernel “%1”. Declare it as: extern \"C\" __global__ void %1(…)"),
             entry);
    CUdeviceptr address = 0;
    std::array<unsigned, 6> sizes{};
    CONVSCOPE_CALL(more, cuModuleGetGlobal, &address, nullptr, module, shape.toUtf8().constData());
    CONVSCOPE_CALL(driver, cuMemcpyDtoH, sizes.data(), address, sizeof sizes);

    const auto attribute = [&](CUfunction_attribute which) {
        int value = 0;
        CONVSCOPE_CALL(driver, cuFuncGetAttribute, &value, which, function);
        return value;
    };
    const auto threads = static_cast<int>(sizes[3] * sizes[4] * sizes[5]);
    const int registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
    if (const int most = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK); threads > most) {
        fail(QObject::tr("A block has %1 threads, but with %2 registers each this kernel can have only %3."),
             threads, registers, most);
    }
    int blocks = 0;
    CONVSCOPE_CALL(more, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function, threads, 0);
    const int64_t occupancy = 100 * blocks * roundUp(threads, cuda::warpLanes) /
                              attributeOf(gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    const QString method =
        fill(QObject::tr("grid %1, block %2, %3 registers, %4 shared, %5% occupancy"),
             Shape(sizes.begin(), sizes.begin() + 3), Shape(sizes.begin() + 3, sizes.end()), registers,
             bytesText(attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)), occupancy);
    return {method.toStdString(), [=, &driver](Operands operands, Progress& /*progress*/) {
                void* arguments[4] = {&operands.inputs[0], &operands.inputs[1], &operands.inputs[2]};
                arguments[inputs] = &operands.output;
                CONVSCOPE_CALL(driver, cuLaunchKernel, function, sizes[0], sizes[1], sizes[2], sizes[3],
                               sizes[4], sizes[5], 0, nullptr, arguments, nullptr);
            }};
}

QString kernelFault() {
    const CUresult result = Driver::get().cuStreamSynchronize(nullptr);
    switch (result) {
        case CUDA_SUCCESS: return {};
        case CUDA_ERROR_ILLEGAL_ADDRESS:
        case CUDA_ERROR_INVALID_ADDRESS_SPACE:
            return QObject::tr(
                "Your kernel read or wrote an illegal address. Check its indices, and that threads "
                "beyond the edge return early.");
        case CUDA_ERROR_MISALIGNED_ADDRESS:
            return QObject::tr(
                "Your kernel used a misaligned address. A float4 must start at a multiple of 16 bytes.");
        case CUDA_ERROR_LAUNCH_TIMEOUT:
            return QObject::tr(
                "Your kernel ran for so long that the system stopped it to redraw the screen.");
        default: return fill(QObject::tr("Your kernel stopped the GPU: %1."), Driver::get().describe(result));
    }
}

} // namespace convscope::lab
