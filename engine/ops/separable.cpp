#include "engine/ops/separable.h"

#include <algorithm>
#include <cmath>

namespace convscope {

std::optional<Factors> Factors::of(std::span<const double> taps, int columns, DType type) {
    const auto largest = std::ranges::max_element(taps, {}, [](double tap) { return std::abs(tap); });
    if (!std::isnormal(*largest)) return std::nullopt;
    const ptrdiff_t pivot = largest - taps.begin();
    Factors factors{{}, {largest - pivot % columns, largest - pivot % columns + columns}};
    for (ptrdiff_t at = pivot % columns; at < std::ssize(taps); at += columns)
        factors.column.push_back(taps[at] / *largest);

    const double underflow =
        type == DType::F32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
    for (size_t at = 0; at < taps.size(); ++at) {
        const double gap = std::abs(factors.column[at / columns] * factors.row[at % columns] - taps[at]);
        if (!(gap <= 8 * unitRoundoff(type) * std::abs(taps[at]) + underflow)) return std::nullopt;
    }
    return factors;
}

std::optional<std::pair<Tensor, Tensor>> separateBank(const Tensor& bank) {
    const Shape& shape = bank.shape();
    std::vector<double> columns;
    std::vector<double> rows;
    for (int64_t filter = 0; filter < shape[0]; ++filter) {
        const std::vector<double> taps =
            bank.slice(filter * shape[2] * shape[3], {shape[2], shape[3]}).toVector();
        const std::optional<Factors> factors = Factors::of(taps, static_cast<int>(shape[3]), bank.type());
        if (!factors) return std::nullopt;
        columns.insert(columns.end(), factors->column.begin(), factors->column.end());
        rows.insert(rows.end(), factors->row.begin(), factors->row.end());
    }
    return std::pair(Tensor::of({shape[0], 1, shape[2], 1}, columns, bank.type()),
                     Tensor::of({shape[0], 1, 1, shape[3]}, rows, bank.type()));
}

} // namespace convscope
