#include "engine/lab/workload.h"

#include "engine/core/error.h"
#include "engine/ops/presets.h"
#include "engine/ops/shapes.h"
#include "engine/ops/step_words.h"
#include "kernels/cuda/tiled.h"

namespace convscope::lab {
namespace {

bool isProduct(const Node& node) {
    return !node.isConstant() && (std::holds_alternative<ConvProblem>(node.problem) ||
                                  std::holds_alternative<MatmulProblem>(node.problem));
}

/// A step can be several nodes, such as a product and the addition of its bias.
std::optional<int> nodeToTime(const Plan& plan, int step) {
    const int result = plan.results[step];
    for (int node = result; node >= 0 && plan.nodes[node].step == step; --node) {
        if (isProduct(plan.nodes[node])) return node;
    }
    const Node& node = plan.nodes[result];
    if (!node.isConstant() && node.step == step && std::holds_alternative<UnaryProblem>(node.problem) &&
        !onlyMoves(node.problem))
        return result;
    return std::nullopt;
}

std::vector<int> doubling(int first, int last) {
    std::vector<int> values;
    for (int value = first; value <= last; value *= 2) values.push_back(value);
    return values;
}

/// Keeps an axis that pads padded, and one that does not unpadded.
Axis resized(Axis axis, int input, int taps) {
    const bool pads = axis.padBefore > 0 || axis.span() > axis.input || axis.taps == 1;
    const int reach = checkedSize(int64_t{taps - 1} * axis.dilation);
    if (!pads && input <= reach) fail(QObject::tr("The filter is larger than the image."));
    axis.input = input;
    axis.taps = taps;
    axis.padBefore = pads ? reach / 2 : 0;
    axis.output = (input - 1 - (pads ? 0 : reach)) / axis.stride + 1;
    return axis;
}

void resize(Workload& work, ConvProblem& conv, SweepAxis axis, int value) {
    if (axis == SweepAxis::Batch) conv.batch = value;
    for (Axis* each : {&conv.y, &conv.x}) {
        if (axis == SweepAxis::ImageSize) *each = resized(*each, value, each->taps);
        if (axis == SweepAxis::FilterSize) *each = resized(*each, each->input, value);
    }
    if (axis == SweepAxis::Channels) {
        // Filters that each read one channel go on doing so.
        const bool perChannel = conv.groups > 1 && conv.groups == conv.channels;
        if (perChannel) conv.filters = checkedSize(int64_t{conv.groupFilters()} * value);
        conv.groups = perChannel ? value : 1;
        conv.channels = value;
    }
    conv.separable = false;
    conv.epilogue.biasRowStride = 1;
    conv.epilogue.biasColumnStride = 0;
    checkedSize(elementCount({conv.groupChannels(), conv.y.taps, conv.x.taps}));
    work.inputShapes = {{conv.batch, conv.channels, conv.y.input, conv.x.input},
                        {conv.filters, conv.groupChannels(), conv.y.taps, conv.x.taps},
                        {conv.filters}};
    work.shape = {conv.batch, conv.filters, conv.y.output, conv.x.output};
}

void resize(Workload& work, MatmulProblem& matmul, SweepAxis axis, int value) {
    const int64_t count = axis == SweepAxis::Batch ? value : matmul.batch.count();
    if (axis == SweepAxis::MatrixSize) matmul.rows = matmul.columns = matmul.depth = value;
    matmul.batch = broadcast({count}, {count})->plan;
    matmul.epilogue.biasRowStride = 0;
    matmul.epilogue.biasColumnStride = 1;
    work.inputShapes = {
        {count, matmul.rows, matmul.depth}, {count, matmul.depth, matmul.columns}, {matmul.columns}};
    work.shape = {count, matmul.rows, matmul.columns};
}

} // namespace

QString nameOf(Kind kind) {
    return kind == Kind::Conv ? "conv" : kind == Kind::Matmul ? "matmul" : "activation";
}

const std::vector<AxisInfo>& axisInfos() {
    static const std::vector<AxisInfo> all{
        {SweepAxis::ImageSize,
         "size",
         QObject::tr("Image size"),
         doubling(8, 4096),
         {Kind::Conv, Kind::Activation}},
        {SweepAxis::FilterSize,
         "filter",
         QObject::tr("Filter size"),
         {1, 3, 5, 7, 11, 15, 21, 31},
         {Kind::Conv}},
        {SweepAxis::Channels, "channels", QObject::tr("Channels"), doubling(1, 128), {Kind::Conv}},
        {SweepAxis::Batch, "batch", QObject::tr("Batch"), doubling(1, 32), {Kind::Conv, Kind::Matmul}},
        {SweepAxis::MatrixSize, "matrix", QObject::tr("Matrix size"), doubling(8, 4096), {Kind::Matmul}},
        {SweepAxis::TileSize,
         "tile",
         QObject::tr("Tile size"),
         {std::begin(cuda::tileSizes), std::end(cuda::tileSizes)},
         {Kind::Matmul, Kind::Conv}}};
    return all;
}

const AxisInfo& axisInfo(SweepAxis axis) {
    return axisInfos()[static_cast<size_t>(axis)];
}

SweepAxis axisNamed(const QString& name) {
    QStringList names;
    for (const AxisInfo& info : axisInfos()) {
        if (info.name == name) return info.axis;
        names << info.name;
    }
    fail(QObject::tr("A sweep is over one of %1, not “%2”."), names.join(", "), name);
}

std::optional<Workload> Workload::of(const std::shared_ptr<const Plan>& plan, int step,
                                     const std::shared_ptr<Cache>& cache) {
    const std::optional<int> index = nodeToTime(*plan, step);
    if (!index) return std::nullopt;
    const Node& node = plan->nodes[*index];
    Workload work{node.problem, plan->type, {}, node.shape, plan->operations[step], node.key};
    for (const int input : node.inputs) work.inputShapes.push_back(plan->nodes[input].shape);
    work.makeInputs = [plan, cache, inputs = node.inputs](Progress& progress) {
        std::vector<Tensor> tensors;
        tensors.reserve(inputs.size());
        for (const int input : inputs)
            tensors.push_back(evaluate(*plan, input, openBackend("cpu", 0), *cache, progress).tensor);
        return tensors;
    };
    return work;
}

Workload Workload::with(SweepAxis axis, int value) const {
    Workload work = *this;
    if (axis == SweepAxis::TileSize) return work;
    if (auto* conv = std::get_if<ConvProblem>(&work.problem)) resize(work, *conv, axis, value);
    if (auto* matmul = std::get_if<MatmulProblem>(&work.problem)) resize(work, *matmul, axis, value);
    if (auto* unary = std::get_if<UnaryProblem>(&work.problem)) {
        work.inputShapes = {work.shape = {value, value}};
        unary->count = elementCount(work.shape);
    }
    work.inputShapes.resize(inputShapes.size()); // a bias only if there was one
    work.key.clear();
    work.makeInputs = [shapes = work.inputShapes, type = type](Progress&) {
        std::vector<Tensor> tensors;
        for (const Shape& each : shapes) {
            const auto valueAt = [seed = tensors.size()](int64_t at) { return uniformAt(seed, at) - 0.5; };
            tensors.push_back(generated(each, valueAt).make(type));
        }
        return tensors;
    };
    return work;
}

Kind Workload::kind() const {
    if (std::holds_alternative<ConvProblem>(problem)) return Kind::Conv;
    return std::holds_alternative<MatmulProblem>(problem) ? Kind::Matmul : Kind::Activation;
}

QString Workload::describe(std::optional<SweepAxis> varied) const {
    const auto size = [&](int64_t value, SweepAxis axis) { return varied == axis ? "n" : toText(value); };
    const QString bias = inputShapes.size() > 2 ? QObject::tr(", bias") : QString();
    if (const auto* conv = std::get_if<ConvProblem>(&problem)) {
        const bool perChannel = conv->groups > 1 && conv->groups == conv->channels;
        const QString window =
            size(conv->y.taps, SweepAxis::FilterSize) + u'×' + size(conv->x.taps, SweepAxis::FilterSize);
        QString text =
            fill("conv %1×%2×%3×%4, ", size(conv->batch, SweepAxis::Batch),
                 size(conv->channels, SweepAxis::Channels), size(conv->y.input, SweepAxis::ImageSize),
                 size(conv->x.input, SweepAxis::ImageSize));
        text += perChannel ? fill(QObject::tr("%1 of %2 on each channel"), conv->groupFilters(), window)
                           : fill(conv->filters == 1 ? QObject::tr("%1 filter of %2")
                                                     : QObject::tr("%1 filters of %2"),
                                  conv->filters, window);
        if (conv->groups > 1 && !perChannel && varied != SweepAxis::Channels)
            text += fill(QObject::tr(", %1 groups"), conv->groups);
        if (conv->y.stride * conv->x.stride > 1)
            text += fill(QObject::tr(", stride %1,%2"), conv->y.stride, conv->x.stride);
        if (conv->y.dilation * conv->x.dilation > 1)
            text += fill(QObject::tr(", dilation %1,%2"), conv->y.dilation, conv->x.dilation);
        return text + bias;
    }
    if (const auto* matmul = std::get_if<MatmulProblem>(&problem)) {
        const auto side = [&](int value) { return size(value, SweepAxis::MatrixSize); };
        const QString count = size(matmul->batch.count(), SweepAxis::Batch);
        return fill(QObject::tr("matmul %1×%2 by %2×%3"), side(matmul->rows), side(matmul->depth),
                    side(matmul->columns)) +
               (count == "1" ? QString() : fill(QObject::tr(", batch %1"), count)) + bias;
    }
    return name + u' ' + (varied == SweepAxis::ImageSize ? "n×n" : toText(shape));
}

double Workload::leastBytes() const {
    auto values = static_cast<double>(elementCount(shape));
    for (const Shape& input : inputShapes) values += static_cast<double>(elementCount(input));
    return values * static_cast<double>(sizeOf(type));
}

Plan Workload::planOn(const std::vector<Tensor>& inputs) const {
    Plan plan{type};
    Node result{.key = "result", .shape = shape, .problem = problem};
    for (const Tensor& input : inputs) {
        result.inputs.push_back(static_cast<int>(plan.nodes.size()));
        plan.nodes.push_back({.key = QByteArray::number(result.inputs.back()),
                              .shape = input.shape(),
                              .make = [input] { return input; }});
    }
    plan.nodes.push_back(result);
    plan.results = {static_cast<int>(inputs.size())};
    plan.sources = {-1};
    plan.titles = {describe()};
    plan.operations = {name};
    return plan;
}

std::optional<int> timeableStep(const Plan& plan, int step) {
    if (nodeToTime(plan, step)) return step;
    for (int node = plan.results[step]; node >= 0; --node) {
        if (isProduct(plan.nodes[node])) return plan.nodes[node].step;
    }
    const auto later = std::ranges::find_if(plan.nodes, isProduct);
    return later == plan.nodes.end() ? std::nullopt : std::optional(later->step);
}

Workload StockWorkload::make(const QString& precision) const {
    Experiment experiment{parseSteps(steps.split(u' '))};
    experiment.setPrecision(precision);
    return *Workload::of(std::make_shared<const Plan>(makePlan(experiment)), 1, std::make_shared<Cache>(0));
}

const std::vector<StockWorkload>& stockWorkloads() {
    static const std::vector<StockWorkload> all{
        {QObject::tr("Filters on a photograph"), Kind::Conv,
         "zone-plate:shape=1x3x720x1280 conv weights=random:filters=4,size=5"},
        {QObject::tr("A layer of a network"), Kind::Conv,
         "uniform:shape=8x64x56x56 conv weights=random:filters=64,size=3"},
        {QObject::tr("A matrix product"), Kind::Matmul, "normal:shape=1000x1000 matmul with=normal:seed=2"},
        {QObject::tr("An activation"), Kind::Activation, "normal:shape=4096x4096 tanh"}};
    return all;
}

Workload sweepable(const std::optional<Workload>& work, SweepAxis axis, const QString& precision) {
    const std::vector<Kind>& kinds = axisInfo(axis).kinds;
    if (work && std::ranges::count(kinds, work->kind()) > 0) return *work;
    return std::ranges::find(stockWorkloads(), kinds[0], &StockWorkload::kind)->make(precision);
}

} // namespace convscope::lab
