#pragma once

#include <set>

#include "engine/ops/operation.h"

// The small nodes that operations are built from. Each function returns the node that it adds.

namespace convscope {

int addFunction(StepContext& context, const Activation& activation, int node);
/// Throws unless the two broadcast.
int addPair(StepContext& context, Operator op, int left, int right);
int addReduction(StepContext& context, Reduction reduction, int node, const std::set<int>& axes,
                 bool keepAxes = true);

/// A way through a tensor's values: `strides[axis]` on for each of `sizes[axis]` places.
struct Walk {
    Shape sizes;
    Shape strides;
    int64_t first = 0;

    /// Through all the values, in their order.
    static Walk over(const Shape& shape);
    Walk permuted(const std::vector<int>& order) const;
};

/// The values that `walk` meets, under `shape`.
int addCopy(StepContext& context, int node, const Walk& walk, const Shape& shape);

/// How an axis gets new places.
struct Resampling {
    struct Tap {
        /// -1 reads `outside`.
        int64_t position;
        double weight = 1;
    };

    int64_t places;
    int taps;
    /// A place's taps. Any that are missing count for nothing.
    std::function<std::vector<Tap>(int64_t)> tapsOf;
    double outside = 0;
};

/// The taps must follow from the step's settings and the node's shape.
int addResampling(StepContext& context, int node, int axis, const Resampling& resampling);

} // namespace convscope
