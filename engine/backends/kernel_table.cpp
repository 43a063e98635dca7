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

/// Packs a job's weights now. They are constants, so every run can use the result.
Launch withPackedWeights(const cpu::PackedLaunch& kernel, const Job& job) {
    const Memory packed = job.device.allocate(kernel.bytes);
    const Memory scratch =
        kernel.pack.workspaceBytes > 0 ? job.device.allocate(kernel.pack.workspaceBytes) : nullptr;
    Progress progress;
    kernel.pack.run({{nullptr, job.operands.inputs[1]}, packed.get(), scratch.get()}, progress);
    Launch launch = kernel.launch;
    launch.run = [run = launch.run, packed](Operands operands, Progress& watched) {
        operands.inputs[3] = packed.get();
        run(operands, watched);
    };
    return launch;
}

Launch channelsLastConv(const ConvProblem& conv, const Job& job) {
    return withPackedWeights(cpu::channelsLastConv(conv, job.type), job);
}

Launch pairedConv(const ConvProblem& conv, const Job& job) {
    return cpu::fadesToZero(conv, job.type, job.operands.inputs[1])
               ? cpu::directConv(conv, job.type)
               : withPackedWeights(cpu::pairedConv(conv, job.type), job);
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
        cpuRow("cpu", "depthwise-conv", cpu::depthwiseConv, cpu::suitsDepthwiseConv,
               cpu::coversDepthwiseConv),
        kernelFor<ConvProblem>("cpu", "channels-last-conv", channelsLastConv, cpu::suitsChannelsLastConv,
                               cpu::coversChannelsLastConv),
        kernelFor<ConvProblem>("cpu", "paired-conv", pairedConv, cpu::suitsPairedConv, cpu::coversPairedConv),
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
