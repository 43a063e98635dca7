#pragma once

#include <QFile>
#include <QTest>
#include <cmath>
#include <random>

#include "engine/core/error.h"
#include "engine/io/files.h"
#include "engine/io/read_options.h"

/// Checks that `expression` throws an Error whose message holds `words`.
#define VERIFY_REFUSED(expression, words)                                                         \
    do {                                                                                          \
        const QString refusal = convscope::failureOf([&] { expression; }).value_or("(accepted)"); \
        QVERIFY2(refusal.contains(words), qPrintable(refusal));                                   \
    } while (false)

namespace convscope::testing {

inline Tensor tensorOf(const AssetPtr& asset, const ReadOptions& options = {}) {
    return toTensor(*asset, options, DType::F64);
}

inline Tensor tensorOf(const QByteArray& file, const ReadOptions& options = {}) {
    return tensorOf(assetFromBytes(file, "file"), options);
}

/// "2×2: 1 2 3 4". With all the digits, two tensors are equal exactly when these are.
inline QString spelled(const Tensor& tensor, int digits = QLocale::FloatingPointShortest) {
    QString text = toText(tensor.shape()) + ':';
    for (const double value : tensor.toVector()) text += ' ' + toText(value, digits);
    return text;
}

inline QByteArray contentsOf(const QString& path) {
    return io::openFile(path)->readAll();
}

inline QString saved(const QString& path, const QByteArray& bytes) {
    writeAtomically(path, [&](QIODevice& file) { writeAll(file, bytes); });
    return path;
}

/// Values of every magnitude, with whole numbers and the special ones among them.
inline Tensor randomTensor(std::mt19937& random, size_t rank, DType type) {
    Shape shape(rank);
    for (int64_t& size : shape) size = 1 + static_cast<int64_t>(random() % 5);
    const double special[] = {0, -0.0, 1, 2, NAN, HUGE_VAL, -HUGE_VAL, 5e-324, 1e21};
    std::vector<double> values(elementCount(shape));
    for (double& value : values) {
        const double scaled =
            std::ldexp(std::normal_distribution()(random), static_cast<int>(random() % 200) - 100);
        value = random() % 4 == 0 ? special[random() % std::size(special)] : scaled;
    }
    return Tensor::of(shape, values, type);
}

/// Reads damaged copies of `file`, and returns how many were refused. Anything but an Error ends the test.
inline int refusalsAmongMutations(const QByteArray& file, int count) {
    std::mt19937 random(1);
    int refusals = 0;
    for (int round = 0; round < count; ++round) {
        QByteArray damaged = file;
        for (unsigned edits = 1 + random() % 3; edits > 0 && !damaged.isEmpty(); --edits) {
            const auto at = static_cast<qsizetype>(random() % damaged.size());
            switch (random() % 4) {
                case 0: damaged[at] = static_cast<char>(random()); break;
                case 1: damaged[at] = file[static_cast<qsizetype>(random() % file.size())]; break;
                case 2: damaged.remove(at, static_cast<qsizetype>(1 + random() % 8)); break;
                default: damaged.insert(at, file.mid(static_cast<qsizetype>(random() % file.size()), 4));
            }
        }
        try {
            const AssetPtr asset = assetFromBytes(damaged, "damaged");
            if (elementCount(shapeAsRead(*asset, {})) < 1'000'000) tensorOf(asset);
        } catch (const Error&) {
            ++refusals;
        }
    }
    return refusals;
}

} // namespace convscope::testing
