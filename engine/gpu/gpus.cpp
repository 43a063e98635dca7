#include "engine/gpu/gpus.h"

#include "engine/core/error.h"
#include "engine/gpu/vendors.h"

namespace convscope {
namespace {

struct OpenGpus {
    std::mutex mutex;
    /// Never destroyed: the driver may already be gone when static destructors run.
    std::map<int, Gpu*> byIndex;
};

OpenGpus& openGpus() {
    static OpenGpus gpus;
    return gpus;
}

int gpuCount() {
    int count = 0;
    Driver::get().check(Driver::get().cuDeviceGetCount(&count), "cuDeviceGetCount");
    return count;
}

Gpu& gpuAt(int index) {
    const std::scoped_lock lock(openGpus().mutex);
    Gpu*& gpu = openGpus().byIndex[index];
    if (gpu == nullptr) {
        if (index < 0 || index >= gpuCount())
            fail(QObject::tr("There is no GPU %1: this PC has %2, counted from 0."), index, gpuCount());
        gpu = new Gpu(index);
    }
    gpu->enter();
    return *gpu;
}

template <class Kind>
Kernel gpuRow(const QString& backend, const QString& name,
              Launch (*prepare)(cuda::Queue&, const Kind&, DType), bool (*suits)(const Kind&) = nullptr,
              bool (*covers)(const Kind&) = nullptr) {
    return kernelFor<Kind>(
        backend, name,
        [prepare](const Kind& problem, const Job& job) { return prepare(Gpu::of(job), problem, job.type); },
        suits, covers);
}

} // namespace

QStringList gpuNames() {
    QStringList names;
    failureOf([&] {
        for (int index = 0; index < gpuCount(); ++index) names << Gpu::nameOf(index);
    });
    return names;
}

Device& openGpu(int index) {
    return gpuAt(index);
}

bool isGpuOpen(int index) {
    const std::unique_lock lock(openGpus().mutex, std::try_to_lock); // held for long while a GPU starts
    return lock && openGpus().byIndex[index] != nullptr;
}

void loadVendorLibrary(const QString& backend, int gpu) {
    if (backend == "cublas") loadCublas(gpuAt(gpu));
    if (backend == "cudnn") loadCudnn(gpuAt(gpu));
}

std::vector<Kernel> gpuKernels() {
    std::vector<Kernel> rows{
        gpuRow<ConvProblem>("cuda-naive", "conv", cuda::naive),
        gpuRow<MatmulProblem>("cuda-naive", "matmul", cuda::naive),
        gpuRow<UnaryProblem>("cuda-naive", "unary", cuda::naive),
        gpuRow<BinaryProblem>("cuda-naive", "binary", cuda::naive),
        gpuRow<PoolProblem>("cuda-naive", "pool", cuda::naive),
        gpuRow<ReduceProblem>("cuda-naive", "reduce", cuda::naive),
        gpuRow<CopyProblem>("cuda-naive", "copy", cuda::naive),
        gpuRow<JoinProblem>("cuda-naive", "join", cuda::naive),
        gpuRow<ResampleProblem>("cuda-naive", "resample", cuda::naive),
        gpuRow("cuda", "sliding-conv", cuda::slidingConv, cuda::suitsSlidingConv, cuda::coversSlidingConv),
        gpuRow("cuda", "winograd-conv", cuda::winogradConv, cuda::suitsWinogradConv,
               cuda::coversWinogradConv),
        gpuRow("cuda", "gathering-conv", cuda::gatheringConv, cuda::suitsGatheringConv,
               cuda::coversGatheringConv),
        gpuRow("cuda", "direct-conv", cuda::directConv, cuda::suitsDirectConv, cuda::coversDirectConv),
        gpuRow("cuda", "implicit-conv", cuda::implicitConv),
        gpuRow("cuda", "matmul", cuda::matmul),
        gpuRow("cuda", "unary", cuda::unary),
        gpuRow("cuda", "binary", cuda::binary),
        gpuRow<PoolProblem>("cuda", "pool", cuda::naive),
        gpuRow("cuda", "block-reduce", cuda::blockReduce, cuda::suitsBlockReduce),
        gpuRow<ReduceProblem>("cuda", "thread-reduce", cuda::naive),
        gpuRow("cuda", "copy", cuda::copy),
        gpuRow("cuda", "join", cuda::join),
        gpuRow<ResampleProblem>("cuda", "resample", cuda::naive),
    };
    for (const auto& more : {tiledKernels(), cudnnKernels(), cublasKernels()})
        rows.insert(rows.end(), more.begin(), more.end());
    return rows;
}

Launch gpuSummary(const SummaryProblem& summary, const Job& job) {
    return cuda::summary(Gpu::of(job), summary, job.type);
}

} // namespace convscope
