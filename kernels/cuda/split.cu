// An f32 matmul on f16 tensor cores. Each value becomes high + low, two f16 values, and
// A × B ≈ lowA × highB + highA × lowB + highA × highB, which is one product of three times the depth.
// f16 has little range, so each row of A and column of B is first scaled by a power of two.

#include <cuda_fp16.h>

#include <climits>

#include "kernels/cuda/common.cuh"
#include "kernels/cuda/split.h"
#include "kernels/reference/reference.h"

namespace convscope::cuda {

/// Stands for the shift of a line that holds an infinity, which has no low part.
constexpr int infiniteLine = INT_MAX;

/// The power of two that brings a line's largest value just under the largest f16.
__device__ __forceinline__ int shiftFor(float largest) {
    return isinf(largest) ? infiniteLine : largest == 0 ? 0 : 14 - ilogbf(largest);
}

/// The small terms come first in the sum, where they are not lost beside the large one.
template <int LowPart>
__device__ __forceinline__ void writeParts(float value, int shift, __half* first, int64_t partStride) {
    const float scaled = shift == infiniteLine ? 0 : ldexpf(value, shift);
    const __half high = __float2half_rn(scaled);
    const __half low = __float2half_rn(scaled - __half2float(high));
#pragma unroll
    for (int part = 0; part < 3; ++part) first[part * partStride] = part == LowPart ? low : high;
}

/// A warp for each row of A.
__device__ __forceinline__ void splitRows(const SplitPlan& plan, const Operands& operands, int64_t block) {
    const int64_t row = block * splitWarps + warp();
    if (row >= plan.matmul.rows) return;
    const int depth = plan.matmul.depth;
    const float* values = operands.in<float>(0) + row * depth;
    float largest = 0;
#pragma unroll 8
    for (int k = lane(); k < depth; k += warpLanes) largest = fmaxf(largest, fabsf(values[k]));
    for (int apart = warpLanes / 2; apart > 0; apart /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, apart));

    const int shift = shiftFor(largest);
    if (lane() == 0) plan.at<int>(operands, plan.shifts)[row] = shift;
    __half* parts = plan.at<__half>(operands, plan.left) + row * 3 * plan.depth;
#pragma unroll 8
    for (int k = lane(); k < plan.depth; k += warpLanes)
        writeParts<0>(k < depth ? __ldg(values + k) : 0, shift, parts + k, plan.depth);
}

/// A lane for each column of B. The warps of a block share out its rows.
__device__ __forceinline__ void splitColumns(const SplitPlan& plan, const Operands& operands, int64_t block) {
    __shared__ float largestOf[splitWarps][warpLanes];
    const int64_t column = block * warpLanes + lane();
    const int64_t columns = plan.matmul.columns;
    const int depth = column < columns ? plan.matmul.depth : 0;
    const float* values = operands.in<float>(1) + column;
    float largest = 0;
#pragma unroll 8
    for (int k = warp(); k < depth; k += splitWarps) largest = fmaxf(largest, fabsf(values[k * columns]));
    largestOf[warp()][lane()] = largest;
    __syncthreads();
    if (column >= plan.columns) return;
    for (const auto& ofWarp : largestOf) largest = fmaxf(largest, ofWarp[lane()]);

    const int shift = shiftFor(largest);
    if (warp() == 0) plan.at<int>(operands, plan.shifts)[plan.matmul.rows + column] = shift;
    __half* parts = plan.at<__half>(operands, plan.right) + column;
#pragma unroll 8
    for (int k = warp(); k < plan.depth; k += splitWarps) {
        writeParts<1>(k < depth ? __ldg(values + k * columns) : 0, shift, parts + k * plan.columns,
                      plan.depth * plan.columns);
    }
}

/// Undoes the scaling, and applies the epilogue.
__device__ __forceinline__ void joinParts(const SplitPlan& plan, const Operands& operands, int64_t block) {
    const MatmulProblem& matmul = plan.matmul;
    const int64_t index = block * plainThreads + threadIdx.x;
    if (index >= int64_t{matmul.rows} * matmul.columns) return;
    const int64_t row = index / matmul.columns;
    const int64_t column = index % matmul.columns;
    const int rowShift = plan.at<int>(operands, plan.shifts)[row];
    const int columnShift = plan.at<int>(operands, plan.shifts)[matmul.rows + column];
    if (rowShift == infiniteLine || columnShift == infiniteLine) {
        operands.out<float>()[index] = reference::outputAt<float, float>(matmul, operands, index).value;
        return;
    }
    const float sum =
        ldexpf(plan.at<float>(operands, plan.sums)[row * plan.columns + column], -rowShift - columnShift);
    operands.out<float>()[index] =
        reference::finished<float>({sum, 0}, matmul.epilogue, operands.in<float>(2), row, column).value;
}

CONVSCOPE_KERNEL(rows_f32, (splitWarps * warpLanes), SplitPlan, splitRows)
CONVSCOPE_KERNEL(columns_f32, (splitWarps * warpLanes), SplitPlan, splitColumns)
CONVSCOPE_KERNEL(join_f32, (plainThreads), SplitPlan, joinParts)

} // namespace convscope::cuda
