#include "engine/io/onnx/model.h"

#include <QFile>

#include "engine/core/error.h"
#include "engine/io/onnx/tensor.h"
#include "engine/io/reference.h"

namespace convscope::io {
namespace {

QString textOf(const std::string& bytes) {
    return QString::fromStdString(bytes);
}

bool isOnnxDomain(const std::string& domain) {
    return domain.empty() || domain == "ai.onnx";
}

OnnxAttribute attributeOf(const onnx::AttributeProto& proto, const QString& path) {
    OnnxAttribute attribute{{proto.ints().begin(), proto.ints().end()}, textOf(proto.s())};
    for (const float number : proto.floats()) attribute.numbers.push_back(shortestDecimal(number));
    // A writer may leave out a number that is 0.
    if (proto.has_f() || proto.type() == onnx::AttributeProto::FLOAT)
        attribute.numbers = {shortestDecimal(proto.f())};
    if (proto.has_i() || proto.type() == onnx::AttributeProto::INT)
        attribute.numbers = {static_cast<double>(proto.i())};
    if (proto.has_t()) attribute.tensor = decodeTensor(proto.t(), path);
    return attribute;
}

std::vector<OnnxNode> nodesOf(const onnx::GraphProto& graph, const QString& path) {
    std::vector<OnnxNode> nodes;
    for (const onnx::NodeProto& proto : graph.node()) {
        OnnxNode& node = nodes.emplace_back();
        node.name = textOf(proto.name());
        node.operation =
            textOf(isOnnxDomain(proto.domain()) ? proto.op_type() : proto.domain() + '.' + proto.op_type());
        node.number = static_cast<int>(nodes.size());
        for (const std::string& name : proto.input()) node.inputs << textOf(name);
        for (const std::string& name : proto.output()) node.outputs << textOf(name);
        for (const onnx::AttributeProto& attribute : proto.attribute())
            node.attributes[textOf(attribute.name())] = attributeOf(attribute, path);
    }
    return nodes;
}

OnnxInput inputOf(const onnx::ValueInfoProto& proto) {
    const onnx::TypeProto::Tensor& tensor = proto.type().tensor_type();
    OnnxInput input{textOf(proto.name()), std::nullopt, storedTypeOfOnnx(tensor.elem_type())};
    if (!tensor.has_shape()) return input;
    input.shape.emplace();
    for (const auto& size : tensor.shape().dim())
        input.shape->push_back(size.has_dim_value() ? std::max<int64_t>(size.dim_value(), -1) : -1);
    checkAxes(*input.shape);
    return input;
}

/// A file holds the nodes, then their weights, and then the rest, so what was read shows where it broke off.
[[noreturn]] void failAsBroken(const onnx::GraphProto& graph) {
    const std::vector<OnnxNode> nodes = nodesOf(graph, {});
    QString where = nodes.empty() ? QObject::tr("before its first node")
                                  : fill(QObject::tr("at or after %1"), nodes.back().title());
    for (auto weights = graph.initializer().rbegin();
         weights != graph.initializer().rend() && graph.input().empty(); ++weights) {
        const QString name = textOf(weights->name());
        const auto reader =
            std::ranges::find_if(nodes, [&](const OnnxNode& node) { return node.inputs.contains(name); });
        if (name.isEmpty() || reader == nodes.end()) continue;
        where = fill(QObject::tr("at or after the weights “%1” of %2"), name, reader->title());
        break;
    }
    fail(QObject::tr("It is cut short or damaged, %1. Copy or export it again."), where);
}

} // namespace

QString OnnxNode::title() const {
    return fill(QObject::tr("node %1 “%2” (%3)"), number, name.isEmpty() ? outputs.value(0) : name,
                operation);
}

OnnxModel readOnnxModel(QIODevice& file) {
    onnx::ModelProto proto;
    if (!parseWhole(file, proto) || proto.graph().output().empty() || proto.opset_import().empty())
        failAsBroken(proto.graph());
    const auto* named = qobject_cast<const QFile*>(&file);
    const QString path = named != nullptr ? named->fileName() : QString();

    OnnxModel model{.nodes = nodesOf(proto.graph(), path)};
    for (const auto& opset : proto.opset_import()) {
        if (isOnnxDomain(opset.domain())) model.opset = opset.version();
    }
    for (onnx::TensorProto& tensor : *proto.mutable_graph()->mutable_initializer()) {
        model.initializers[textOf(tensor.name())] = decodeTensor(tensor, path);
        tensor = onnx::TensorProto(); // so that the weights are never all held twice
    }
    for (const onnx::ValueInfoProto& input : proto.graph().input()) {
        if (!model.initializers.contains(textOf(input.name()))) model.inputs.push_back(inputOf(input));
    }
    for (const onnx::ValueInfoProto& output : proto.graph().output()) model.outputs << textOf(output.name());
    for (const auto& entry : proto.metadata_props())
        model.metadata[textOf(entry.key())] = textOf(entry.value());
    return model;
}

bool isOnnxModel(const QByteArray& head) {
    using Proto = onnx::ModelProto;
    constexpr uint32_t hasLength = 2;
    const uint32_t tag = tagAfterLeadingNumbers(head);
    return head.startsWith(Proto::kIrVersionFieldNumber << 3) &&
           (tag == Proto::kModelVersionFieldNumber << 3 ||
            (tag % 8 == hasLength && tag >> 3 <= Proto::kOpsetImportFieldNumber));
}

std::vector<ArchiveMember> listOnnxWeights(QIODevice& file) {
    std::vector<ArchiveMember> members;
    for (const auto& [name, tensor] : readOnnxModel(file).initializers)
        members.push_back({name, tensor.shape, tensor.type ? nameOf(*tensor.type) : QObject::tr("other")});
    return members;
}

Asset readOnnxWeights(QIODevice& file, const QString& member) {
    const OnnxModel model = readOnnxModel(file);
    QStringList names;
    for (const auto& entry : model.initializers) names << entry.first;
    return assetOf(model.initializers.at(names[static_cast<qsizetype>(chooseName(names, member))]));
}

} // namespace convscope::io
