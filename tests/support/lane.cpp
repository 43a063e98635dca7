#include "tests/support/lane.h"

#include "engine/core/guarded.h"
#include "engine/run/verify.h"
#include "kernels/cpu/simd.h"

namespace convscope::test {
namespace {

Tensor runGuarded(const Stage& stage, const Shape& shape, const std::vector<Tensor>& hostInputs,
                  Device& device) {
    const DType type = hostInputs[0].type();
    std::vector<Tensor> inputs;
    for (const Tensor& input : hostInputs) {
        inputs.push_back(Guarded(input.shape(), type, device).tensor());
        device.upload(inputs.back().data(), input.data(), input.bytes());
    }
    const Guarded output(shape, type, device);
    Operands operands = operandsOf(inputs, output.tensor().data());
    const Launch launch = stage.kernel->prepare(stage.problem, {type, device, operands});
    const Guarded workspace({ceilDiv(launch.workspaceBytes, sizeOf(type))}, type, device);
    operands.workspace = workspace.tensor().data();
    device.poison(operands.output, output.tensor().bytes()); // preparing may have tried the kernel
    Progress progress;
    launch.run(operands, progress);
    device.finish();

    const QString method = QString::fromStdString(launch.method);
    if (launch.products != Products::Full && launch.products != productsOf(stage.problem))
        fail("%1 is coarser than was allowed.", method);
    if (!output.bandsIntact() || !workspace.bandsIntact()) fail("%1 wrote outside its memory.", method);
    Tensor result = output.tensor().onHost();
    const Verdict verdict =
        verify(stage.problem, hostInputs, result, launch, std::numeric_limits<int64_t>::max());
    if (!verdict.passed()) fail("%1: %2", method, verdict.failure);
    return result;
}

} // namespace

std::vector<Lane> Lane::all() {
    std::vector<Lane> lanes;
    for (const BackendInfo& info : backendInfos()) {
        const size_t before = lanes.size();
        for (const Kernel& kernel : kernelTable()) {
            if (kernel.backend != info.name) continue;
            for (const std::string& target :
                 info.name == "cpu" ? cpu::simdTargets() : std::vector<std::string>(1)) {
                for (const DType type : {DType::F32, DType::F64})
                    lanes.push_back({info.name, &kernel, type, target});
            }
        }
        if (info.onGpu && lanes.size() == before) lanes.push_back({info.name, nullptr, DType::F32});
    }
    return lanes;
}

QString Lane::name() const {
    return QStringList{backend, kernel != nullptr ? kernel->name : "", nameOf(type),
                       QString::fromStdString(simdTarget)}
        .join(u' ')
        .trimmed();
}

std::optional<Tensor> Lane::run(const QString& steps, const Tensors& tensors) const {
    Kernel forced = *kernel;
    forced.suits = [](const Problem&) { return true; };
    Backend chosen = openBackend(backend, 0);
    chosen.kernels.insert(chosen.kernels.begin(), &forced);

    Experiment experiment = experimentOf(steps, tensors, type);
    experiment.products = products;
    const Plan plan = makePlan(experiment);
    const std::vector<Stage> stages = schedule(plan, plan.results.back(), chosen);
    if (std::none_of(stages.begin(), stages.end(),
                     [&](const Stage& stage) { return stage.kernel == &forced; }))
        return std::nullopt;

    std::map<int, Tensor> values;
    for (const Stage& stage : stages) {
        std::vector<Tensor> inputs;
        for (const int input : stage.inputs)
            inputs.push_back(values.contains(input) ? values[input] : plan.nodes[input].make());
        const auto failure = failureOf([&] {
            values[stage.node] = runGuarded(stage, plan.nodes[stage.node].shape, inputs, *chosen.device);
        });
        if (failure) fail("%1\n   in: %2", *failure, steps);
    }
    return values[plan.results.back()];
}

} // namespace convscope::test
