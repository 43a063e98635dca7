#pragma once

#include "engine/run/evaluate.h"

namespace convscope::lab {

using convscope::nameOf;

enum class Kind { Conv, Matmul, Activation };
/// "conv", "matmul" or "activation", as files and the starter kernels name them.
QString nameOf(Kind kind);

/// What a sweep varies. The order is that of `axisInfos`.
enum class SweepAxis { ImageSize, FilterSize, Channels, Batch, MatrixSize, TileSize };

struct AxisInfo {
    SweepAxis axis;
    /// For the command line and for files.
    QString name;
    QString title;
    std::vector<int> values;
    /// The kinds of work that have it. The first is used in place of any other.
    std::vector<Kind> kinds;
};
const std::vector<AxisInfo>& axisInfos();
const AxisInfo& axisInfo(SweepAxis axis);
/// Throws if there is no such axis.
SweepAxis axisNamed(const QString& name);

/// One convolution, matmul or activation on its own: what the lab times.
struct Workload {
    Problem problem;
    DType type = DType::F32;
    std::vector<Shape> inputShapes;
    Shape shape;
    /// The operation's name.
    QString name;
    /// That of the node it was taken from, or else empty.
    QByteArray key;
    /// On the host.
    std::function<std::vector<Tensor>(Progress&)> makeInputs;

    /// The step's own product or activation, on its real inputs. Nothing if it has neither.
    static std::optional<Workload> of(const std::shared_ptr<const Plan>& plan, int step,
                                      const std::shared_ptr<Cache>& cache);
    /// The same work with one size changed, on seeded random values. Throws if that leaves no output.
    Workload with(SweepAxis axis, int value) const;

    Kind kind() const;
    /// "conv 1×3×400×600, 8 filters of 3×5×5". A size that a sweep varies is written as n.
    QString describe(std::optional<SweepAxis> varied = {}) const;
    /// Each input read once and the output written once: the least that any kernel can move.
    double leastBytes() const;
    /// Its result is the last node.
    Plan planOn(const std::vector<Tensor>& inputs) const;
};

/// The step to time in place of `step`: itself if it can be, or else the last product before it, or the first
/// after it.
std::optional<int> timeableStep(const Plan& plan, int step);

struct StockWorkload {
    QString title;
    Kind kind;
    /// As on the command line.
    QString steps;

    Workload make(const QString& precision) const;
};
/// Work for a course to start from, whatever is open.
const std::vector<StockWorkload>& stockWorkloads();
/// `work` if it has that axis, and otherwise the stock workload that does.
Workload sweepable(const std::optional<Workload>& work, SweepAxis axis, const QString& precision);

} // namespace convscope::lab
