#include "tests/support/pipelines.h"

#include <numeric>

#include "engine/ops/operation.h"
#include "engine/run/choose.h"

namespace convscope::test {

Experiment experimentOf(const QString& steps, const Tensors& tensors, DType type) {
    const auto valueOf = [&](const QString& text) {
        return tensors.contains(text) ? Value(assetFromTensor(tensors.at(text), text)) : Value(text);
    };
    Experiment experiment{{}, type};
    for (const QString& word : steps.split(u' ', Qt::SkipEmptyParts)) {
        if (findOperation(word) != nullptr) {
            experiment.steps.push_back({word});
        } else if (tensors.contains(word) || PresetCall::parse(word)) {
            experiment.steps.push_back({inputOperation, {}, {valueOf(word)}});
        } else {
            experiment.steps.back().settings[word.section(u'=', 0, 0)] = valueOf(word.section(u'=', 1));
        }
    }
    return experiment;
}

Tensor resultOf(const Experiment& experiment, const QString& backend) {
    const Plan plan = makePlan(experiment);
    Cache cache;
    Progress progress;
    return evaluateStep(plan, static_cast<int>(plan.results.size()) - 1, backend, 0, cache, progress)
        .tensor.onHost();
}

Tensor counting(const Shape& shape, double first) {
    std::vector<double> values(elementCount(shape));
    std::iota(values.begin(), values.end(), first);
    return Tensor::of(shape, values);
}

QString RandomSteps::normal(const Shape& shape) {
    return fill("normal:shape=%1,seed=%2", shape, between(0, 9999));
}

QString RandomSteps::activation() {
    return oneOf<QString>({"", "", "", "relu", "relu", "leaky-relu", "sigmoid", "tanh", "gelu", "gelu-tanh",
                           "silu", "hard-sigmoid", "hard-swish", "abs", "neg", "clamp min=-1 max=2"});
}

QString RandomSteps::conv() {
    while (true) {
        // The commonest kind of layer has kernels of its own, so it comes often.
        const bool plain3x3 = between(0, 4) == 0;
        const int groups = plain3x3 ? 1 : oneOf({1, 1, 1, 2, 3});
        const int channels = oneOf({1, 1, 2, 3, 5, 19});
        const int filters = groups * oneOf({1, 1, 2, 3, 4, 7, 8, 13, 33});
        const int longest = oneOf({3, 5, 9, 37});
        const Shape input{oneOf({1, 1, 2}), groups * channels, between(1, oneOf({9, 40, 140})),
                          oneOf({between(1, 20), between(1, 300), 4 * between(1, 70)})};
        const Shape weights{filters, channels, plain3x3 ? 3 : between(1, longest),
                            plain3x3 ? 3 : between(1, longest)};
        const auto pairOf = [&](std::initializer_list<int> choices) {
            return toText(Shape{oneOf(choices), oneOf(choices)});
        };
        QString steps = normal(input) + " conv";
        const bool separable = !plain3x3 && between(0, 5) == 0;
        steps +=
            " weights=" + (separable ? oneOf<QString>({"box:size=" + toText(Shape{weights[2], weights[3]}),
                                                       "gaussian:sigma=1.5,size=" + toText(weights[2])})
                                     : normal(weights));
        if (!plain3x3) steps += " stride=" + pairOf({1, 1, 1, 2, 2, 3, 4});
        if (!plain3x3) steps += " dilation=" + pairOf({1, 1, 1, 1, 1, 2, 3, 40});
        steps += " pad=" + oneOf<QString>({"same", "same", "valid", "full", toText(between(0, 4)),
                                           pairOf({0, 1, 6}) + ",3,0"});
        steps += " border=" +
                 oneOf<QString>({"zero", "zero", "zero", "replicate", "reflect", "symmetric", "wrap"});
        steps += " groups=" + toText(groups) + oneOf<QString>({"", "", " flip=true", " scale=-0.3"});

        Plan plan;
        if (failureOf([&] { plan = makePlan(experimentOf(steps)); }) ||
            flopCount(plan.nodes.back().problem) > 6e6)
            continue;
        const Shape& output = plan.nodes.back().shape;
        const auto bias = oneOf<Shape>(
            {{}, {output[1]}, {output[1]}, {1}, {output[1], output[2], output[3]}, {output[2], output[3]}});
        if (!bias.empty()) steps += " bias=" + normal(bias);
        return steps + u' ' + activation();
    }
}

QString RandomSteps::smallConv() {
    const int groups = oneOf({1, 1, 3});
    const int channels = oneOf({1, 1, 1, 5, 19});
    const int filters = groups * (channels == 1 ? between(1, 2) : oneOf({2, 37}));
    const int size = channels == 1 ? oneOf({3, 5, 7, 9}) : 3;
    const int widest = channels == 1 ? 400 : 72;
    QString steps = normal({between(1, 2), groups * channels, between(size, 30),
                            oneOf({between(size, widest), 4 * between(3, widest / 4)})});
    steps += " conv weights=" + normal({filters, channels, size, size});
    steps += " groups=" + toText(groups) + " pad=" + oneOf<QString>({"same", "same", "valid", "full"});
    steps += " border=" + oneOf<QString>({"zero", "zero", "replicate", "reflect", "symmetric", "wrap"});
    return steps + " bias=" + normal({filters}) + u' ' + activation();
}

QString RandomSteps::matmul() {
    const auto size = [&] { return between(1, oneOf({4, 40, 140})); };
    const int rows = size();
    const int depth = oneOf({size(), size(), between(380, 800) / ceilDiv(rows, 20)});
    const int columns = oneOf({size(), 4 * size()});
    const bool batched = rows * depth * columns < 200'000;
    QString steps = normal({batched ? between(1, 2) : 1, 1, rows, depth});
    steps += " matmul with=" + normal({batched ? between(1, 3) : 1, depth, columns});
    const auto bias = oneOf<Shape>({{}, {columns}, {rows, 1}, {rows, columns}, {1}});
    if (!bias.empty()) steps += " bias=" + normal(bias);
    return steps + u' ' + activation();
}

QString RandomSteps::unary() {
    const QString input = normal({between(1, oneOf({20, 3000}))});
    const std::vector<Operation> all = unaryOperations();
    const QString name =
        between(0, 5) == 0 ? "pow exponent=1.7" : all[between(0, static_cast<int>(all.size()) - 1)].name;
    return input + ",std=" + oneOf<QString>({"1e-3", "1", "4", "60"}) + u' ' + name;
}

QString RandomSteps::binary() {
    Shape left;
    Shape right;
    for (int axis = between(1, 4); axis > 0; --axis) {
        const int size = between(1, axis == 1 ? 70 : 6);
        left.push_back(oneOf({size, size, 1}));
        right.push_back(oneOf({size, size, 1}));
    }
    QString steps = normal(left) + u' ';
    const auto name =
        oneOf<QString>({"add", "sub", "mul", "div", "rem", "hypot", "prelu", "power", "maximum", "minimum"});
    steps += name + " with=" + normal(right);
    return steps + u' ' + activation();
}

QString RandomSteps::pool() {
    const Shape size{between(1, 5), between(1, 5)};
    QString steps = normal({between(1, 2), between(1, 3), between(5, 30), between(5, 70)});
    steps += oneOf<QString>({" maxpool", " avgpool", " avgpool zeros=true"}) + " size=" + toText(size);
    if (size[0] < 4 && size[1] < 4) steps += " dilation=" + toText(Shape{between(1, 2), between(1, 2)});
    steps += " stride=" + toText(Shape{between(1, 4), between(1, 4)});
    steps += " pad=" +
             oneOf<QString>({"0", "same", "same-lower", "full", toText(Shape{size[0] / 2, size[1] / 2})});
    return steps + oneOf<QString>({"", " ceil=true"});
}

QString RandomSteps::reduce() {
    Shape shape{between(1, 5), between(1, 9), between(1, 9)};
    shape[between(0, 2)] = between(1, 2500);
    const QString steps = normal(shape) + u' ';
    const auto name = oneOf<QString>({"sum", "mean", "max", "softmax", "log-softmax"});
    return steps + name + " axis=" + oneOf<QString>({"0", "1", "2", "1,2", "0,2"});
}

QString RandomSteps::layer() {
    const Shape shape{between(1, 2), 2 * between(1, 3), between(3, 40), between(3, oneOf({9, 150}))};
    const auto pairOf = [&](int least, int most) {
        return toText(Shape{between(least, most), between(least, most)});
    };
    const QString input = normal(shape) + " as=x ";
    switch (between(0, 7)) {
        case 0:
            return input + "transpose order=" + oneOf<QString>({"0,2,3,1", "3,2,1,0", "1,0,2,3", "0,1,3,2"});
        case 1:
            return input +
                   "slice index=" + oneOf<QString>({"...,::-1", ":,1,1:,::2", "-1,:,::-2,1:-1", "0,0,0,0"});
        case 2: return input + "neg as=y concat with=x,y,x axis=" + toText(between(-4, 3)) + " flatten";
        case 3: {
            const QString steps = input + "pad value=2 by=" + pairOf(-1, 9);
            return steps + " border=" + oneOf<QString>({"zero", "replicate", "reflect", "symmetric", "wrap"});
        }
        case 4: {
            const QString steps = input + "resize size=" + pairOf(1, 70);
            return steps + oneOf<QString>({"", " mode=nearest", " align=align-corners", " antialias=true"});
        }
        case 5:
            return input + "batchnorm weight=normal " + oneOf<QString>({"", "mean=normal var=uniform "}) +
                   "relu";
        default: break;
    }
    const int stride = between(1, 3);
    QString steps = input + "conv-transpose bias=normal stride=" + toText(stride);
    steps += " weights=" + normal({shape[1], 2, oneOf({stride, 2 * stride, 3}), 2 * stride});
    steps += " extra=" + pairOf(0, 1);
    return steps + oneOf<QString>({"", " pad=1", " pad=same", " groups=2", " dilation=2"});
}

} // namespace convscope::test
