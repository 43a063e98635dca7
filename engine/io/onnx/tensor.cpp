#include "engine/io/onnx/tensor.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <QDir>

#include "engine/core/error.h"
#include "engine/io/file_limits.h"
#include "engine/io/files.h"

namespace convscope::io {
namespace {

class DeviceStream : public google::protobuf::io::CopyingInputStream {
public:
    explicit DeviceStream(QIODevice& device) : device_(device) {}
    int Read(void* buffer, int size) override { // NOLINT(readability-identifier-naming)
        return static_cast<int>(device_.read(static_cast<char*>(buffer), size));
    }

private:
    QIODevice& device_;
};

/// A model that someone was sent must not reach their other files, by "..", by a full path or through a link.
QString externalPath(const QString& modelPath, const QString& location) {
    if (modelPath.isEmpty()) fail(QObject::tr("They are in %1, and the model has no folder."), location);
    const QFileInfo model(modelPath);
    const QFileInfo data(model.dir().filePath(location));
    const auto isWithin = [&](const QString& folder) {
        return data.canonicalFilePath().startsWith(folder.endsWith(u'/') ? folder : folder + u'/');
    };
    const bool pointsAway =
        QDir::isAbsolutePath(location) || QDir::cleanPath(location).section(u'/', 0, 0) == "..";
    if (!pointsAway && !data.isFile())
        fail(QObject::tr("They are in %1, which is missing. Keep it beside the model."), location);
    // In a download cache, the model and its data are both links into one folder.
    if (pointsAway || !(isWithin(model.dir().canonicalPath()) || isWithin(model.canonicalPath())))
        fail(QObject::tr("They are in %1, but may only be in the model's own folder."), location);
    return data.filePath();
}

void checkLength(const Shape& shape, int64_t held, int64_t wanted, const QString& unit) {
    if (held != wanted)
        fail(QObject::tr("A %1 tensor takes %2 %3, but there are %4."), shape, wanted, unit, held);
}

Tensor externalValues(const onnx::TensorProto& proto, const Shape& shape, StoredType type,
                      const QString& modelPath) {
    std::map<std::string, QString> fields{{"offset", "0"}};
    for (const auto& field : proto.external_data())
        fields[field.key()] = QString::fromStdString(field.value());
    if (fields.contains("length")) {
        checkLength(shape, fields["length"].toLongLong(), elementCount(shape) * sizeOf(type),
                    QObject::tr("bytes"));
    }
    const QString path = externalPath(modelPath, fields["location"]);
    Tensor values;
    namingFailures(fields["location"], [&] {
        const auto file = openFile(path);
        bool valid = false;
        const qint64 offset = fields["offset"].toLongLong(&valid);
        if (!valid || offset < 0 || offset > file->size() || !file->seek(offset)) failAsCutShort();
        values = readValues(*file, shape, type, QSysInfo::LittleEndian);
    });
    return values;
}

/// Each narrow type has a field with wider elements, whose low bytes are the value.
Tensor listedValues(const onnx::TensorProto& proto, const Shape& shape, StoredType type) {
    const auto decode = [&](const auto& list) {
        checkLength(shape, list.size(), elementCount(shape), QObject::tr("values"));
        const Tensor values(shape, DType::F64);
        decodeValues(type, reinterpret_cast<const std::byte*>(list.data()), sizeof *list.data(), list.size(),
                     values.values<double>().data());
        return values.as(narrowestHolding(type));
    };
    switch (type) {
        case StoredType::F32: return decode(proto.float_data());
        case StoredType::F64: return decode(proto.double_data());
        case StoredType::I64: return decode(proto.int64_data());
        case StoredType::U32:
        case StoredType::U64: return decode(proto.uint64_data());
        default: return decode(proto.int32_data());
    }
}

Tensor valuesOf(const onnx::TensorProto& proto, const Shape& shape, StoredType type,
                const QString& modelPath) {
    checkAxes(shape);
    if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; }))
        fail(QObject::tr("The shape %1 has a negative size."), shape);
    if (elementCount(shape) == 0) return {shape, narrowestHolding(type)};
    if (proto.data_location() == onnx::TensorProto::EXTERNAL)
        return externalValues(proto, shape, type, modelPath);
    if (!proto.has_raw_data()) return listedValues(proto, shape, type);
    const std::string& raw = proto.raw_data();
    checkLength(shape, std::ssize(raw), elementCount(shape) * sizeOf(type), QObject::tr("bytes"));
    return readValues(*openBytes(QByteArray::fromRawData(raw.data(), std::ssize(raw))), shape, type,
                      QSysInfo::LittleEndian);
}

} // namespace

