#include "engine/run/verify.h"

#include <QStringList>
#include <numeric>
#include <random>

#include "engine/core/error.h"
#include "engine/run/schedule.h"
#include "kernels/reference/reference.h"
#include "kernels/threads.h"

namespace convscope {
namespace {

/// Gathers comparisons into a Verdict.
class Tally {
public:
    explicit Tally(const Tensor& actual) : actual_(actual) { verdict_.total = actual.count(); }

    void add(int64_t index, double expected, double tolerance) {
        const double got = actual_.at(index);
        const double rounded = actual_.type() == DType::F32 ? static_cast<float>(expected) : expected;
        bool right = got == rounded || (std::isnan(got) && std::isnan(expected));
        if (std::isfinite(got) && std::isfinite(expected)) {
            right = right || std::abs(got - expected) <= tolerance;
            largestDifference_ = std::max(largestDifference_, std::abs(got - expected));
            largestValue_ = std::max(largestValue_, std::abs(expected));
        }
        ++verdict_.checked;
        if (!right && verdict_.passed()) {
            verdict_.failure = fill(QObject::tr("The value at %1 is %2, but should be %3."),
                                    indexText(actual_.shape(), index), toText(got, 9), toText(expected, 9));
        }
    }

    Verdict verdict() const {
        Verdict result = verdict_;
        result.error = largestValue_ > 0 ? largestDifference_ / largestValue_ : largestDifference_;
        return result;
    }

private:
    const Tensor& actual_;
    Verdict verdict_;
    double largestDifference_ = 0;
    double largestValue_ = 0;
};

/// NaNs spread evenly over the output. An output that a kernel never wrote is one, since it starts poisoned.
void addNans(const Tensor& output, int64_t most, std::vector<int64_t>& indices) {
    const int64_t total = output.count();
    const int64_t part = ceilDiv(total, most);
    std::vector<int64_t> found(ceilDiv(total, part), -1);
    withType(output.type(), [&]<class T>(T) {
        const T* values = output.values<T>().data();
        forPieces(total, part, [&](int64_t first, int64_t end, int /*thread*/) {
            const T* nan =
                std::find_if(values + first, values + end, [](T value) { return std::isnan(value); });
            if (nan != values + end) found[first / part] = nan - values;
        });
    });
    std::copy_if(found.begin(), found.end(), std::back_inserter(indices),
                 [](int64_t index) { return index >= 0; });
}

std::vector<int64_t> indicesToCheck(const Tensor& output, int64_t affordable) {
    const int64_t total = output.count();
    std::vector<int64_t> indices;
    if (total <= affordable) {
        indices.resize(total);
        std::iota(indices.begin(), indices.end(), 0);
        return indices;
    }
    std::mt19937_64 random(std::random_device{}());
    const auto below = [&](int64_t limit) {
        return std::uniform_int_distribution<int64_t>(0, limit - 1)(random);
    };
    for (int64_t drawn = 0; drawn < affordable / 2; ++drawn) indices.push_back(below(total));

    // Padding and part-filled tiles go wrong at the edges, so those are walked, each point in a random map.
    const int64_t width = output.shape().back();
    const int64_t height = withRank(output.shape(), 2).end()[-2];
    const int64_t maps = total / (width * height);
    const auto add = [&](int64_t map, int64_t y, int64_t x) {
        indices.push_back((map * height + y) * width + x);
    };
    const int64_t step = ceilDiv(4 * (width + height), affordable);
    for (const int64_t y : {int64_t{0}, height - 1}) {
        for (int64_t x = below(step); x < width; x += step) add(below(maps), y, x);
    }
    for (const int64_t x : {int64_t{0}, width - 1}) {
        for (int64_t y = below(step); y < height; y += step) add(below(maps), y, x);
        for (const int64_t map : {int64_t{0}, maps - 1}) {
            add(map, 0, x);
            add(map, height - 1, x);
        }
    }
    addNans(output, std::min<int64_t>(affordable, 1024), indices);
    return indices;
}

} // namespace

QString indexText(const Shape& shape, int64_t index) {
    QStringList parts;
    for (auto size = shape.rbegin(); size != shape.rend(); index /= *size++)
        parts.prepend(toText(index % *size));
    return u'[' + parts.join(", ") + u']';
}

void Verdict::merge(const Verdict& other) {
    if (passed()) failure = other.failure;
    error = std::max(error, other.error);
    checked += other.checked;
    total += other.total;
}

Verdict verify(const Problem& problem, const std::vector<Tensor>& inputs, const Tensor& output,
               const Launch& launch, int64_t budget) {
    constexpr int64_t termsPerOutput = 64; // what finding an output costs, besides its sum
    const std::vector<int64_t> indices =
        indicesToCheck(output, std::max<int64_t>(budget / (termCount(problem) + termsPerOutput), 64));
    const Operands operands = operandsOf(inputs);
    std::vector<reference::Output<double>> expected(indices.size());
    withType(output.type(), [&]<class T>(T) {
        std::visit(
            [&](const auto& kind) {
                forEach(std::ssize(indices), 256, [&](int64_t at) {
                    expected[at] = reference::outputAt<double, T>(kind, operands, indices[at]);
                });
            },
            problem);
    });

    // An infinite term says nothing of the rounding in a finite result, such as the tanh of it.
    double sharedMagnitude = 0;
    for (reference::Output<double>& each : expected) {
        if (!std::isfinite(each.magnitude))
            each.magnitude = std::isfinite(each.value) ? std::abs(each.value) : 0;
        if (launch.spreadsError) sharedMagnitude = std::max(sharedMagnitude, 4 * each.magnitude);
    }
    const bool summedInF64 = std::holds_alternative<ReduceProblem>(problem);
    // Two factors, each of which tensor cores may cut off rather than round.
    const double productError = launch.products == Products::Tf32    ? 0x1p-9
                                : launch.products == Products::Split ? 0x1p-20
                                                                     : 0;
    const double relative =
        productError + 16 * unitRoundoff(output.type()) +
        static_cast<double>(termCount(problem)) * unitRoundoff(summedInF64 ? DType::F64 : output.type());
    const double underflow = output.type() == DType::F32 ? 1e-36 : 1e-305;
    Tally tally(output);
    for (size_t at = 0; at < indices.size(); ++at) {
        tally.add(indices[at], expected[at].value,
                  relative * std::max(expected[at].magnitude, sharedMagnitude) + underflow);
    }
    return tally.verdict();
}

double largestMagnitude(const Tensor& tensor) {
    double largest = 0;
    for (int64_t index = 0, count = tensor.count(); index < count; ++index) {
        if (std::isfinite(tensor.at(index))) largest = std::max(largest, std::abs(tensor.at(index)));
    }
    return largest;
}

Verdict compare(const Tensor& actual, const Tensor& expected, double tolerance, double slack) {
    if (squeezed(actual.shape()) != squeezed(expected.shape())) {
        return {fill(QObject::tr("The result is %1, but should be %2."), actual.shape(), expected.shape())};
    }
    const int64_t count = expected.count();
    const double largest = largestMagnitude(expected);
    Tally tally(actual);
    for (int64_t index = 0; index < count; ++index)
        tally.add(index, expected.at(index), slack + tolerance * largest);
    return tally.verdict();
}

} // namespace convscope
