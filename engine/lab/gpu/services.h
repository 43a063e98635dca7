#pragma once

#include <map>

#include "engine/backends/kernel.h"

// What the lab needs of a GPU beyond a back end. A build without CUDA has the same functions, which throw or
// find nothing. A `Device` here is one that `openGpu` gave.

namespace convscope::lab {

/// Its name and the versions of its driver and libraries, by the keys of `machineKeys`.
std::map<QString, QString> gpuFacts(int gpu);

/// See `cudnnChoices`.
std::optional<Kernel> cudnnKernel(const QString& algorithm);

Memory allocatePinned(Device& gpu, int64_t bytes);
// One call of the driver each, as cudaMemcpy makes it. They use the GPU that this thread last did.
void copyToGpu(void* target, const void* hostSource, int64_t bytes);
void copyFromGpu(void* hostTarget, const void* source, int64_t bytes);

struct PeakLaunch {
    Launch launch;
    double operations;
    int64_t outputs;
};
PeakLaunch multiplyAddsOn(Device& gpu, DType type);
Launch copyOn(Device& gpu, int64_t bytes);

struct Compilation {
    /// The compiler's errors and warnings.
    QString log;
    /// Empty if there were errors.
    QByteArray image;
};
/// Compiles `source`, which can include `headers` by their names, for `gpu` or for any. Throws what to
/// install if there is no NVRTC.
Compilation compileCuda(const QString& source, const std::map<QString, QString>& headers, Device* gpu);

/// The kernel `entry` of a compiled image, which takes `inputs` pointers and then the output's. The image's
/// array `shape` holds the grid and the block.
Launch loadKernel(Device& gpu, const QByteArray& image, const QString& entry, const QString& shape,
                  int inputs);
/// Waits for the GPU, and says what a kernel did if that stopped it. Empty if all is well.
QString kernelFault();

} // namespace convscope::lab
