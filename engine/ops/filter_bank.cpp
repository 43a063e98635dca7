#include "engine/ops/filter_bank.h"

#include "engine/core/error.h"

#include <numeric>

#include "engine/ops/conv_weights.h"
#include "engine/ops/operation.h"

namespace convscope {

FilterBank::FilterBank(const Step& conv, const Shape& input) : step_(conv) {
    const Settings settings(findOperation(conv.operation)->settings, conv.settings);
    const ConvWeights weights = ConvWeights::of(settings, input);
    shape_ = weights.filters.shape;
    each_ = weights.appliesToEach;
    groups_ = each_ ? 1 : weights.groups;
    givenValues_ = weights.filters.make(DType::F64).reshaped(shape_);
    values_ = givenValues_.toVector();

    const Source bias = sourceOf(settings.has("bias") ? settings.required("bias") : "0",
                                 {.shape = {filters() * weights.repeats()}});
    const int64_t count = elementCount(bias.shape);
    if (squeezed(bias.shape).size() <= 1 && (count == 1 || count == filters())) {
        biases_ = bias.make(DType::F64).toVector();
        biases_.resize(filters(), biases_[0]);
    }
    givenBiases_ = biases_;
}

std::optional<double> FilterBank::bias(int filter) const {
    return biases_.empty() ? std::nullopt : std::optional(biases_[filter]);
}

void FilterBank::setBias(int filter, double value) {
    if (!biases_.empty()) biases_[filter] = value;
}

void FilterBank::remap(int onlyFilter, int rows, int columns,
                       const std::function<std::pair<int, int>(int, int)>& sourceOf) {
    const FilterBank before = *this;
    const bool reshapes = rows != before.rows() || columns != before.columns();
    shape_ = {filters(), channels(), rows, columns};
    values_.resize(elementCount(shape_));
    for (int filter = 0; filter < filters(); ++filter) {
        if (!reshapes && filter != onlyFilter) continue;
        for (int tap = 0; tap < rows * columns; ++tap) {
            const auto [y, x] = sourceOf(tap / columns, tap % columns);
            const bool inside = y >= 0 && y < before.rows() && x >= 0 && x < before.columns();
            for (int channel = 0; channel < channels(); ++channel) {
                at(filter, channel, tap / columns, tap % columns) =
                    inside ? before.at(filter, channel, y, x) : 0;
            }
        }
    }
}

void FilterBank::resize(int rows, int columns) {
    if (const Shape shape{filters(), channels(), rows, columns}; elementCount(shape) > mostWeights)
        fail(QObject::tr("The filters would be %1, and at most %2 weights can be edited."), shape,
             mostWeights);
    // Measured from the tap that `pad=same` centres on, so that growing by one and then one more grows both
    // sides.
    const int down = (this->rows() - 1) / 2 - (rows - 1) / 2;
    const int across = (this->columns() - 1) / 2 - (columns - 1) / 2;
    remap(-1, rows, columns, [=](int y, int x) { return std::pair(y + down, x + across); });
}

void FilterBank::rotate(int filter) {
    remap(filter, columns(), rows(), [last = rows() - 1](int y, int x) { return std::pair(last - x, y); });
}

void FilterBank::transpose(int filter) {
    remap(filter, columns(), rows(), [](int y, int x) { return std::pair(x, y); });
}

void FilterBank::normalise(int filter) {
    const std::span<double> taps(&at(filter, 0, 0, 0), values_.size() / filters());
    double sum = 0;
    double magnitude = 0;
    for (const double tap : taps) {
        sum += tap;
        magnitude += std::abs(tap);
    }
    const double divisor = std::abs(sum) > 1e-6 * magnitude ? sum : magnitude / 2;
    for (double& tap : taps) tap /= divisor == 0 ? 1 : divisor;
}

void FilterBank::zero(int filter) {
    std::fill_n(&at(filter, 0, 0, 0), values_.size() / filters(), 0);
    setBias(filter, 0);
}

void FilterBank::repeatFilters(const std::function<int(int)>& copiesOfPlaceInGroup) {
    const size_t size = values_.size() / filters();
    std::vector<double> values;
    std::vector<double> biases;
    for (int filter = 0; filter < filters(); ++filter) {
        for (int copy = copiesOfPlaceInGroup(filter % (filters() / groups_)); copy > 0; --copy) {
            const double* first = &at(filter, 0, 0, 0);
            values.insert(values.end(), first, first + size);
            if (!biases_.empty()) biases.push_back(biases_[filter]);
        }
    }
    shape_[0] = static_cast<int64_t>(values.size() / size);
    values_ = std::move(values);
    biases_ = std::move(biases);
}

void FilterBank::duplicate(int filter) {
    repeatFilters([chosen = filter % (filters() / groups_)](int place) { return place == chosen ? 2 : 1; });
}

void FilterBank::remove(int filter) {
    if (canRemove())
        repeatFilters(
            [chosen = filter % (filters() / groups_)](int place) { return place == chosen ? 0 : 1; });
}

Step FilterBank::written() const {
    Step step = step_;
    if (shape_ != givenValues_.shape() || !std::ranges::equal(values_, givenValues_.values<double>())) {
        // A single 2-D filter stays one, since that suits an input with any number of channels.
        const bool single = each_ && filters() == 1;
        // Undo keeps every version, so a network's large banks stay in the f32 that they came in.
        const AssetPtr given = step_.value("weights").asset;
        const Tensor* stored = given ? std::get_if<Tensor>(&given->content) : nullptr;
        const DType type = stored != nullptr && values_.size() > 100'000 ? stored->type() : DType::F64;
        step.settings["weights"] =
            assetFromTensor(Tensor::of(single ? Shape{rows(), columns()} : shape_, values_, type),
                            QObject::tr("edited filters"));
        step.settings.erase("layout");
        if (step.operation != "conv") step.settings["layout"] = "oihw";
        if (each_) step.settings["groups"] = "each";
    }
    const bool noBias = !step.settings.contains("bias") &&
                        std::ranges::all_of(biases_, [](double bias) { return bias == 0; });
    if (biases_ != givenBiases_ && !noBias) {
        step.settings["bias"] = assetFromTensor(Tensor::of({filters()}, biases_), QObject::tr("edited bias"));
    }
    return step;
}

} // namespace convscope
