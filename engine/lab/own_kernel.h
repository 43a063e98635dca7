#pragma once

#include "engine/lab/kernel_source.h"
#include "engine/lab/records.h"

// The user's kernel is compiled and run by a process of its own. A fault loses the GPU to the process that
// caused it, and only ending a process stops a kernel.

namespace convscope::lab {

struct KernelJob {
    QString code;
    Workload work;
    std::vector<Tensor> inputs;
    int tile = 0;
    int gpu = 0;
    /// How long to repeat it for, and the longest that one run may take.
    double seconds = 0;
    double limit = 0;
    /// Whether to bring the output back, and check every value of it.
    bool inspects = false;
};

struct KernelOutcome {
    std::vector<Diagnostic> diagnostics;
    /// What its first run printed.
    QString printed;
    /// Its note says why it did not compile, start or end.
    Timing timing;
    /// It compiled, and only the want of a GPU kept it from running.
    bool lacksGpu = false;
    /// On the host, if it ended and the job inspects. The reference is in f64.
    Tensor output;
    Tensor reference;
};

/// Starts the process and waits for it. Throws Cancelled, once it has ended the process, if it is stopped.
KernelOutcome runOwnKernel(const KernelJob& job, Progress& progress);

/// The path of convscope-cli. Throws if it is missing.
QString commandLineProgram();
/// The command of convscope-cli that is that process. It takes the folder that holds the job.
inline constexpr const char* kernelProcessCommand = "kernel-process";
[[noreturn]] void serveOwnKernel(const QString& folder);

} // namespace convscope::lab
