#pragma once

#include "engine/lab/gpu/services.h"
#include "engine/lab/workload.h"

// The user's kernel as text: what it starts from, what is put around it, and what the compiler says of it.

namespace convscope::lab {

constexpr qsizetype longestKernel = 256 << 10;

QString starterCode(Kind kind);
/// Throws unless it is a text file of at most `longestKernel`.
QString readKernelFile(const QString& path);

/// given.h: the sizes and helpers that the user's code can use.
QString givenHeader(const Workload& work, int tile);

/// For `gpu`, or for any if that is null. It can take for ever, so only the kernel's own process calls it.
Compilation compileKernel(const QString& code, const Workload& work, int tile, Device* gpu);
Launch loadKernel(Device& gpu, const Compilation& compilation, Kind kind);

struct Diagnostic {
    /// Of the user's code, from 1. It is 0 for one about the code as a whole.
    int line;
    bool isError;
    QString text;
};
std::vector<Diagnostic> diagnosticsOf(const QString& log);

} // namespace convscope::lab
