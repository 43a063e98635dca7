#include "engine/io/files.h"

#include <QBuffer>
#include <QFile>
#include <QSaveFile>
#include <QtEndian>

#include "engine/core/error.h"
#include "engine/io/file_limits.h"

namespace convscope {

void writeAtomically(const QString& path, const std::function<void(QIODevice&)>& write) {
    QSaveFile file(path);
    const auto failure = failureOf([&] {
        // Unbuffered, because Qt 6.4's commit() overlooks a failure to flush and so replaces the old file.
        if (!file.open(QIODevice::WriteOnly | QIODevice::Unbuffered)) fail("%1.", file.errorString());
        write(file);
        if (!file.flush() || !file.commit()) fail("%1.", file.errorString());
    });
    if (failure) fail(QObject::tr("Cannot write %1. %2"), path, *failure);
}

void writeAll(QIODevice& device, QByteArrayView bytes) {
    while (!bytes.isEmpty()) {
        const qint64 written = device.write(bytes.data(), bytes.size());
        if (written <= 0) fail("%1.", device.errorString());
        bytes = bytes.sliced(written);
    }
}

QByteArray writtenBytes(const std::function<void(QIODevice&)>& write) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    write(buffer);
    return buffer.data();
}

namespace io {

std::unique_ptr<QIODevice> openFile(const QString& path) {
    auto file = std::make_unique<QFile>(path);
    if (!file->open(QIODevice::ReadOnly)) fail("%1.", file->errorString());
    if (!file->isSequential()) return file;

    QByteArray bytes;
    for (QByteArray piece; !(piece = file->read(1 << 16)).isEmpty();) {
        bytes += piece;
        checkByteLimit(QObject::tr("The stream"), bytes.size(), limit::textBytes);
    }
    return openBytes(bytes);
}

std::unique_ptr<QIODevice> openBytes(const QByteArray& bytes) {
    auto buffer = std::make_unique<QBuffer>();
    buffer->setData(bytes);
    buffer->open(QIODevice::ReadOnly);
    return buffer;
}

void readExactly(QIODevice& device, void* target, int64_t bytes) {
    const qint64 got = device.read(static_cast<char*>(target), bytes);
    if (got < 0 && bytes > 0) fail("%1.", device.errorString());
    if (got < bytes) failAsCutShort();
}

QByteArray readExactly(QIODevice& device, int64_t bytes) {
    QByteArray result(bytes, Qt::Uninitialized);
    readExactly(device, result.data(), bytes);
    return result;
}

int64_t readLength(QIODevice& device, int bytes) {
    quint64 length = 0;
    readExactly(device, &length, bytes);
    return static_cast<int64_t>(std::min(qFromLittleEndian(length), quint64{1} << 60));
}

void writeLength(QIODevice& device, int64_t length, int bytes) {
    const auto stored = qToLittleEndian<qint64>(length);
    writeAll(device, {reinterpret_cast<const char*>(&stored), bytes});
}

void checkPromise(int64_t promisedBytes, int64_t heldBytes) {
    if (promisedBytes <= heldBytes) return;
    fail(QObject::tr("Its header promises %1 bytes, but only %2 are there. It is cut short or damaged, or "
                     "still being written."),
         promisedBytes, std::max<int64_t>(heldBytes, 0));
}

void checkByteLimit(const QString& what, int64_t bytes, int64_t mostBytes) {
    if (bytes <= mostBytes) return;
    fail(QObject::tr("%1 takes %2, which is over the limit of %3."), what, bytesText(bytes),
         bytesText(mostBytes));
}

void failAsCutShort() {
    fail(QObject::tr("It ends too early. It is cut short, or still being written."));
}

void namingFailures(const QString& name, const std::function<void()>& read) {
    if (const auto failure = failureOf(read)) fail(QObject::tr("Cannot read %1. %2"), name, *failure);
}

} // namespace io
} // namespace convscope
