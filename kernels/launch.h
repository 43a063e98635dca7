#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

#include "kernels/dtype.h"
#include "kernels/problem.h"

namespace convscope {

/// Lets another thread watch a run and stop it. A stopped kernel returns early and leaves its output
/// unfinished.
struct Progress {
    std::atomic<bool> cancelled = false;
    /// Of the kernel that is running.
    std::atomic<float> fraction = 0;

    /// Returns whether to go on.
    bool report(int64_t done, int64_t total) {
        fraction.store(static_cast<float>(done) / static_cast<float>(total), std::memory_order_relaxed);
        return !cancelled.load(std::memory_order_relaxed);
    }
};

/// A kernel made ready for one problem. On a GPU, `run` starts the work and may return before it ends.
struct Launch {
    /// How the work is done, for the user.
    std::string method;
    std::function<void(const Operands&, Progress&)> run;
    int64_t workspaceBytes = 0;
    /// True of FFTs and Winograd: an output's rounding error depends on inputs outside its window.
    bool spreadsError = false;
    /// What it uses, which can be finer than the problem allows.
    Products products = Products::Full;
};

/// `first`, and then `second` with the result of `first`, `bytes` long, as its input number `slot`.
inline Launch feeding(const Launch& first, int64_t bytes, const Launch& second, int slot) {
    const int64_t held = roundUp(bytes, 256);
    Launch both = second;
    both.workspaceBytes = held + std::max(first.workspaceBytes, second.workspaceBytes);
    both.run = [=](Operands operands, Progress& progress) {
        void* const between =
            std::exchange(operands.workspace, static_cast<std::byte*>(operands.workspace) + held);
        first.run({{operands.inputs[0], operands.inputs[1]}, between, operands.workspace}, progress);
        operands.inputs[slot] = between;
        second.run(operands, progress);
    };
    return both;
}

} // namespace convscope
