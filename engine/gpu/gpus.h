#pragma once

#include <QStringList>

#include "engine/backends/kernel.h"

// All that the rest of the engine knows of GPUs. A build without CUDA has the same functions, and no GPUs.

namespace convscope {

/// Empty if there is no usable driver.
QStringList gpuNames();

/// Starts the GPU on first use. Throws why it cannot be used, and what to install.
Device& openGpu(int index);
bool isGpuOpen(int index);

/// Loads cuDNN or cuBLAS if `backend` needs it. Throws why that failed, and what to install.
void loadVendorLibrary(const QString& backend, int gpu);

std::vector<Kernel> gpuKernels();
Launch gpuSummary(const SummaryProblem& summary, const Job& job);

} // namespace convscope
