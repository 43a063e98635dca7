#pragma once

#include "kernels/problem.h"

namespace convscope::cuda {

constexpr int splitWarps = 32;

/// The workspace of a matmul in split precision. Sizes are padded to what tensor cores like.
struct SplitPlan {
    MatmulProblem matmul;
    int64_t depth = roundUp(matmul.depth, 16);
    int64_t columns = roundUp(matmul.columns, 16);
    /// In bytes: f16 rows×(3 × depth); f16 (3 × depth)×columns; f32 rows×columns; an int for each row and
    /// column.
    int64_t left = 0;
    int64_t right = roundUp(6 * depth * matmul.rows, 256);
    int64_t sums = right + 6 * depth * columns;
    int64_t shifts = sums + 4 * columns * matmul.rows;
    int64_t bytes = shifts + 4 * (columns + matmul.rows);

    template <class T>
    CONVSCOPE_SHARED T* at(const Operands& operands, int64_t offset) const {
        return reinterpret_cast<T*>(static_cast<char*>(operands.workspace) + offset);
    }
};

} // namespace convscope::cuda