OnnxTensor decodeTensor(const onnx::TensorProto& proto, const QString& modelPath) {
    OnnxTensor tensor{{proto.dims().begin(), proto.dims().end()}, storedTypeOfOnnx(proto.data_type())};
    if (!tensor.type) return tensor;
    tensor.failure = failureOf([&] {
                         tensor.values = valuesOf(proto, tensor.shape, *tensor.type, modelPath);
                     }).value_or(QString());
    return tensor;
}

std::optional<StoredType> storedTypeOfOnnx(int64_t code) {
    using Proto = onnx::TensorProto;
    // The 8-bit floats are newer than the oldest schema that we build with.
    constexpr int float8E4M3 = 17;
    constexpr int float8E5M2 = 19;
    static const std::map<int64_t, StoredType> types{
        {Proto::FLOAT, StoredType::F32},   {Proto::DOUBLE, StoredType::F64},
        {Proto::FLOAT16, StoredType::F16}, {Proto::BFLOAT16, StoredType::BF16},
        {Proto::BOOL, StoredType::Bool},   {Proto::UINT8, StoredType::U8},
        {Proto::INT8, StoredType::I8},     {Proto::UINT16, StoredType::U16},
        {Proto::INT16, StoredType::I16},   {Proto::UINT32, StoredType::U32},
        {Proto::INT32, StoredType::I32},   {Proto::UINT64, StoredType::U64},
        {Proto::INT64, StoredType::I64},   {float8E4M3, StoredType::F8E4M3},
        {float8E5M2, StoredType::F8E5M2}};
    return types.contains(code) ? std::optional(types.at(code)) : std::nullopt;
}

Asset assetOf(const OnnxTensor& tensor) {
    if (!tensor.type) fail(QObject::tr("It holds text, complex numbers or packed bits."));
    if (tensor.values.isNull()) throw Error(tensor.failure);
    return {.content = tensor.values, .storedAsF64 = tensor.type == StoredType::F64};
}

bool parseWhole(QIODevice& file, google::protobuf::MessageLite& message) {
    checkByteLimit(QObject::tr("The file"), file.size(), limit::protobufBytes);
    DeviceStream device(file);
    google::protobuf::io::CopyingInputStreamAdaptor stream(&device, 1 << 20);
    return message.ParseFromZeroCopyStream(&stream);
}

uint32_t tagAfterLeadingNumbers(const QByteArray& head) {
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(head.data()),
                                                  static_cast<int>(head.size()));
    constexpr uint32_t numberInField1 = 1 << 3;
    uint64_t number = 0;
    uint32_t tag = stream.ReadTag();
    while (tag == numberInField1) tag = stream.ReadVarint64(&number) ? stream.ReadTag() : 0;
    return tag;
}

bool isOnnxTensor(const QByteArray& head) {
    return tagAfterLeadingNumbers(head) == onnx::TensorProto::kDataTypeFieldNumber << 3;
}

Asset readOnnxTensor(QIODevice& file) {
    onnx::TensorProto proto;
    if (!parseWhole(file, proto)) fail(QObject::tr("It is cut short or damaged."));
    return assetOf(decodeTensor(proto, {}));
}

} // namespace convscope::io
