#pragma once

#include "engine/run/schedule.h"
#include "tests/support/pipelines.h"

namespace convscope::test {

/// One row of the kernel table, in one precision and, for `cpu`, one instruction set.
struct Lane {
    QString backend;
    /// Null where this build has no kernels for the back end.
    const Kernel* kernel;
    DType type;
    std::string simdTarget;
    Products products = Products::Full;

    static std::vector<Lane> all();
    QString name() const;

    /// Runs the steps with this lane's kernel wherever it covers a stage. Each stage reads and writes between
    /// guard bands of NaN, starts from an output of NaN, and is checked against the reference at every value.
    /// Returns nothing if the kernel covers no stage, and throws what is wrong.
    std::optional<Tensor> run(const QString& steps, const Tensors& tensors = {}) const;
};

} // namespace convscope::test

Q_DECLARE_METATYPE(convscope::test::Lane)
