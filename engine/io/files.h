#pragma once

#include <QByteArray>
#include <QIODevice>
#include <functional>
#include <memory>

namespace convscope {

/// Replaces the file with what `write` produces, or throws and leaves it as it was.
void writeAtomically(const QString& path, const std::function<void(QIODevice&)>& write);
/// Throws unless all of `bytes` were written.
void writeAll(QIODevice& device, QByteArrayView bytes);
/// What `write` produces, in memory.
QByteArray writtenBytes(const std::function<void(QIODevice&)>& write);

namespace io {

/// A seekable device, even when `path` is a pipe.
std::unique_ptr<QIODevice> openFile(const QString& path);
std::unique_ptr<QIODevice> openBytes(const QByteArray& bytes);

void readExactly(QIODevice& device, void* target, int64_t bytes);
QByteArray readExactly(QIODevice& device, int64_t bytes);
/// An unsigned little-endian number of up to 8 bytes. Reading saturates, so that sums of lengths are safe.
int64_t readLength(QIODevice& device, int bytes);
void writeLength(QIODevice& device, int64_t length, int bytes);

/// Refuses a header that promises more than there is, before anything is allocated for it.
void checkPromise(int64_t promisedBytes, int64_t heldBytes);
/// `what` starts a sentence: "The header".
void checkByteLimit(const QString& what, int64_t bytes, int64_t mostBytes);
[[noreturn]] void failAsCutShort();

/// Runs `read`, and puts `name` before the message of any failure.
void namingFailures(const QString& name, const std::function<void()>& read);

} // namespace io
} // namespace convscope
