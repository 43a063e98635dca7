#pragma once

#include <onnx.pb.h>

#include "engine/io/onnx/model.h"

namespace convscope::io {

/// `modelPath` is empty if the model came from no file. Never throws: see `OnnxTensor::failure`.
OnnxTensor decodeTensor(const onnx::TensorProto& proto, const QString& modelPath);
/// Throws unless it has values.
Asset assetOf(const OnnxTensor& tensor);

/// Returns whether all of the file was parsed. If not, `message` holds what came before the damage.
bool parseWhole(QIODevice& file, google::protobuf::MessageLite& message);

/// The tag of the first field after any whole numbers in field 1, or 0. Both a model and a tensor start so.
uint32_t tagAfterLeadingNumbers(const QByteArray& head);

} // namespace convscope::io
