// The child's side of running the user's kernel.

#include <QDir>
#include <cstdio>
#include <thread>

#include "engine/core/error.h"
#include "engine/core/guarded.h"
#include "engine/core/platform.h"
#include "engine/gpu/gpus.h"
#include "engine/io/files.h"
#include "engine/lab/kernel_wire.h"

namespace convscope::lab {
namespace {

using wire::Phase;

void enter(Phase phase) {
    std::printf("%s%d", wire::phaseMark, static_cast<int>(phase));
    std::fflush(stdout);
}

/// A parent that crashes closes our input. Without this, an endless kernel would keep the GPU for good.
void endWithParent() {
    std::thread([] {
        platform::waitForEndOfInput();
        std::_Exit(1);
    }).detach();
}

/// Our CPU kernel in f64, which is quick enough to give every value.
Tensor referenceOf(const KernelJob& job) {
    Workload wide = job.work;
    wide.type = DType::F64;
    std::vector<Tensor> inputs;
    inputs.reserve(job.inputs.size());
    for (const Tensor& input : job.inputs) inputs.push_back(input.as(DType::F64));
    const Plan plan = wide.planOn(inputs);
    Cache cache(0);
    Progress progress;
    return evaluate(plan, plan.results[0], openBackend("cpu", 0), cache, progress).tensor;
}

/// A sample would miss a few wrong values, so anything that stands out from the reference gets the full
/// check.
Verdict check(const KernelJob& job, const Launch& launch, const KernelOutcome& outcome) {
    Verdict sampled = verify(job.work.problem, job.inputs, outcome.output, launch);
    if (!sampled.passed() || outcome.reference.isNull()) return sampled;
    const double roundings = 16 + std::sqrt(static_cast<double>(termCount(job.work.problem)));
    Verdict whole = compare(outcome.output, outcome.reference, roundings * unitRoundoff(job.work.type));
    if (whole.passed()) return whole;
    return verify(job.work.problem, job.inputs, outcome.output, launch, std::numeric_limits<int64_t>::max());
}

bool hasNan(const Tensor& tensor) {
    return withType(tensor.type(), [&]<class T>(T) {
        return std::ranges::any_of(tensor.values<T>(), [](T value) { return std::isnan(value); });
    });
}

/// Runs it once between bands of NaN, since a GPU does not notice an index that is only a little off.
void tryOnce(const KernelJob& job, Device& gpu, const Launch& launch, KernelOutcome& outcome) {
    constexpr int64_t band = 1 << 20;
    std::vector<Guarded> guarded;
    std::vector<Tensor> inputs;
    for (const Tensor& input : job.inputs) {
        inputs.push_back(guarded.emplace_back(input.shape(), input.type(), gpu, band).tensor());
        gpu.upload(inputs.back().data(), input.data(), input.bytes());
    }
    const Tensor output = guarded.emplace_back(job.work.shape, job.work.type, gpu, band).tensor();
    gpu.finish();
    enter(Phase::Running);
    outcome.timing.firstRunSeconds += wallTime([&] {
        Progress progress;
        launch.run(operandsOf(inputs, output.data()), progress);
        gpu.finish();
    });
    enter(Phase::Checking);

    outcome.output = output.onHost();
    if (job.inspects) outcome.reference = referenceOf(job);
    Verdict& verdict = outcome.timing.verdict = check(job, launch, outcome);
    if (!std::ranges::all_of(guarded, &Guarded::bandsIntact)) {
        verdict.failure =
            QObject::tr("It wrote outside its output.") + (verdict.passed() ? "" : u' ' + verdict.failure);
    } else if (!verdict.passed() && hasNan(outcome.output) && std::ranges::none_of(job.inputs, hasNan)) {
        verdict.failure += QObject::tr(
            " Some values are NaN. The output starts as NaN and NaN lies around the inputs, so the kernel "
            "may have skipped them or read out of bounds.");
    }
}

void time(const KernelJob& job, Device& gpu, const Launch& launch, Timing& timing) {
    const auto always = [](const Problem&) { return true; };
    const Kernel kernel{"cuda", {}, always, always, [&](const Problem&, const Job&) { return launch; }};
    const Plan plan = job.work.planOn(job.inputs);
    Cache cache(0);
    Progress progress;
    enter(Phase::Timing);
    const Measurement measured =
        measure(plan, plan.results[0], {"cuda", &gpu, {&kernel}}, cache, progress, job.seconds, false, false);
    timing.compute = measured.compute;
    if (measured.verdict.passed()) return;
    timing.verdict = measured.verdict;
    timing.verdict.failure =
        QObject::tr("It was right once and then wrong, as when a __syncthreads() is missing. ") +
        measured.verdict.failure;
}

void compileAndRun(const KernelJob& job, const QDir& folder, KernelOutcome& outcome) {
    Device* gpu = nullptr;
    const std::optional<QString> noGpu = failureOf([&] { gpu = &openGpu(job.gpu); });
    enter(Phase::Compiling);
    Timing& timing = outcome.timing;
    Compilation compilation;
    timing.firstRunSeconds =
        wallTime([&] { compilation = compileKernel(job.code, job.work, job.tile, gpu); });
    writeAtomically(folder.filePath(wire::logFile),
                    [&](QIODevice& file) { writeAll(file, compilation.log.toUtf8()); });
    if (compilation.image.isEmpty()) {
        const bool explained = std::ranges::any_of(diagnosticsOf(compilation.log), &Diagnostic::isError);
        fail(explained ? QObject::tr("It does not compile.")
                       : fill(QObject::tr("It does not compile: %1"), compilation.log.left(500).trimmed()));
    }
    outcome.lacksGpu = noGpu.has_value();
    if (noGpu) fail(QObject::tr("It compiles, but cannot run here. %1"), *noGpu);

    Launch launch;
    timing.firstRunSeconds += wallTime([&] { launch = loadKernel(*gpu, compilation, job.work.kind()); });
    timing.method = QString::fromStdString(launch.method);
    const std::optional<QString> failure = failureOf([&] {
        tryOnce(job, *gpu, launch, outcome);
        if (timing.verdict.passed()) time(job, *gpu, launch, timing);
    });
    // The engine would say that the GPU is lost, which is true only of this process.
    if (const QString fault = kernelFault(); failure) throw Error(fault.isEmpty() ? *failure : fault);
}

} // namespace

void serveOwnKernel(const QString& folder) {
    endWithParent();
    const KernelJob job = wire::readJob(QDir(folder).filePath(wire::jobFile));
    KernelOutcome outcome;
    outcome.timing.note = failureOf([&] { compileAndRun(job, folder, outcome); }).value_or(QString());
    if (!job.inspects || outcome.reference.isNull()) outcome.output = {};
    wire::write(QDir(folder).filePath(wire::outcomeFile), outcome);
    std::_Exit(0); // an ordinary exit could wait for the thread that holds the input
}

} // namespace convscope::lab
