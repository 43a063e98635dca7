#pragma once

#include <QTest>
#include <random>

#include "engine/core/error.h"
#include "engine/ops/plan.h"

/// Fails with the message of an Error, which Qt Test would otherwise hide.
#define VERIFY_NO_ERROR(...)                                            \
    do {                                                                \
        const auto thrown = convscope::failureOf([&] { __VA_ARGS__; }); \
        QVERIFY2(!thrown, qPrintable(thrown.value_or(QString())));      \
    } while (false)

#define VERIFY_CONTAINS(text, part) QVERIFY2(QString(text).contains(part), qPrintable(text))

namespace convscope::test {

using Tensors = std::map<QString, Tensor>;

/// Steps as on the command line, where a word or value can also name one of `tensors`.
Experiment experimentOf(const QString& steps, const Tensors& tensors = {}, DType type = DType::F32);

/// The last step's result, on the host.
Tensor resultOf(const Experiment& experiment, const QString& backend = "cpu");

/// first, first + 1, ...
Tensor counting(const Shape& shape, double first = 1);

/// Seeded random pipelines of one kind of problem.
class RandomSteps {
public:
    explicit RandomSteps(unsigned seed) : random_(seed) {}

    QString conv();
    /// Square filters of a few sizes at stride 1, which have kernels of their own.
    QString smallConv();
    QString matmul();
    QString unary();
    QString binary();
    QString pool();
    QString reduce();
    /// The other layers of networks: rearranging, resampling, normalising, and transposed convolution.
    QString layer();

    int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }
    template <class T>
    T oneOf(std::initializer_list<T> choices) {
        return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
    }

private:
    QString normal(const Shape& shape);
    QString activation();

    std::mt19937 random_;
};

} // namespace convscope::test
