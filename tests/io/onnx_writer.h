#pragma once

#include <onnx.pb.h>

#include "tests/io/helpers.h"

namespace convscope::testing {

/// Writes small models. A node is "OUTPUTS = Op INPUTS name:1,2 name:TEXT", where "-" leaves an input out.
class OnnxWriter {
public:
    explicit OnnxWriter(int opset = 20) {
        proto.set_ir_version(8);
        proto.add_opset_import()->set_version(opset);
        proto.mutable_graph()->add_output()->set_name("y");
    }

    /// A size of -1 is symbolic.
    OnnxWriter& input(const char* name, const Shape& shape, int type = onnx::TensorProto::FLOAT) {
        onnx::ValueInfoProto& info = *proto.mutable_graph()->add_input();
        info.set_name(name);
        onnx::TypeProto::Tensor& tensor = *info.mutable_type()->mutable_tensor_type();
        tensor.set_elem_type(type);
        for (const int64_t size : shape) {
            auto& axis = *tensor.mutable_shape()->add_dim();
            size < 0 ? axis.set_dim_param("n") : axis.set_dim_value(size);
        }
        return *this;
    }

    OnnxWriter& weights(const char* name, const Tensor& values) {
        const Tensor narrow = values.as(DType::F32);
        initializer(name, values.shape(), onnx::TensorProto::FLOAT)
            .set_raw_data(narrow.data(), narrow.bytes());
        return *this;
    }

    OnnxWriter& integers(const char* name, const Shape& values, bool isScalar = false) {
        initializer(name, isScalar ? Shape() : Shape{std::ssize(values)}, onnx::TensorProto::INT64)
            .mutable_int64_data()
            ->Add(values.begin(), values.end());
        return *this;
    }

    OnnxWriter& external(const char* name, const Shape& shape, const QString& location, int offset = 0) {
        onnx::TensorProto& tensor = initializer(name, shape, onnx::TensorProto::FLOAT);
        tensor.set_data_location(onnx::TensorProto::EXTERNAL);
        for (const auto& [key, value] : {std::pair("location", location), {"offset", toText(offset)}}) {
            onnx::StringStringEntryProto& entry = *tensor.add_external_data();
            entry.set_key(key);
            entry.set_value(value.toStdString());
        }
        return *this;
    }

    /// Nodes are parted by semicolons.
    OnnxWriter& nodes(const QString& lines) {
        for (const QString& line : lines.split(u';')) {
            onnx::NodeProto& node = *proto.mutable_graph()->add_node();
            for (const QString& name : line.section(u'=', 0, 0).split(u' ', Qt::SkipEmptyParts))
                node.add_output(name.toStdString());
            const QStringList words = line.section(u'=', 1).split(u' ', Qt::SkipEmptyParts);
            node.set_op_type(words[0].toStdString());
            for (const QString& word : words.sliced(1))
                word.contains(u':') ? setAttribute(*node.add_attribute(), word)
                                    : node.add_input(word == "-" ? "" : word.toStdString());
        }
        return *this;
    }

    QByteArray bytes() const { return QByteArray::fromStdString(proto.SerializeAsString()); }

    onnx::ModelProto proto;

private:
    onnx::TensorProto& initializer(const char* name, const Shape& shape, int type) {
        onnx::TensorProto& tensor = *proto.mutable_graph()->add_initializer();
        tensor.set_name(name);
        tensor.set_data_type(type);
        tensor.mutable_dims()->Add(shape.begin(), shape.end());
        return tensor;
    }

    static void setAttribute(onnx::AttributeProto& attribute, const QString& word) {
        attribute.set_name(word.section(u':', 0, 0).toStdString());
        const QString value = word.section(u':', 1);
        if (value[0].isLetter()) return attribute.set_s(value.toStdString());
        for (const QString& number : value.split(u','))
            value.contains(u'.') ? attribute.add_floats(number.toFloat())
                                 : attribute.add_ints(number.toLongLong());
    }
};

} // namespace convscope::testing
