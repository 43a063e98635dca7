#include "engine/io/stored_type.h"

#include <QFloat16>
#include <QtEndian>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "engine/core/error.h"
#include "engine/io/file_limits.h"
#include "engine/io/files.h"

namespace convscope {
namespace {

struct StoredTraits {
    const char* name;
    int64_t size;
};

/// In the order of StoredType.
constexpr StoredTraits storedTraits[] = {
    {"bool", 1}, {"u8", 1},      {"i8", 1},      {"u16", 2}, {"i16", 2},  {"u32", 4}, {"i32", 4}, {"u64", 8},
    {"i64", 8},  {"f8_e4m3", 1}, {"f8_e5m2", 1}, {"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8},
};

float fromF16(uint16_t bits) {
    return qFromUnaligned<qfloat16>(&bits);
}

float fromF8E5M2(uint8_t bits) {
    return fromF16(static_cast<uint16_t>(bits << 8));
}

/// Its bits fit into those of an f16 whose exponent is 8 too low. It has no infinities.
float fromF8E4M3(uint8_t bits) {
    if ((bits & 0x7F) == 0x7F) return NAN;
    return fromF16(static_cast<uint16_t>((bits & 0x80) << 8 | (bits & 0x7F) << 7)) * 256;
}

float fromBF16(uint16_t bits) {
    return std::bit_cast<float>(uint32_t{bits} << 16);
}

} // namespace

QString nameOf(StoredType type) {
    return storedTraits[static_cast<size_t>(type)].name;
}

int64_t sizeOf(StoredType type) {
    return storedTraits[static_cast<size_t>(type)].size;
}

DType narrowestHolding(StoredType type) {
    return sizeOf(type) <= 2 || type == StoredType::F32 ? DType::F32 : DType::F64;
}

double shortestDecimal(float value) {
    char text[32];
    double number = value;
    std::from_chars(text, std::to_chars(text, std::end(text), value).ptr, number);
    return number;
}

namespace io {

std::optional<StoredType> storedTypeNamed(const QString& name) {
    for (size_t index = 0; index < std::size(storedTraits); ++index) {
        if (name == storedTraits[index].name) return static_cast<StoredType>(index);
    }
    return std::nullopt;
}

template <class T>
void decodeValues(StoredType type, const std::byte* source, int64_t stride, int64_t count, T* target) {
    const auto each = [&]<class Stored>(Stored, auto value) {
        for (int64_t index = 0; index < count; ++index) {
            Stored stored;
            std::memcpy(&stored, source + index * stride, sizeof stored);
            target[index] = static_cast<T>(value(stored));
        }
    };
    const std::identity same;
    switch (type) {
        case StoredType::Bool: return each(uint8_t{}, [](uint8_t byte) { return byte != 0; });
        case StoredType::U8: return each(uint8_t{}, same);
        case StoredType::I8: return each(int8_t{}, same);
        case StoredType::U16: return each(uint16_t{}, same);
        case StoredType::I16: return each(int16_t{}, same);
        case StoredType::U32: return each(uint32_t{}, same);
        case StoredType::I32: return each(int32_t{}, same);
        case StoredType::U64: return each(uint64_t{}, same);
        case StoredType::I64: return each(int64_t{}, same);
        case StoredType::F8E4M3: return each(uint8_t{}, fromF8E4M3);
        case StoredType::F8E5M2: return each(uint8_t{}, fromF8E5M2);
        case StoredType::F16: return each(uint16_t{}, fromF16);
        case StoredType::BF16: return each(uint16_t{}, fromBF16);
        case StoredType::F32: return each(float{}, same);
        case StoredType::F64: return each(double{}, same);
    }
}

template void decodeValues(StoredType, const std::byte*, int64_t, int64_t, double*);

void toNativeOrder(std::byte* values, int64_t count, int64_t size, QSysInfo::Endian order) {
    if (order == QSysInfo::ByteOrder) return;
    if (size == 2) qbswap<2>(values, count, values);
    if (size == 4) qbswap<4>(values, count, values);
    if (size == 8) qbswap<8>(values, count, values);
}

void checkAxes(const Shape& shape) {
    if (std::ssize(shape) <= limit::axes) return;
    fail(QObject::tr("It has %1 axes, which is over the limit of %2."), shape.size(), limit::axes);
}

Tensor readValues(QIODevice& device, const Shape& shape, StoredType type, QSysInfo::Endian order) {
    const int64_t count = elementCount(shape);
    const int64_t size = sizeOf(type);
    if (count == 0) fail(QObject::tr("Its shape is %1, so it holds no values."), shape);
    checkPromise(count * size, device.bytesAvailable());

    Tensor tensor(shape, narrowestHolding(type));
    if (type == StoredType::F32 || type == StoredType::F64) {
        readExactly(device, tensor.data(), tensor.bytes());
        toNativeOrder(tensor.data(), count, size, order);
        return tensor;
    }
    constexpr int64_t fitsCache = 1 << 15;
    std::vector<std::byte> piece(std::min(count, fitsCache) * size);
    for (int64_t first = 0; first < count; first += fitsCache) {
        const int64_t length = std::min(fitsCache, count - first);
        readExactly(device, piece.data(), length * size);
        toNativeOrder(piece.data(), length, size, order);
        withType(tensor.type(), [&]<class T>(T) {
            decodeValues(type, piece.data(), size, length, tensor.values<T>().data() + first);
        });
    }
    return tensor;
}

} // namespace io
} // namespace convscope
