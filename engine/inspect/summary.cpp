#include "engine/inspect/summary.h"

#include "engine/gpu/gpus.h"
#include "engine/ops/shapes.h"
#include "kernels/cpu/kernels.h"

namespace convscope {

MapShape::MapShape(const Shape& shape) {
    const Shape full = withRank(shape, 2);
    maps = elementCount({full.begin(), full.end() - 2});
    height = checkedSize(full.end()[-2]);
    width = checkedSize(full.back());
}

Summary::Summary(const Tensor& tensor, int64_t firstMap, int maps, QRect region, int factor)
    : firstMap_(firstMap) {
    const MapShape shape(tensor.shape());
    region &= shape.bounds();
    // Cells lie on a fixed grid, so that they do not shimmer as the region moves.
    const int top = region.top() / factor * factor;
    const int left = region.left() / factor * factor;
    problem_ = {maps,
                shape.height,
                shape.width,
                top,
                left,
                (region.bottom() - top) / factor + 1,
                (region.right() - left) / factor + 1,
                factor};

    Device& device = tensor.device();
    const Tensor cells({problem_.outputs(), 3}, tensor.type(), device);
    Operands operands{{tensor.slice(firstMap * shape.area(), {maps, shape.area()}).data()}, cells.data()};
    const Launch launch = &device == &hostDevice() ? cpu::summary(problem_, tensor.type())
                                                   : gpuSummary(problem_, {tensor.type(), device, operands});
    const Memory workspace = launch.workspaceBytes > 0 ? device.allocate(launch.workspaceBytes) : nullptr;
    operands.workspace = workspace.get();
    Progress progress;
    launch.run(operands, progress);
    cells_ = cells.onHost();
}

double Summary::meanAt(int64_t map, int y, int x) const {
    const int64_t row = (map - firstMap_) * rows() + (y - problem_.top) / factor();
    return cells_.at((row * columns() + (x - problem_.left) / factor()) * 3 + 2);
}

} // namespace convscope
