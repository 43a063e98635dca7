#pragma once

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/simd.h"
#include "kernels/threads.h"

// What the CPU kernels share: cutting work into tasks, running them, and writing their results.

namespace convscope::cpu {

/// The size, a multiple of `unit`, that cuts `total` into equal pieces of at most `most`, rounded up to a
/// unit.
inline int evenPiece(int64_t total, int64_t most, int unit) {
    const int64_t pieces = ceilDiv(total, roundUp(std::max<int64_t>(most, 1), unit));
    return static_cast<int>(roundUp(ceilDiv(total, pieces), unit));
}

/// At least `count` values, in an odd number of cache lines. Rows that lie so far apart do not compete for
/// the same cache sets.
template <class T>
int64_t oddLines(int64_t count) {
    constexpr int line = 64 / sizeof(T);
    return (ceilDiv(count, line) | 1) * line;
}

/// For kernels that do little with each value.
constexpr int64_t valuesPerTask = 1 << 15;

/// Enough tasks that the cores finish together.
inline int64_t wantedTasks() {
    return int64_t{4} * threadCount();
}

/// Results this large would only push the inputs out of the caches.
inline bool worthStreaming(int64_t bytes) {
    return bytes > int64_t{12} << 20;
}

/// Takes the next coordinate off a task's number.
inline int64_t take(int64_t& number, int64_t count) {
    return std::exchange(number, number / count) % count;
}

/// The same, for an axis of `total` that is cut into pieces of `size`. Returns where the piece starts.
inline int takePiece(int64_t& number, int total, int size) {
    return static_cast<int>(take(number, ceilDiv(total, size))) * size;
}

struct Task {
    int64_t index;
    /// What the same thread will do next, or the same index if nothing.
    int64_t next;
};

/// Gives each thread of a team a run of neighbouring tasks, and then what the others have left. Neighbours
/// share inputs, which then stay in one core's cache.
class TaskQueues {
public:
    TaskQueues(int64_t tasks, int team) : tasks_(tasks), queues_(team) {}

    /// The next of a thread's own run. Both give the number of tasks when none is left.
    int64_t own(int thread) {
        const int64_t task = first(thread) + queues_[thread].claimed++;
        return task < first(thread + 1) ? task : tasks_;
    }
    int64_t any(int thread) {
        for (int& asked = queues_[thread].emptied; asked < std::ssize(queues_); ++asked) {
            if (const int64_t task = own((thread + asked) % static_cast<int>(queues_.size())); task < tasks_)
                return task;
        }
        return tasks_;
    }

private:
    struct Queue {
        std::atomic<int64_t> claimed = 0;
        /// How many queues its thread has found empty.
        int emptied = 0;
        /// Keeps queues in different cache lines.
        std::byte gap[116];
    };

    int64_t first(int thread) const { return tasks_ * thread / std::ssize(queues_); }

    int64_t tasks_;
    std::vector<Queue> queues_;
};

/// Asks for some rows of some planes of memory, a few cache lines at a time. Called between bits of
/// arithmetic, it hides the wait for memory behind them.
class Prefetcher {
public:
    struct Region {
        const void* start;
        int64_t rowBytes, rows, rowStride, planes = 1, planeStride = 0;
    };

    /// `calls` calls of `step` will cover the region.
    Prefetcher(const Region& region, int64_t calls)
        : region_(region),
          linesInStep_(ceilDiv((region.rowBytes / line + 1) * region.rows * region.planes, calls)) {}

    void step() {
        for (int64_t left = linesInStep_ * line; left > 0 && plane_ < region_.planes;) {
            const char* row = static_cast<const char*>(region_.start) + plane_ * region_.planeStride +
                              row_ * region_.rowStride;
            const int64_t begin = byte_;
            const int64_t end = std::min(begin + left, region_.rowBytes + 1);
            for (; byte_ < end; byte_ += line) hwy::Prefetch(row + byte_);
            left -= byte_ - begin;
            if (byte_ <= region_.rowBytes) return;
            byte_ = 0;
            if (++row_ < region_.rows) continue;
            row_ = 0;
            ++plane_;
        }
    }

private:
    static constexpr int64_t line = 64;
    Region region_;
    int64_t linesInStep_;
    int64_t plane_ = 0, row_ = 0, byte_ = 0;
};

/// A rectangle of one image's outputs.
struct Patch {
    int64_t image;
    int top, left, rows, width;
};

/// The part of `channels` maps that a patch reads.
template <class T>
Prefetcher::Region inputRegion(const ConvProblem& conv, const T* maps, int channels, const Patch& patch) {
    const auto reach = [](const Axis& axis, int first, int count) {
        const int begin = std::clamp(axis.position(first, 0), 0, axis.input - 1);
        const int last = std::clamp(axis.position(first + count - 1, axis.taps - 1), begin, axis.input - 1);
        return std::pair(begin, last + 1 - begin);
    };
    const auto [top, rows] = reach(conv.y, patch.top, patch.rows);
    const auto [left, columns] = reach(conv.x, patch.left, patch.width);
    constexpr int64_t bytes = sizeof(T);
    return {maps + int64_t{top} * conv.x.input + left,
            columns * bytes,
            rows,
            conv.x.input * bytes,
            channels,
            conv.inputArea() * bytes};
}

/// Makes a Launch of a kernel that has `tasks()`, `scratchCount()` values of scratch for each thread, and
/// `run(task, operands, scratch)`.
template <class T, class Kernel>
Launch launchOf(Kernel kernel, const std::string& method) {
    const Simd<T> loops = simd<T>();
    const int64_t tasks = kernel.tasks();
    const auto threads = static_cast<int>(std::min<int64_t>(threadCount(), tasks));
    const int64_t usedBytes = roundUp(kernel.scratchCount() * int64_t{sizeof(T)}, 128);
    // A core that walks down rows fetches ahead, past their end. It must not take the next core's scratch
    // from it.
    const int64_t scratchBytes = usedBytes + std::min<int64_t>(usedBytes, 256 << 10);
    const auto shared = std::make_shared<const Kernel>(std::move(kernel));
    const auto run = [=](const Operands& operands, Progress& progress) {
        TaskQueues queues(tasks, threads);
        ThreadTeam::get().run(threads, [&](int thread) {
            std::byte* scratch = static_cast<std::byte*>(operands.workspace) + thread * scratchBytes;
            int64_t task = queues.any(thread);
            for (int64_t done = 0; task < tasks && progress.report(std::min(done, tasks), tasks);
                 done += threads) {
                // It claims its next task early, so that it can fetch that task's input while it computes.
                const int64_t next = queues.own(thread);
                shared->run({task, next < tasks ? next : task}, operands, reinterpret_cast<T*>(scratch));
                task = next < tasks ? next : queues.any(thread);
            }
            loops.flush();
        });
    };
    return {
        method + ", " + loops.name + ", " + std::to_string(threads) + (threads == 1 ? " thread" : " threads"),
        run, threads * scratchBytes};
}

/// Applies an epilogue to blocks of sums and writes them to the output.
template <class T>
class Finisher {
public:
    Finisher(const Epilogue& epilogue, int64_t outputs)
        : epilogue_(epilogue),
          finish_(simd<T>().finisher(epilogue.activation.function)),
          stream_(worthStreaming(outputs * int64_t{sizeof(T)})) {}

