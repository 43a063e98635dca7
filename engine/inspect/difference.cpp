#include "engine/inspect/difference.h"

#include <cmath>

#include "engine/core/error.h"

namespace convscope {

Difference Difference::of(const Tensor& first, const Tensor& second) {
    if (squeezed(first.shape()) != squeezed(second.shape())) {
        fail(QObject::tr("The shapes differ: %1 and %2."), first.shape(), second.shape());
    }
    const Tensor a = first.onHost();
    const Tensor b = second.onHost();
    Difference result{Tensor(a.shape(), std::max(a.type(), b.type()))};
    double worst = 0;
    double squares = 0;
    withType(result.values.type(), [&]<class T>(T) {
        const std::span<T> values = result.values.values<T>();
        for (int64_t index = 0; index < std::ssize(values); ++index) {
            const double left = a.at(index);
            const double right = b.at(index);
            const bool equal = left == right || (std::isnan(left) && std::isnan(right));
            const double gap = equal ? 0 : left - right;
            values[index] = static_cast<T>(gap);
            result.unequal += equal ? 0 : 1;
            squares += gap * gap;
            if (!std::isnan(worst) && !(std::abs(gap) <= worst)) {
                worst = std::abs(gap);
                result.worstIndex = index;
            }
        }
    });
    result.rootMeanSquare = std::sqrt(squares / static_cast<double>(a.count()));
    return result;
}

} // namespace convscope
