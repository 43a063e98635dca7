// The script is written from the plan, in which every default is resolved. Nothing that a user typed becomes
// code: variables are numbered, and names appear only as escaped literals.

#include "engine/experiment/torch_script.h"

#include <QDir>
#include <QRegularExpression>
#include <cmath>

#include "engine/core/error.h"
#include "engine/io/archive.h"
#include "engine/io/files.h"
#include "engine/io/write.h"
#include "engine/ops/plan.h"

namespace convscope {
namespace {

constexpr const char* scriptHead =
    R"("""A ConvScope experiment in PyTorch. Its inputs and weights are in the .data.npz beside it.

Run it with a file name to save the result as .npy. The weights are already in PyTorch's layout, and flipped
if the step asked for that.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

data = np.load(Path(__file__).with_suffix(".data.npz"))


def extend(x, rows, columns, mode):
    """Pads the last two axes by (before, after), with any of NumPy's modes and by any amount."""
    for axis, amounts in ((-2, rows), (-1, columns)):
        x = x.index_select(axis, torch.from_numpy(np.pad(np.arange(x.shape[axis]), amounts, mode)))
    return x


def windows(x, size, stride, dilation):
    """Adds two axes, which hold the pooling window of each output."""
    for axis in (0, 1):
        x = x.unfold(-2, (size[axis] - 1) * dilation[axis] + 1, stride[axis])[..., :: dilation[axis]]
    return x


def walk(x, sizes, strides, first):
    """As torch.as_strided, but a stride may be negative."""
    backwards = [axis for axis, stride in enumerate(strides) if stride < 0]
    first += sum((sizes[axis] - 1) * strides[axis] for axis in backwards)
    return x.flatten().clone().as_strided(sizes, [abs(stride) for stride in strides], first).flip(backwards)


def resample(x, table, outside):
    """Blends along the middle axis by a table of positions and weights. Position -1 reads `outside`."""
    x = F.pad(x, (0, 0, 0, 1), value=outside)
    return (x[:, table[..., 0].long()] * table[..., 1, None]).sum(2)

)";

QString pythonText(const QString& text) {
    QString literal;
    for (const char32_t character : text.toUcs4()) {
        const bool plain = character >= ' ' && character <= '~' && character != '"' && character != '\\';
        literal += plain ? QString(QChar(static_cast<char>(character)))
                         : QString("\\U%1").arg(static_cast<uint>(character), 8, 16, QChar(u'0'));
    }
    return u'"' + literal + u'"';
}

QString pythonNumber(double number) {
    return std::isfinite(number) ? exactText(number) : fill("float(\"%1\")", number);
}

QString pythonTuple(const Shape& sizes) {
    QStringList parts;
    for (const int64_t size : sizes) parts << toText(size);
    return u'(' + parts.join(", ") + (sizes.size() == 1 ? ",)" : ")");
}

QString functionOf(const Activation& activation, const QString& x) {
    static const std::map<Function, const char*> forms{
        {Function::Identity, "@"},
        {Function::Relu, "F.relu(@)"},
        {Function::LeakyRelu, "F.leaky_relu(@, $1)"},
        {Function::Sigmoid, "torch.sigmoid(@)"},
        {Function::Tanh, "torch.tanh(@)"},
        {Function::Gelu, "F.gelu(@)"},
        {Function::GeluTanh, "F.gelu(@, approximate=\"tanh\")"},
        {Function::Silu, "F.silu(@)"},
        {Function::HardSigmoid, "($1 * @ + $2).clamp(0, 1)"},
        {Function::HardSwish, "F.hardswish(@)"},
        {Function::Abs, "@.abs()"},
        {Function::Neg, "-@"},
        {Function::Clamp, "@.clamp($1, $2)"},
        {Function::Sin, "@.sin()"},
        {Function::Cos, "@.cos()"},
        {Function::Tan, "@.tan()"},
        {Function::Floor, "@.floor()"},
        {Function::Ceil, "@.ceil()"},
        {Function::Round, "@.round()"},
        {Function::Exp, "@.exp()"},
        {Function::Log, "@.log()"},
        {Function::Sqrt, "@.sqrt()"},
        {Function::Pow, "@.pow($1)"},
        {Function::Erf, "@.erf()"},
        {Function::Threshold, "torch.where(@.isnan(), @, (@ > $1).to(@.dtype))"}};
    return QString(forms.at(activation.function))
        .replace("$1", pythonNumber(activation.first))
        .replace("$2", pythonNumber(activation.second))
        .replace(u'@', x);
}

/// The Python expression for a node.
struct Expression {
    const Plan& plan;
    const Node& node;

