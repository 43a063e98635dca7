#pragma once

#include <QRect>

#include "engine/core/tensor.h"
#include "kernels/problem.h"

namespace convscope {

/// Any tensor as a stack of 2-D maps, over its last two axes.
struct MapShape {
    int64_t maps = 0;
    int height = 0;
    int width = 0;

    MapShape() = default;
    explicit MapShape(const Shape& shape);
    int64_t area() const { return int64_t{height} * width; }
    QRect bounds() const { return {0, 0, width, height}; }
    bool operator==(const MapShape&) const = default;
};

/// A part of some maps, shrunk on the tensor's device, so that only what is shown travels and is coloured.
class Summary {
public:
    Summary() = default;
    /// Covers at least `region`, which must overlap the map. With a factor of 1, the cells are the values.
    Summary(const Tensor& tensor, int64_t firstMap, int maps, QRect region, int factor);

    bool isNull() const { return cells_.isNull(); }
    int64_t firstMap() const { return firstMap_; }
    int maps() const { return problem_.maps; }
    int rows() const { return problem_.rows; }
    int columns() const { return problem_.columns; }
    int factor() const { return problem_.factor; }
    /// What the cells span, which can overhang the map.
    QRect region() const { return {problem_.left, problem_.top, columns() * factor(), rows() * factor()}; }

    /// Calls `visit` with a span of the map's Cell<float> or Cell<double>, row by row.
    template <class Visit>
    void visitCells(int64_t map, Visit&& visit) const {
        withType(cells_.type(), [&]<class T>(T) {
            const auto area = static_cast<size_t>(rows()) * columns();
            visit(
                std::span(reinterpret_cast<const Cell<T>*>(cells_.data()) + (map - firstMap_) * area, area));
        });
    }
    /// The mean of the cell that holds a pixel of `region()`.
    double meanAt(int64_t map, int y, int x) const;

private:
    int64_t firstMap_ = 0;
    SummaryProblem problem_;
    Tensor cells_;
};

} // namespace convscope
