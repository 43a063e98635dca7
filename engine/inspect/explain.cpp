#include "engine/inspect/explain.h"

#include <numeric>

#include "engine/core/error.h"
#include "engine/run/verify.h"
#include "kernels/reference/reference.h"

namespace convscope {
namespace {

using IndexAt = std::function<int64_t(int64_t)>;

std::vector<double> gathered(const Tensor& tensor, int64_t count, const IndexAt& indexAt) {
    std::vector<int64_t> indices(count);
    for (int64_t at = 0; at < count; ++at) indices[at] = indexAt(at);
    return gather(tensor, indices);
}

/// A convolution or matmul, seen as matrices, about one output.
struct MatrixView {
    int64_t rows, depth, columns, row, column;
    const Tensor *left, *right;
    int64_t leftStart;
    std::function<int64_t(int64_t term, int64_t column)> rightIndex;
    Epilogue epilogue;
    int64_t biasRow;

    static std::optional<MatrixView> of(const Derivation& derivation, int64_t index) {
        const Tensor* operands = derivation.operands.data();
        if (const auto* conv = derivation.as<ConvProblem>()) {
            const int64_t filter = index / conv->outputArea() % conv->filters;
            const int64_t row = filter % conv->groupFilters();
            const int64_t column = index % conv->outputArea();
            return MatrixView{conv->groupFilters(),
                              conv->filterSize(),
                              conv->outputArea(),
                              row,
                              column,
                              &operands[1],
                              &operands[0],
                              (filter - row) * conv->filterSize(),
                              [conv, mapStart = index - column](int64_t term, int64_t at) {
                                  return convInputIndex(*conv, mapStart + at, term);
                              },
                              conv->epilogue,
                              filter};
        }
        if (const auto* matmul = derivation.as<MatmulProblem>()) {
            const int64_t columns = matmul->columns;
            const int64_t row = index / columns % matmul->rows;
            const Broadcast::Offsets at = matmul->batch.offsets(index / columns / matmul->rows);
            return MatrixView{matmul->rows,
                              matmul->depth,
                              columns,
                              row,
                              index % columns,
                              &operands[0],
                              &operands[1],
                              at.left * matmul->rows * matmul->depth,
                              [columns, start = at.right * matmul->depth](int64_t term, int64_t column) {
                                  return (start + term) * columns + column;
                              },
                              matmul->epilogue,
                              row};
        }
        return std::nullopt;
    }

