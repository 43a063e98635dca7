#include "kernels/cpu/tasks.h"

namespace convscope::cpu {
namespace {

template <class T>
struct Unary {
    UnaryProblem problem;
    Finisher<T> finish{{.activation = problem.activation}, problem.count};

    int64_t tasks() const { return ceilDiv(problem.count, valuesPerTask); }
    int64_t scratchCount() const { return 0; }
    void run(Task task, const Operands& operands, T* /*scratch*/) const {
        const int64_t first = task.index * valuesPerTask;
        finish({operands.in<T>(0) + first, 0, 1, std::min(valuesPerTask, problem.count - first), 0, first},
               operands.out<T>(), problem.count, nullptr);
    }
};

template <class T>
struct Binary {
    BinaryProblem problem;
    Simd<T> loops = simd<T>();
    Finisher<T> finish{{.activation = problem.activation}, 0};
    /// Short enough for the activation to find its values in the nearest cache.
    static constexpr int64_t longestRun = 2048;

    int64_t tasks() const { return ceilDiv(problem.outputs(), valuesPerTask); }
    int64_t scratchCount() const { return 0; }
    void run(Task task, const Operands& operands, T* /*scratch*/) const {
        const Broadcast& shape = problem.shape;
        const int last = shape.rank - 1;
        const int64_t end = std::min((task.index + 1) * valuesPerTask, problem.outputs());
        for (int64_t index = task.index * valuesPerTask; index < end;) {
            const int64_t count =
                std::min({shape.sizes[last] - index % shape.sizes[last], end - index, longestRun});
            const Broadcast::Offsets at = shape.offsets(index);
            loops.combine(problem.op, operands.in<T>(0) + at.left, shape.leftStrides[last],
                          operands.in<T>(1) + at.right, shape.rightStrides[last], operands.out<T>() + index,
                          count);
            if (problem.activation.function != Function::Identity)
                finish({operands.out<T>() + index, 0, 1, count, 0, index}, operands.out<T>(), 0, nullptr);
            index += count;
        }
    }
};

} // namespace

int threadCount() {
    return ThreadTeam::get().size();
}

Launch unary(const UnaryProblem& unary, DType type) {
    return withType(type, [&]<class T>(T) { return launchOf<T>(Unary<T>{unary}, "one pass"); });
}

Launch binary(const BinaryProblem& binary, DType type) {
    return withType(type, [&]<class T>(T) { return launchOf<T>(Binary<T>{binary}, "one pass"); });
}

} // namespace convscope::cpu
