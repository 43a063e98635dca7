// A separable R×S filter as a 1×S pass and an R×1 pass, on any device, through that back end's other kernels.

#include "engine/backends/kernel.h"
#include "engine/ops/separable.h"

namespace convscope {
namespace {

/// An axis that a pass leaves as it is.
Axis untouched(int size) {
    return {size, size};
}

bool coversSeparable(const ConvProblem& conv) {
    return conv.separable;
}

bool suitsSeparable(const ConvProblem& conv) {
    // A pass along one axis reuses its loads about half as well, and the trip through memory costs some 50
    // taps.
    const double twoPasses = 2.0 * (1.0 * conv.x.taps * conv.y.input / conv.y.output + conv.y.taps) + 50;
    return conv.outputs() >= 1 << 14 && twoPasses < static_cast<double>(conv.terms());
}

Launch passOn(const QString& backend, const ConvProblem& pass, const Tensor& weights, Job job) {
    job.operands.inputs[1] = weights.data();
    const auto kernel = std::ranges::find_if(kernelTable(), [&](const Kernel& row) {
        return row.backend == backend && row.covers(pass) && row.suits(pass);
    });
    Launch launch = kernel->prepare(pass, job);
    launch.run = [run = launch.run, weights](Operands operands, Progress& progress) {
        operands.inputs[1] = weights.data();
        run(operands, progress);
    };
    return launch;
}

Launch twoPasses(const QString& backend, const ConvProblem& conv, const Job& job) {
    const Tensor bank({conv.filters, 1, conv.y.taps, conv.x.taps}, job.type);
    job.device.download(bank.data(), job.operands.inputs[1], bank.bytes());
    const auto [columns, rows] = separateBank(bank).value();

    const ConvProblem across{conv.batch, conv.channels, conv.filters, conv.groups, untouched(conv.y.input),
                             conv.x,     conv.border};
    const ConvProblem down{conv.batch,   conv.filters, conv.filters,
                           conv.filters, conv.y,       untouched(conv.x.output),
                           conv.border,  conv.epilogue};
    const Launch first = passOn(backend, across, rows.on(job.device), job);
    Launch launch = feeding(first, across.outputs() * sizeOf(job.type),
                            passOn(backend, down, columns.on(job.device), job), 0);
    launch.spreadsError |= first.spreadsError;
    launch.method = "separable, two passes, " + launch.method;
    return launch;
}

} // namespace

Kernel separableConvKernel(const QString& backend) {
    return kernelFor<ConvProblem>(
        backend, "separable-conv",
        [backend](const ConvProblem& conv, const Job& job) { return twoPasses(backend, conv, job); },
        suitsSeparable, coversSeparable);
}

} // namespace convscope