    std::vector<double> leftRows(int64_t first, int64_t count) const {
        return gathered(*left, count * depth, [&](int64_t at) { return leftStart + first * depth + at; });
    }
    std::vector<double> rightColumn(int64_t which) const {
        return gathered(*right, depth, [&](int64_t term) { return rightIndex(term, which); });
    }
};

/// Cuts two lists of factors into parts of rows×columns, the last of which may be one shorter row.
std::vector<Explanation::Part> productParts(const std::vector<double>& inputs,
                                            const std::vector<double>& weights, int rows, int columns) {
    std::vector<Explanation::Part> parts;
    for (int64_t first = 0; first < std::ssize(inputs);) {
        const auto left =
            static_cast<int>(std::min<int64_t>(std::ssize(inputs) - first, int64_t{rows} * columns));
        const Grid empty{std::max(left / columns, 1), std::min(left, columns)};
        Explanation::Part part{{}, empty, empty, empty};
        for (const int64_t end = first + int64_t{empty.rows} * empty.columns; first < end; ++first) {
            part.inputs.values.push_back(inputs[first]);
            part.weights.values.push_back(weights[first]);
            part.sum += part.products.values.emplace_back(inputs[first] * weights[first]);
        }
        parts.push_back(std::move(part));
    }
    return parts;
}

std::vector<bool> paddingOf(const Axis& y, const Axis& x, int64_t position) {
    const auto outside = [](const Axis& axis, int64_t output, int tap) {
        const int at = axis.position(static_cast<int>(output), tap);
        return at < 0 || at >= axis.input;
    };
    std::vector<bool> padded;
    for (int down = 0; down < y.taps; ++down) {
        for (int across = 0; across < x.taps; ++across) {
            padded.push_back(outside(y, position / x.output, down) ||
                             outside(x, position % x.output, across));
        }
    }
    return padded;
}

Explanation explainProduct(const Derivation& derivation, const MatrixView& view) {
    Explanation result;
    const std::vector<double> row = view.leftRows(view.row, 1);
    const std::vector<double> column = view.rightColumn(view.column);
    if (const auto* conv = derivation.as<ConvProblem>()) {
        result.parts = productParts(column, row, conv->y.taps, conv->x.taps);
        int64_t channel = view.biasRow / conv->groupFilters() * conv->groupChannels();
        for (Explanation::Part& part : result.parts) {
            part.title = fill(QObject::tr("Channel %1"), channel++);
            part.padded = paddingOf(conv->y, conv->x, view.column);
        }
    } else {
        result.parts = productParts(row, column, 4, 4);
        size_t term = 0;
        for (Explanation::Part& part : result.parts) {
            part.title = fill(QObject::tr("Terms %1 to %2"), term, term + part.inputs.values.size() - 1);
            term += part.inputs.values.size();
        }
    }

    double value = 0;
    for (const Explanation::Part& part : result.parts) value += part.sum;
    result.lines.push_back({fill(QObject::tr("sum of %1 products"), view.depth), value});
    if (derivation.operands.size() > 2) {
        const double bias = gather(derivation.operands[2], {view.biasRow * view.epilogue.biasRowStride +
                                                            view.column * view.epilogue.biasColumnStride})[0];
        result.lines.push_back({fill(QObject::tr("+ bias %1"), toText(bias, 4)), value += bias});
    }
    if (view.epilogue.scale != 1) {
        result.lines.push_back(
            {fill(QObject::tr("× scale %1"), toText(view.epilogue.scale, 4)), value * view.epilogue.scale});
    }
    return result;
}

Explanation explainFold(Reduction reduction, Explanation::Part part, int64_t count) {
    reference::Reducer<double> reducer{reduction};
    for (size_t at = 0; at < part.inputs.values.size(); ++at) {
        if (part.padded.empty() || !part.padded[at]) reducer.add(part.inputs.values[at]);
    }
    const QString label = reduction == Reduction::Max    ? QObject::tr("largest of %1")
                          : reduction == Reduction::Mean ? QObject::tr("mean of %1")
                                                         : QObject::tr("sum of %1");
    return {{std::move(part)}, {{fill(label, count), reducer.result(count).value}}};
}

Explanation explainPool(const PoolProblem& pool, const Tensor& input, int64_t index) {
    const ConvProblem window{static_cast<int>(pool.maps), 1, 1, 1, pool.y, pool.x};
    const Grid values{pool.y.taps, pool.x.taps, gathered(input, pool.terms(), [&](int64_t term) {
                          return convInputIndex(window, index, term);
                      })};
    const int64_t count =
        int64_t{
            reference::Extent(pool.y, static_cast<int>(index / pool.x.output % pool.y.output), pool.countedY)
                .count()} *
        reference::Extent(pool.x, static_cast<int>(index % pool.x.output), pool.countedX).count();
    return explainFold(pool.reduction,
                       {.title = QObject::tr("Window"),
                        .inputs = values,
                        .padded = paddingOf(pool.y, pool.x, index % window.outputArea())},
                       count);
}

Explanation explainReduce(const ReduceProblem& reduce, const Tensor& input, int64_t index) {
    const int64_t first = index / reduce.inner * reduce.length * reduce.inner + index % reduce.inner;
    const Grid values{1, static_cast<int>(reduce.length), gathered(input, reduce.length, [&](int64_t along) {
                          return first + along * reduce.inner;
                      })};
    return explainFold(reduce.reduction, {QObject::tr("Along the axis"), values}, reduce.length);
}

Explanation explainPair(const BinaryProblem& binary, const std::vector<Tensor>& operands, int64_t index) {
    static const QStringList formulas{
        "a + b", "a − b",     "a × b",    "a / b", "fmod(a, b)", "√(a² + b²)", "a < 0 ? a × b : a",
        "aᵇ",    "max(a, b)", "min(a, b)"};
    const Broadcast::Offsets at = binary.shape.offsets(index);
    const double a = gather(operands[0], {at.left})[0];
    const double b = gather(operands[1], {at.right})[0];
    return {
        {{"a", {1, 1, {a}}}, {"b", {1, 1, {b}}}},
        {{formulas[static_cast<int>(binary.op)], scalar::combine<scalar::Math<double>>(binary.op, a, b)}}};
}

Explanation explainMove(const QString& title, const Tensor& input, int64_t index) {
    const std::vector<double> value = gather(input, {index});
    return {{{title, {1, 1, value}}},
            {{fill(QObject::tr("copied from %1"), indexText(input.shape(), index)), value[0]}}};
}

Explanation explainResample(const ResampleProblem& resample, const std::vector<Tensor>& operands,
                            int64_t index) {
    const int64_t row = index / resample.inner;
    const std::vector<double> taps = gathered(operands[1], 2 * resample.terms(), [&](int64_t at) {
        return row % resample.places * resample.taps * 2 + at;
    });
    const auto sourceOf = [&](int64_t tap) {
        const auto position = static_cast<int64_t>(taps[2 * tap]);
        return position < 0 ? -1
                            : (row / resample.places * resample.length + position) * resample.inner +
                                  index % resample.inner;
    };
    if (resample.taps == 1 && sourceOf(0) >= 0)
        return explainMove(QObject::tr("Input"), operands[0], sourceOf(0));
    if (resample.taps == 1)
        return {{{QObject::tr("Padding"), {1, 1, {resample.outside}}}},
                {{QObject::tr("padding"), resample.outside}}};
    std::vector<double> weights(resample.taps);
    for (size_t tap = 0; tap < weights.size(); ++tap) weights[tap] = taps[2 * tap + 1];
    const bool across = resample.inner == 1;
    Explanation::Part part = productParts(gathered(operands[0], resample.taps, sourceOf), weights,
                                          across ? 1 : resample.taps, across ? resample.taps : 1)[0];
    part.title = QObject::tr("Neighbours");
    return {{part}, {{fill(QObject::tr("blend of %1"), resample.taps), part.sum}}};
}

Explanation explainCore(const Derivation& derivation, int64_t index) {
    const std::vector<Tensor>& operands = derivation.operands;
    if (const std::optional<MatrixView> view = MatrixView::of(derivation, index))
        return explainProduct(derivation, *view);
    if (const auto* pool = derivation.as<PoolProblem>()) return explainPool(*pool, operands[0], index);
    if (const auto* reduce = derivation.as<ReduceProblem>())
        return explainReduce(*reduce, operands[0], index);
    if (const auto* binary = derivation.as<BinaryProblem>()) return explainPair(*binary, operands, index);
    if (const auto* resample = derivation.as<ResampleProblem>())
        return explainResample(*resample, operands, index);
    if (const auto* copy = derivation.as<CopyProblem>())
        return explainMove(QObject::tr("Input"), operands[0], copy->sourceOf(index));
    if (const auto* join = derivation.as<JoinProblem>()) {
        const JoinProblem::Origin origin = join->sourceOf(index);
        return explainMove(origin.input == 0 ? QObject::tr("First part") : QObject::tr("Second part"),
                           operands[origin.input], origin.index);
    }
    if (derivation.as<UnaryProblem>() != nullptr)
        return explainMove(QObject::tr("Input"), operands[0], index);
    const std::vector<double> value = gather(operands[0], {index});
    return {{{QObject::tr("Input"), {1, 1, value}}}, {{QObject::tr("input"), value[0]}}};
}

} // namespace

Explanation explain(const Derivation& derivation, int64_t index) {
    Explanation result = explainCore(derivation, derivation.coreIndex(index));
    const Plan& plan = *derivation.plan;
    for (const int node : derivation.functions) {
        const Activation& activation = std::get<UnaryProblem>(plan.nodes[node].problem).activation;
        result.lines.push_back({plan.operations[plan.nodes[node].step],
                                scalar::activate(activation, result.lines.back().result), activation});
    }
    return result;
}

std::optional<ProductWindow> productWindow(const Derivation& derivation, int64_t index, int mostRows,
                                           int mostDepth, int mostColumns) {
    if (!derivation.copies.empty()) return std::nullopt;
    const std::optional<MatrixView> view = MatrixView::of(derivation, index);
    if (!view) return std::nullopt;
    // Each cell of the result needs a whole row and column, so long sums get fewer cells.
    constexpr int64_t mostGathered = 1 << 20;
    for (int* most : {&mostRows, &mostColumns})
        *most = static_cast<int>(std::clamp<int64_t>(mostGathered / view->depth, 1, *most));
    // Windows are whole pages, so the picture holds still while the selection moves within one.
    const auto page = [](int64_t at, int64_t total, int size) {
        return std::max<int64_t>(std::min(at / size * size, total - size), 0);
    };
    const int64_t firstRow = page(view->row, view->rows, mostRows);
    const int64_t firstColumn = page(view->column, view->columns, mostColumns);
    const auto rows = static_cast<int>(std::min<int64_t>(view->rows, mostRows));
    const auto depth = static_cast<int>(std::min<int64_t>(view->depth, mostDepth));
    const auto columns = static_cast<int>(std::min<int64_t>(view->columns, mostColumns));
    const auto row = static_cast<int>(view->row - firstRow);
    const auto column = static_cast<int>(view->column - firstColumn);
    ProductWindow window{view->rows,     view->depth,
                         view->columns,  firstRow,
                         firstColumn,    row,
                         column,         index - row * view->columns - column,
                         {rows, depth},  {depth, columns},
                         {rows, columns}};

    const std::vector<double> left = view->leftRows(firstRow, rows);
    const std::vector<double> right = gathered(*view->right, view->depth * columns, [&](int64_t at) {
        return view->rightIndex(at / columns, firstColumn + at % columns);
    });
    window.right.values.assign(right.begin(), right.begin() + int64_t{depth} * columns);
    for (int y = 0; y < rows; ++y) {
        const double* leftRow = &left[y * view->depth];
        window.left.values.insert(window.left.values.end(), leftRow, leftRow + depth);
        for (int x = 0; x < columns; ++x) {
            double& sum = window.result.values.emplace_back();
            for (int64_t term = 0; term < view->depth; ++term)
                sum += leftRow[term] * right[term * columns + x];
        }
    }
    window.sum = window.result.at(row, column);
    return window;
}

} // namespace convscope
