#pragma once

#include <QIODevice>
#include <optional>

#include "engine/core/tensor.h"

namespace convscope {

/// How a file stores one number.
enum class StoredType { Bool, U8, I8, U16, I16, U32, I32, U64, I64, F8E4M3, F8E5M2, F16, BF16, F32, F64 };

/// "u8", "bf16".
QString nameOf(StoredType type);
int64_t sizeOf(StoredType type);
inline bool isWhole(StoredType type) {
    return type <= StoredType::I64;
}
/// f32 if that holds every value of `type`, and otherwise f64.
DType narrowestHolding(StoredType type);
/// The number with the fewest digits that rounds to `value`: 0.1 for 0.1f.
double shortestDecimal(float value);

namespace io {

std::optional<StoredType> storedTypeNamed(const QString& name);

/// Converts `count` numbers in this machine's byte order that lie `stride` bytes apart.
template <class T>
void decodeValues(StoredType type, const std::byte* source, int64_t stride, int64_t count, T* target);

/// Reads packed values into the narrowest type that holds them.
Tensor readValues(QIODevice& device, const Shape& shape, StoredType type, QSysInfo::Endian order);

void toNativeOrder(std::byte* values, int64_t count, int64_t size, QSysInfo::Endian order);

/// Refuses a shape with more axes than the limit.
void checkAxes(const Shape& shape);

} // namespace io
} // namespace convscope
