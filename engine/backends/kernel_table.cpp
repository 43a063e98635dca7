#include "engine/backends/kernel.h"
#include "engine/gpu/gpus.h"
#include "kernels/cpu/kernels.h"
#include "kernels/reference/naive.h"

namespace convscope {
namespace {

template <class Kind>
Kernel cpuRow(const QString& backend, const QString& name, Launch (*prepare)(const Kind&, DType),
              bool (*suits)(const Kind&) = nullptr, bool (*covers)(const Kind&) = nullptr) {
    return kernelFor<Kind>(
        backend, name, [prepare](const Kind& problem, const Job& job) { return prepare(problem, job.type); },
        suits, covers);
}

std::vector<Kernel> listKernels() {
    std::vector<Kernel> rows{
        cpuRow("cpu-naive", "conv", reference::naive<ConvProblem>),
        cpuRow("cpu-naive", "matmul", reference::naive<MatmulProblem>),
        cpuRow("cpu-naive", "unary", reference::naive<UnaryProblem>),
        cpuRow("cpu-naive", "binary", reference::naive<BinaryProblem>),
        cpuRow("cpu-naive", "pool", reference::naive<PoolProblem>),
        cpuRow("cpu-naive", "reduce", reference::naive<ReduceProblem>),
        cpuRow("cpu-naive", "copy", reference::naive<CopyProblem>),
        cpuRow("cpu-naive", "join", reference::naive<JoinProblem>),
        cpuRow("cpu-naive", "resample", reference::naive<ResampleProblem>),
        separableConvKernel("cpu"),
        cpuRow("cpu", "winograd-conv", cpu::winogradConv, cpu::suitsWinogradConv, cpu::coversWinogradConv),
        cpuRow("cpu", "direct-conv", cpu::directConv, cpu::suitsDirectConv),
        cpuRow("cpu", "packed-conv", cpu::packedConv),
        cpuRow("cpu", "matmul", cpu::matmul),
        cpuRow("cpu", "unary", cpu::unary),
        cpuRow("cpu", "binary", cpu::binary),
        cpuRow("cpu", "pool", cpu::pool),
        cpuRow("cpu", "reduce", cpu::reduce),
        cpuRow("cpu", "copy", cpu::copy),
        cpuRow("cpu", "join", cpu::join),
        cpuRow("cpu", "resample", cpu::resample),
    };
    const std::vector<Kernel> onGpus = gpuKernels();
    if (!onGpus.empty()) rows.push_back(separableConvKernel("cuda"));
    rows.insert(rows.end(), onGpus.begin(), onGpus.end());
    return rows;
}

} // namespace

const std::vector<Kernel>& kernelTable() {
    static const std::vector<Kernel> table = listKernels();
    return table;
}

} // namespace convscope
