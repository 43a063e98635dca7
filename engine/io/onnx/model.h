#pragma once

#include <QIODevice>
#include <QStringList>
#include <map>

#include "engine/io/archive.h"
#include "engine/io/asset.h"
#include "engine/io/stored_type.h"

/// An ONNX file as plain values, so that protobuf stays in this folder.
namespace convscope::io {

struct OnnxTensor {
    Shape shape;
    /// Unset for strings, complex numbers and packed formats.
    std::optional<StoredType> type;
    /// Null if the type is unset, or if there is a `failure`.
    Tensor values;
    /// Why the values could not be read. It is reported with the node that needs them.
    QString failure;
};

struct OnnxAttribute {
    /// One for a single number. An f32 is the shortest decimal that rounds to it.
    std::vector<double> numbers;
    QString text;
    std::optional<OnnxTensor> tensor;
};

struct OnnxNode {
    QString name;
    /// With its domain in front, unless that is ONNX's own.
    QString operation;
    /// An empty name stands for one that is left out.
    QStringList inputs;
    QStringList outputs;
    std::map<QString, OnnxAttribute> attributes;
    int number = 0;

    /// "node 3 “conv1” (Conv)".
    QString title() const;
};

struct OnnxInput {
    QString name;
    /// A symbolic size is -1.
    std::optional<Shape> shape;
    std::optional<StoredType> type;
};

struct OnnxModel {
    int64_t opset = 0;
    /// Without those that have an initializer.
    std::vector<OnnxInput> inputs;
    QStringList outputs;
    std::vector<OnnxNode> nodes;
    std::map<QString, OnnxTensor> initializers;
    std::map<QString, QString> metadata;
};

/// For a value of TensorProto.DataType.
std::optional<StoredType> storedTypeOfOnnx(int64_t code);

/// External data is read from the folder of `file`, and from nowhere else.
OnnxModel readOnnxModel(QIODevice& file);

// For the list of loaders. A model is an archive of its weights, and a .pb file holds one tensor.
bool isOnnxModel(const QByteArray& head);
bool isOnnxTensor(const QByteArray& head);
std::vector<ArchiveMember> listOnnxWeights(QIODevice& file);
Asset readOnnxWeights(QIODevice& file, const QString& member);
Asset readOnnxTensor(QIODevice& file);

} // namespace convscope::io
