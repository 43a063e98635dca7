#pragma once

#include <algorithm>

#include "kernels/launch.h"
#include "kernels/reference/reference.h"

namespace convscope::reference {

/// One output after another, on one thread.
template <class Problem>
Launch naive(const Problem& problem, DType type) {
    return withType(type, [&]<class T>(T) {
        return Launch{"textbook loops, one thread", [problem](const Operands& operands, Progress& progress) {
                          const int64_t total = problem.outputs();
                          const int64_t batch = ceilDiv(int64_t{1} << 16, problem.terms());
                          for (int64_t first = 0; first < total && progress.report(first, total);
                               first += batch) {
                              for (int64_t index = first; index < std::min(first + batch, total); ++index) {
                                  operands.out<T>()[index] = outputAt<T, T>(problem, operands, index).value;
                              }
                          }
                      }};
    });
}

} // namespace convscope::reference
