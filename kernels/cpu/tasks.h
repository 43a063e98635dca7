#pragma once

#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <memory>

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/simd.h"

// What the CPU kernels share: cutting work into tasks, running them, and writing their results.

namespace convscope::cpu {

/// The size, a multiple of `unit`, that cuts `total` into equal pieces of at most about `most`.
inline int evenPiece(int64_t total, int64_t most, int unit) {
    const int64_t pieces = ceilDiv(total, std::max<int64_t>(most / unit, 1) * unit);
    return static_cast<int>(roundUp(ceilDiv(total, pieces), unit));
}

/// Enough tasks that the cores finish together.
inline int64_t wantedTasks() {
    return int64_t{4} * threadCount();
}

/// Results this large would only push the inputs out of the caches.
inline bool worthStreaming(int64_t bytes) {
    return bytes > int64_t{12} << 20;
}

/// Makes a Launch of a kernel that has `tasks()`, `scratchCount()` values of scratch for each thread, and
/// `run(task, operands, scratch)`.
template <class T, class Kernel>
Launch launchOf(Kernel kernel, const std::string& method) {
    const Simd<T> loops = simd<T>();
    const int64_t tasks = kernel.tasks();
    const auto threads = static_cast<int>(std::min<int64_t>(threadCount(), tasks));
    const int64_t scratchBytes = roundUp(kernel.scratchCount() * int64_t{sizeof(T)}, 128);
    const auto shared = std::make_shared<const Kernel>(std::move(kernel));
    const auto run = [=](const Operands& operands, Progress& progress) {
        std::atomic<int64_t> next = 0;
#pragma omp parallel num_threads(threads)
        {
            std::byte* scratch =
                static_cast<std::byte*>(operands.workspace) + omp_get_thread_num() * scratchBytes;
            for (int64_t task = next++; task < tasks && progress.report(task, tasks); task = next++) {
                shared->run(task, operands, reinterpret_cast<T*>(scratch));
            }
            loops.flush();
        }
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
    };

    /// `matrix` is the output as rows of `columns` values.
    void operator()(const Block& block, T* matrix, int64_t columns, const T* bias) const {
        const Epilogue& e = epilogue_;
        if (bias != nullptr)
            bias += block.firstRow * e.biasRowStride + block.firstColumn * e.biasColumnStride;
        finish_({block.sums, block.sumStride, matrix + block.firstRow * columns + block.firstColumn,
                 block.rowStep * columns + block.columnStep, block.rows, block.count, bias,
                 block.rowStep * e.biasRowStride + block.columnStep * e.biasColumnStride, e.biasColumnStride,
                 T(e.scale), T(e.activation.first), T(e.activation.second), stream_});
    }

private:
    Epilogue epilogue_;
    typename Simd<T>::FinishFunction finish_;
    bool stream_;
};

/// Copies `count` samples of row `y` of a map, from column `x` on at the convolution's stride, through the
/// border.
template <class T>
void copyRow(const Simd<T>& loops, const ConvProblem& conv, const T* map, int y, int x, T* target,
             int count) {
    const int row = borderIndex(y, conv.y.input, conv.border);
    if (row < 0) {
        std::fill_n(target, count, T(0));
        return;
    }
    const T* source = map + int64_t{row} * conv.x.input;
    const int step = conv.x.stride;
    const int begin = std::clamp(ceilDiv(-x, step), 0, count);
    const int end = std::clamp(ceilDiv(conv.x.input - x, step), begin, count);
    const auto copyOutside = [&](int from, int to) {
        for (int at = from; at < to; ++at) {
            const int column = borderIndex(x + at * step, conv.x.input, conv.border);
            target[at] = column < 0 ? T(0) : source[column];
        }
    };
    copyOutside(0, begin);
    if (begin < end) loops.gather(source + x + begin * step, step, target + begin, end - begin);
    copyOutside(end, count);
}

} // namespace convscope::cpu
