#pragma once

#include "engine/io/asset.h"

/// The bytes of an asset that no ordinary file can hold: a batch of pictures, or f64 values (from text, say)
/// that must not make f64 the default precision. A signature line is followed by an .npy file, or by a count
/// and that many pairs of a UTF-8 name and a picture file, each behind its length. Counts and lengths are 64
/// little-endian bits.
namespace convscope::io {

bool isBundle(const QByteArray& head);
Asset readBundle(QIODevice& file);
QByteArray bundleBytes(const Asset& asset);

} // namespace convscope::io