    /// Input number `which`, reshaped if it does not have `shape` already.
    QString input(size_t which, const std::optional<Shape>& shape = std::nullopt) const {
        const QString name = fill("t%1", node.inputs[which]);
        return !shape || *shape == plan.nodes[node.inputs[which]].shape
                   ? name
                   : name + ".reshape(" + pythonTuple(*shape) + u')';
    }
    QString shaped(const QString& expression, const Shape& has) const {
        return has == node.shape ? expression : fill("(%1).reshape(%2)", expression, pythonTuple(node.shape));
    }
    static int padAfter(const Axis& axis) { return std::max(axis.span() - axis.input - axis.padBefore, 0); }
    static QString padded(const QString& x, const Axis& down, const Axis& across, const QString& value) {
        const Shape amounts{across.padBefore, padAfter(across), down.padBefore, padAfter(down)};
        return amounts == Shape(4, 0) ? x : fill("F.pad(%1, %2, value=%3)", x, pythonTuple(amounts), value);
    }

    QString operator()(const ConvProblem& conv) const {
        static const QStringList modes{"constant", "edge", "reflect", "symmetric", "wrap"};
        QString x = input(0, Shape{conv.batch, conv.channels, conv.y.input, conv.x.input});
        if (conv.border == Border::Zero) {
            x = padded(x, conv.y, conv.x, "0");
        } else {
            x = fill("extend(%1, %2, %3, \"%4\")", x, pythonTuple({conv.y.padBefore, padAfter(conv.y)}),
                     pythonTuple({conv.x.padBefore, padAfter(conv.x)}), modes[static_cast<int>(conv.border)]);
        }
        QString sum = fill("F.conv2d(%1, %2, stride=%3, dilation=%4, groups=%5)", x, input(1),
                           pythonTuple({conv.y.stride, conv.x.stride}),
                           pythonTuple({conv.y.dilation, conv.x.dilation}), conv.groups);
        // A transposed convolution's padding can leave whole windows unused.
        const auto hasSpare = [](const Axis& axis) {
            return axis.input + axis.padBefore - axis.span() >= axis.stride;
        };
        if (hasSpare(conv.y) || hasSpare(conv.x))
            sum += fill("[..., :%1, :%2]", conv.y.output, conv.x.output);
        if (node.inputs.size() > 2) {
            const bool varies = conv.epilogue.biasColumnStride != 0;
            sum += " + " + input(2, Shape{conv.epilogue.biasRowStride == 0 ? 1 : conv.filters,
                                          varies ? conv.y.output : 1, varies ? conv.x.output : 1});
        }
        if (conv.epilogue.scale != 1) sum = fill("(%1) * %2", sum, pythonNumber(conv.epilogue.scale));
        return shaped(sum, {conv.batch, conv.filters, conv.y.output, conv.x.output});
    }

    QString operator()(const MatmulProblem& /*matmul*/) const {
        QString product = input(0) + " @ " + input(1);
        if (node.inputs.size() < 3) return product;
        const bool addsAxes = plan.nodes[node.inputs[2]].shape.size() > node.shape.size();
        return addsAxes ? fill("(%1 + %2).reshape(%3)", product, input(2), pythonTuple(node.shape))
                        : product + " + " + input(2);
    }

    QString operator()(const UnaryProblem& unary) const {
        return functionOf(unary.activation, input(0, node.shape));
    }

    QString operator()(const CopyProblem& copy) const {
        const Broadcast& axes = copy.shape;
        return fill("walk(%1, %2, %3, %4).reshape(%5)", input(0),
                    pythonTuple({axes.sizes, axes.sizes + axes.rank}),
                    pythonTuple({axes.rightStrides, axes.rightStrides + axes.rank}), copy.first,
                    pythonTuple(node.shape));
    }

    QString operator()(const JoinProblem& join) const {
        return fill("torch.cat((%1, %2), 1).reshape(%3)", input(0, Shape{join.rows, join.leftLength}),
                    input(1, Shape{join.rows, join.rightLength}), pythonTuple(node.shape));
    }

    QString operator()(const ResampleProblem& resample) const {
        return fill("resample(%1, %2, %3).reshape(%4)",
                    input(0, Shape{resample.outer, resample.length, resample.inner}), input(1),
                    pythonNumber(resample.outside), pythonTuple(node.shape));
    }

