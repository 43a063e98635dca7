#pragma once

#include <algorithm>

#include "kernels/cuda/kernels.h"
#include "kernels/cuda/tiles.h"

namespace convscope::cuda {

struct Grid {
    int64_t blocks;
    int threads;
    /// Roughly, in the time of a tuned kernel's multiply-add.
    int64_t workPerBlock;
    int64_t sharedBytes = 0;
};

/// Windows resets a GPU that one launch keeps busy for 2 s, so long work is cut into slices. This much work
/// takes a multiprocessor some tens of milliseconds. Between slices, a run can also be stopped.
constexpr double workPerSlice = 4e9;

template <class Problem>
Launch launchOf(Queue& queue, const std::string& module, const std::string& name, DType type, Grid grid,
                Problem problem, std::string method) {
    void* const kernel = queue.find(module, name + "_" + nameOf(type));
    const double work = static_cast<double>(grid.workPerBlock) * (type == DType::F64 ? 8 : 1);
    const auto slice =
        static_cast<int64_t>(std::clamp(workPerSlice / work, 4.0, 1e6)) * queue.limits().multiprocessors;
    return {std::move(method), [=, &queue](Operands operands, Progress& progress) mutable {
                for (int64_t first = 0; first < grid.blocks && progress.report(first, grid.blocks);
                     first += slice) {
                    if (first > 0) queue.finish();
                    void* arguments[] = {&operands, &first, &problem};
                    queue.start(kernel, std::min(slice, grid.blocks - first), grid.threads, grid.sharedBytes,
                                arguments);
                }
            }};
}

/// A load that no other thread shares, in multiply-adds.
constexpr int64_t workPerLoad = 32;

/// Kernels count tiles and blocks in ints, with room to round them up.
constexpr int64_t mostCounted = 1 << 30;

/// A thread for each output, which reads `terms` values.
inline Grid threadEach(int64_t outputs, int64_t terms) {
    return {ceilDiv(outputs, plainThreads), plainThreads, plainThreads * terms * workPerLoad};
}

template <class T>
constexpr DType typeOf = sizeof(T) == sizeOf(DType::F32) ? DType::F32 : DType::F64;

inline std::string joined(std::initializer_list<int> numbers, const char* separator) {
    std::string text;
    for (const int number : numbers) text += (text.empty() ? "" : separator) + std::to_string(number);
    return text;
}

/// What a value costs to move and to multiply, beside an f32.
inline double wordsOf(DType type) {
    return type == DType::F32 ? 1 : 2;
}

/// A multiprocessor can start four instructions in a cycle, and nearly does.
constexpr double cyclesPerInstruction = 1.1 / 4;

/// The kernel table chooses without a GPU at hand. Kernels differ most on one that is hard to fill.
constexpr Limits largeGpu{132, 228 << 10, 227 << 10};

// Estimates of the time on a GPU with these limits.
double directConvCycles(const ConvProblem& conv, DType type, const Limits& limits);
double implicitConvCycles(const ConvProblem& conv, DType type, const Limits& limits);

} // namespace convscope::cuda
