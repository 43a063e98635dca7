#pragma once

#include "engine/lab/own_kernel.h"

// How the two processes talk. Both are of one build, so structs go as their bytes.

namespace convscope::lab::wire {

/// Files in the job's folder.
inline constexpr const char* jobFile = "job";
inline constexpr const char* logFile = "log";
inline constexpr const char* outcomeFile = "outcome";

/// Each has a time limit of its own. The child prints a line of `phaseMark` and the number as it enters one.
enum class Phase { Starting, Compiling, Running, Checking, Timing };
inline constexpr const char* phaseMark = "\n\x01phase ";

void write(const QString& path, const KernelJob& job);
KernelJob readJob(const QString& path);
/// Only the timing and the tensors.
void write(const QString& path, const KernelOutcome& outcome);
void readOutcome(const QString& path, KernelOutcome& outcome);

} // namespace convscope::lab::wire