    QString operator()(const BinaryProblem& binary) const {
        static const QStringList forms{"%1 + %2",
                                       "%1 - %2",
                                       "%1 * %2",
                                       "%1 / %2",
                                       "torch.fmod(%1, %2)",
                                       "torch.hypot(%1, %2)",
                                       "torch.where(%1 < 0, %1 * %2, %1)",
                                       "%1 ** %2",
                                       "torch.maximum(%1, %2)",
                                       "torch.minimum(%1, %2)"};
        const size_t rank =
            std::max(plan.nodes[node.inputs[0]].shape.size(), plan.nodes[node.inputs[1]].shape.size());
        return shaped(fill(forms[static_cast<int>(binary.op)], input(0), input(1)),
                      withRank(node.shape, rank));
    }

    QString operator()(const PoolProblem& pool) const {
        const Shape full = withRank(node.shape, 4);
        const QString x = input(0, Shape{full[0], full[1], pool.y.input, pool.x.input});
        const auto windows = [&](const QString& values) {
            return fill("windows(%1, %2, %3, %4)", values, pythonTuple({pool.y.taps, pool.x.taps}),
                        pythonTuple({pool.y.stride, pool.x.stride}),
                        pythonTuple({pool.y.dilation, pool.x.dilation}));
        };
        if (pool.reduction == Reduction::Max)
            return shaped(windows(padded(x, pool.y, pool.x, pythonNumber(-INFINITY))) + ".amax((-2, -1))",
                          full);
        // The divisor is the sum of ones, which reach as far into the padding as it counts.
        const auto counted = [](Axis axis, PoolProblem::Margins margins) {
            axis.input += margins.before + margins.after;
            axis.padBefore -= margins.before;
            return axis;
        };
        const Axis down = counted(pool.y, pool.countedY);
        const Axis across = counted(pool.x, pool.countedX);
        const QString ones = fill("%1.new_ones(%2)", input(0), pythonTuple({down.input, across.input}));
        return shaped(fill("%1.sum((-2, -1)) / %2.sum((-2, -1))", windows(padded(x, pool.y, pool.x, "0")),
                           windows(padded(ones, down, across, "0"))),
                      full);
    }

    QString operator()(const ReduceProblem& reduce) const {
        static const QStringList methods{"sum", "mean", "amax"};
        const QString x = input(0, Shape{reduce.outer, reduce.length, reduce.inner});
        return fill("%1.%2(1).reshape(%3)", x, methods[static_cast<int>(reduce.reduction)],
                    pythonTuple(node.shape));
    }
};

bool holdsScriptData(const QString& path) {
    static const QRegularExpression variable(R"(^t\d+$)");
    return isArchive(path) && std::ranges::all_of(listArchive(path), [](const ArchiveMember& member) {
               return member.name.contains(variable);
           });
}

} // namespace

QString exportTorchScript(const QString& path, const Experiment& experiment, int lastStep) {
    const Plan plan = makePlan(experiment);
    QString script = scriptHead;
    std::vector<NamedTensor> constants;
    for (int index = 0, step = -1; index <= plan.results[lastStep]; ++index) {
        const Node& node = plan.nodes[index];
        if (std::exchange(step, node.step) != node.step) {
            const QString name = experiment.steps[step].name();
            script += fill("\n# Step %1: %2%3\n", step + 1, plan.operations[step],
                           name.isEmpty() ? QString() : " as " + pythonText(name));
        }
        const QString variable = fill("t%1", index);
        if (node.isConstant()) constants.push_back({variable, node.make()});
        script += fill("%1 = %2\n", variable,
                       node.isConstant() ? fill("torch.from_numpy(data[\"%1\"])", variable)
                                         : std::visit(Expression{plan, node}, node.problem));
    }
    script += fill(
        "\nresult = t%1\nprint(result)\nif len(sys.argv) > 1:\n    np.save(sys.argv[1], result.numpy())\n",
        plan.results[lastStep]);

    QString dataPath = QFileInfo(path).dir().filePath(QFileInfo(path).completeBaseName() + ".data.npz");
    if (QFileInfo::exists(dataPath) && !holdsScriptData(dataPath))
        fail(QObject::tr("The script's data would replace %1. Give the script another name."), dataPath);
    writeTensors(dataPath, constants);
    writeAtomically(path, [&](QIODevice& file) { writeAll(file, script.toUtf8()); });
    return dataPath;
}

} // namespace convscope
