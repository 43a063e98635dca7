#pragma once

#include <QString>
#include <vector>

#include "engine/core/device.h"
#include "engine/ops/plan.h"
#include "kernels/launch.h"

namespace convscope {

struct Job {
    DType type;
    Device& device;
    /// The real inputs and output, for a kernel that picks its method by trying. There is no workspace yet.
    Operands operands;
};

/// One row of the kernel table. The conformance suite runs every row on everything that it covers.
struct Kernel {
    QString backend;
    QString name;
    /// Whether it gives the right answer for a problem.
    std::function<bool(const Problem&)> covers;
    /// Whether it should be preferred to the rows after it.
    std::function<bool(const Problem&)> suits;
    std::function<Launch(const Problem&, const Job&)> prepare;
};

/// A row for one kind of problem. An absent test is always passed.
template <class Kind>
Kernel kernelFor(const QString& backend, const QString& name,
                 std::function<Launch(const Kind&, const Job&)> prepare, bool (*suits)(const Kind&) = nullptr,
                 bool (*covers)(const Kind&) = nullptr) {
    const auto passes = [](bool (*test)(const Kind&)) {
        return [test](const Problem& problem) {
            const Kind* kind = std::get_if<Kind>(&problem);
            return kind != nullptr && (test == nullptr || test(*kind));
        };
    };
    return {backend, name, passes(covers), passes(suits), [prepare](const Problem& problem, const Job& job) {
                return prepare(std::get<Kind>(problem), job);
            }};
}

const std::vector<Kernel>& kernelTable();

Kernel separableConvKernel(const QString& backend);

} // namespace convscope