    /// A rectangle of sums. One row down in it is `rowStep` rows and `columnStep` columns on in the output.
    struct Block {
        const T* sums;
        int64_t sumStride;
        int rows;
        int64_t count;
        int64_t firstRow;
        int64_t firstColumn;
        int64_t rowStep = 1;
        int64_t columnStep = 0;
        /// As in Finish.
        bool continues = false;
        bool goesOn = false;
    };

    /// `matrix` is the output as rows of `columns` values.
    void operator()(const Block& block, T* matrix, int64_t columns, const T* bias) const {
        const Epilogue& e = epilogue_;
        if (bias != nullptr)
            bias += block.firstRow * e.biasRowStride + block.firstColumn * e.biasColumnStride;
        finish_({block.sums, block.sumStride, matrix + block.firstRow * columns + block.firstColumn,
                 block.rowStep * columns + block.columnStep, block.rows, block.count, bias,
                 block.rowStep * e.biasRowStride + block.columnStep * e.biasColumnStride, e.biasColumnStride,
                 T(e.scale), T(e.activation.first), T(e.activation.second), stream_, block.continues,
                 block.goesOn});
    }

    /// The block's place in the output, if the inner loops can finish its sums themselves.
    std::optional<Sink<T>> sinkFor(const Block& block, T* matrix, int64_t columns, const T* bias) const {
        const Epilogue& e = epilogue_;
        const Sink<T> sink{matrix + block.firstRow * columns + block.firstColumn,
                           block.rowStep * columns + block.columnStep,
                           bias == nullptr ? bias : bias + block.firstRow * e.biasRowStride,
                           block.rowStep * e.biasRowStride,
                           e.activation.function == Function::Relu,
                           stream_};
        const bool aligned = (reinterpret_cast<uintptr_t>(sink.target) | sink.stride * sizeof(T)) % 64 == 0;
        const bool simple =
            e.activation.function <= Function::Relu && e.scale == 1 && e.biasColumnStride == 0;
        return simple && (aligned || !stream_) ? std::optional(sink) : std::nullopt;
    }

private:
    Epilogue epilogue_;
    typename Simd<T>::FinishFunction finish_;
    bool stream_;
};

/// Copies `count` samples of a map's rows, from column `x` on at the convolution's stride, through the
/// border.
template <class T>
class RowCopier {
public:
    RowCopier(const Simd<T>& loops, const ConvProblem& conv, int x, int count)
        : loops_(loops),
          conv_(conv),
          x_(x),
          count_(count),
          begin_(samplesBefore(0, 0)),
          end_(samplesBefore(conv.x.input, begin_)) {}

    void operator()(const T* map, int y, T* target) const {
        const int row = borderIndex(y, conv_.y.input, conv_.border);
        if (row < 0) {
            std::fill_n(target, count_, T(0));
            return;
        }
        const T* source = map + int64_t{row} * conv_.x.input;
        const auto copyOutside = [&](int from, int to) {
            for (int at = from; at < to; ++at) {
                const int column = borderIndex(x_ + at * conv_.x.stride, conv_.x.input, conv_.border);
                target[at] = column < 0 ? T(0) : source[column];
            }
        };
        copyOutside(0, begin_);
        if (begin_ < end_)
            loops_.gather(source + x_ + begin_ * conv_.x.stride, conv_.x.stride, target + begin_,
                          end_ - begin_);
        copyOutside(end_, count_);
    }

    /// The same samples: in place if they lie so in the map, and otherwise copied to `buffer`.
    const T* view(const T* map, int y, T* buffer) const {
        if (conv_.x.stride == 1 && begin_ == 0 && end_ == count_ && y >= 0 && y < conv_.y.input)
            return map + int64_t{y} * conv_.x.input + x_;
        (*this)(map, y, buffer);
        return buffer;
    }

private:
    int samplesBefore(int column, int least) const {
        return std::clamp(conv_.x.stride == 1 ? column - x_ : ceilDiv(column - x_, conv_.x.stride), least,
                          count_);
    }

    const Simd<T>& loops_;
    const ConvProblem& conv_;
    int x_, count_, begin_, end_;
};

} // namespace convscope::cpu
