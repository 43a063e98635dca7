#pragma once

#include <functional>

#include "engine/ops/experiment.h"

namespace convscope {

/// A convolution's weights and bias in a form that can be edited, and written back to its step.
class FilterBank {
public:
    static constexpr int64_t mostWeights = 3'000'000;

    /// `input` is the shape that the step reads. The step must be valid for it.
    FilterBank(const Step& conv, const Shape& input);

    int filters() const { return static_cast<int>(shape_[0]); }
    int channels() const { return static_cast<int>(shape_[1]); }
    int rows() const { return static_cast<int>(shape_[2]); }
    int columns() const { return static_cast<int>(shape_[3]); }
    /// Whether every filter is applied to each input channel on its own.
    bool appliesToEach() const { return each_; }

    double& at(int filter, int channel, int row, int column) {
        return values_[indexOf(filter, channel, row, column)];
    }
    double at(int filter, int channel, int row, int column) const {
        return values_[indexOf(filter, channel, row, column)];
    }
    std::span<const double> taps(int filter, int channel) const {
        return {&values_[indexOf(filter, channel, 0, 0)], static_cast<size_t>(rows()) * columns()};
    }
    /// Nothing if the step's bias is not one value for each of these filters.
    std::optional<double> bias(int filter) const;
    void setBias(int filter, double value);

    /// Keeps the middle, and adds zeros around it. Throws if that would make too many weights.
    void resize(int rows, int columns);
    /// To a sum of 1 or, if it sums to nothing as an edge filter does, to positive weights that sum to 1.
    void normalise(int filter);
    /// With its bias, so that its map is empty.
    void zero(int filter);
    /// A quarter turn clockwise. If the filters are not square, all of them turn, as they do in `transpose`.
    void rotate(int filter);
    void transpose(int filter);
    /// With groups, these change every group alike, so that the groups stay equal.
    void duplicate(int filter);
    void remove(int filter);
    bool canRemove() const { return filters() > groups_; }

    const Step& step() const { return step_; }
    /// The step, with whatever has been edited in place of its files or presets.
    Step written() const;

private:
    size_t indexOf(int filter, int channel, int row, int column) const {
        return ((filter * shape_[1] + channel) * shape_[2] + row) * shape_[3] + column;
    }
    void remap(int onlyFilter, int rows, int columns,
               const std::function<std::pair<int, int>(int, int)>& sourceOf);
    void repeatFilters(const std::function<int(int)>& copiesOfPlaceInGroup);

    Step step_;
    Shape shape_;
    bool each_ = false;
    int groups_ = 1;
    std::vector<double> values_;
    std::vector<double> biases_;
    Tensor givenValues_;
    std::vector<double> givenBiases_;
};

} // namespace convscope
