#include "engine/core/error.h"
#include "engine/ops/operation.h"
#include "engine/ops/shapes.h"

namespace convscope {
namespace {

int buildMatmul(StepContext& context) {
    const int left = context.input();
    const Shape leftShape = context.shapeOf(left);
    const int64_t inner = withRank(leftShape, 1).back();
    const int right = context.operand("with", {inner, inner});
    const Shape rightShape = context.shapeOf(right);
    if (leftShape.empty() || rightShape.empty()) {
        fail(QObject::tr("Cannot multiply %1 by %2 as matrices. To scale by a number, use mul."), leftShape,
             rightShape);
    }

    // As in NumPy, a vector is a row on the left and a column on the right, and that axis is dropped again.
    const Shape a = withRank(leftShape, 2);
    const Shape b = rightShape.size() == 1 ? Shape{rightShape[0], 1} : rightShape;
    if (inner != b.end()[-2]) {
        fail(QObject::tr(
                 "Cannot multiply %1 by %2: the first has %3 column(s), but the second has %4 row(s)."),
             leftShape, rightShape, inner, b.end()[-2]);
    }
    const std::optional<BroadcastResult> batch =
        broadcast({a.begin(), a.end() - 2}, {b.begin(), b.end() - 2});
    if (!batch)
        fail(QObject::tr("Cannot multiply %1 by %2: their batch axes do not broadcast."), leftShape,
             rightShape);
    MatmulProblem matmul{batch->plan, checkedSize(a.end()[-2]), checkedSize(b.back()), checkedSize(inner)};
    matmul.products = context.products();
    Shape shape = batch->shape;
    if (leftShape.size() > 1) shape.push_back(matmul.rows);
    if (rightShape.size() > 1) shape.push_back(matmul.columns);
    if (!context.settings.has("bias")) return context.add(matmul, shape, {left, right});

    const int bias = context.operand("bias", {withRank(shape, 1).back()});
    const Shape biasShape = context.shapeOf(bias);
    const std::optional<BroadcastResult> sum = broadcast(shape, biasShape);
    if (!sum || elementCount(sum->shape) != elementCount(shape)) {
        fail(QObject::tr("The bias is %1, which does not broadcast to the product's %2."), biasShape, shape);
    }
    const Shape tail = withRank(biasShape, 2);
    if (rightShape.size() == 1 || leftShape.size() == 1 ||
        elementCount(tail) != tail.end()[-2] * tail.back()) {
        const int product =
            context.add(matmul, shape, {left, right}); // the epilogue knows only rows and columns
        return context.add(BinaryProblem{Operator::Add, sum->plan}, shape, {product, bias});
    }
    matmul.epilogue.biasRowStride = tail.end()[-2] == 1 ? 0 : tail.back();
    matmul.epilogue.biasColumnStride = tail.back() == 1 ? 0 : 1;
    return context.add(matmul, shape, {left, right, bias});
}

} // namespace

Operation matmulOperation() {
    return {"matmul",
            QObject::tr("Products"),
            QObject::tr("Multiply matrices, with NumPy's rules for batches"),
            {{"with", Setting::Kind::Operand, "", QObject::tr("With"),
              QObject::tr("The right-hand matrix: a file, a generator or a step's name.")},
             {"bias", Setting::Kind::Tensor, "", QObject::tr("Bias"),
              QObject::tr("Added to the product, broadcast as NumPy does.")}},
            buildMatmul};
}

} // namespace convscope
