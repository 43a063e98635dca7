#include "engine/io/npy.h"

#include <QRegularExpression>
#include <numeric>

#include "engine/core/error.h"
#include "engine/io/file_limits.h"
#include "engine/io/files.h"

namespace convscope::io {
namespace {

struct NpyHeader {
    Shape shape;
    /// A StoredType's name, or a word for what it is instead.
    QString type;
    QSysInfo::Endian order = QSysInfo::ByteOrder;
    bool fortranOrder = false;
};

/// The header is a Python dictionary with three known keys, so it is matched and never evaluated.
QString npyField(const QString& dictionary, const QString& key, const QRegularExpression& pattern) {
    const auto match = pattern.match(dictionary);
    if (!match.hasMatch()) fail(QObject::tr("Its .npy header is damaged: it has no valid \"%1\"."), key);
    return match.captured(1);
}

/// From "<f4" to "f32".
QString npyTypeName(const QString& descr) {
    if (descr.startsWith(u'[')) return "structured";
    static const QRegularExpression plain(R"(^['"][<>|=]?([a-zA-Z?])(\d{0,2}))");
    const auto parts = plain.match(descr);
    const QString kind = parts.captured(1);
    if (kind == "b" || kind == "?") return "bool";
    if (kind == "i" || kind == "u" || kind == "f") return kind + toText(8 * parts.captured(2).toInt());
    if (kind == "c") return "complex";
    if (kind == "O") return "object";
    if (kind == "U" || kind == "S") return "string";
    return descr;
}

Shape parseNpyShape(const QString& tuple) {
    Shape shape;
    for (QString size : tuple.simplified().split(u',', Qt::SkipEmptyParts)) {
        bool valid = false;
        shape.push_back(size.remove(u'L').toLongLong(&valid)); // Python 2 wrote long integers as 3L
        if (!valid || shape.back() < 0) {
            fail(QObject::tr("Its .npy header is damaged: \"%1\" is not a size."), size.left(30).trimmed());
        }
    }
    checkAxes(shape);
    return shape;
}

NpyHeader readNpyHeader(QIODevice& file) {
    const QByteArray start = readExactly(file, std::ssize(npyMagic) + 2);
    if (!start.startsWith(npyMagic.data())) fail(QObject::tr("It is not an .npy file."));
    const int version = static_cast<uint8_t>(start.at(std::ssize(npyMagic)));
    if (version < 1 || version > 3) {
        fail(QObject::tr("It is in version %1 of the .npy format, and only 1 to 3 are known."), version);
    }
    const int64_t length = readLength(file, version == 1 ? 2 : 4);
    checkPromise(length, file.bytesAvailable());
    checkByteLimit(QObject::tr("Its header"), length, limit::npyHeaderBytes);
    const QString dictionary = QString::fromUtf8(readExactly(file, length));

    static const QRegularExpression descr(R"(['"]descr['"]\s*:\s*(\[|['"][^'"]{1,30}['"]))");
    static const QRegularExpression order(R"(['"]fortran_order['"]\s*:\s*(True|False))");
    static const QRegularExpression shape(R"(['"]shape['"]\s*:\s*\(([^()]*+)\))");
    const QString type = npyField(dictionary, "descr", descr);
    NpyHeader header{.shape = parseNpyShape(npyField(dictionary, "shape", shape)),
                     .type = npyTypeName(type),
                     .fortranOrder = npyField(dictionary, "fortran_order", order) == "True"};
    if (type.contains(u'<')) header.order = QSysInfo::LittleEndian;
    if (type.contains(u'>')) header.order = QSysInfo::BigEndian;
    return header;
}

[[noreturn]] void failAsUnreadableNpy(const QString& type) {
    if (type == "complex") {
        fail(QObject::tr("It holds complex numbers. Save x.real, x.imag or abs(x) instead."));
    }
    if (type == "structured") {
        fail(QObject::tr("It is a structured array. Save one field instead: numpy.save(path, x[\"name\"])."));
    }
    if (type == "object") {
        fail(
            QObject::tr("It holds pickled Python objects, and loading them can run any code. Save a plain "
                        "array instead: numpy.save(path, numpy.asarray(x, dtype=\"float32\"))."));
    }
    fail(QObject::tr("Its type, %1, cannot be read. Save x.astype(\"float64\") instead."), type);
}

} // namespace

ArchiveMember describeNpy(QIODevice& file) {
    const NpyHeader header = readNpyHeader(file);
    if (const auto type = storedTypeNamed(header.type)) {
        checkPromise(elementCount(header.shape) * sizeOf(*type), file.bytesAvailable());
    }
    return {.shape = header.shape, .type = header.type};
}

Asset readNpy(QIODevice& file) {
    NpyHeader header = readNpyHeader(file);
    const auto type = storedTypeNamed(header.type);
    if (!type) failAsUnreadableNpy(header.type);

    // Fortran order is the transpose, stored in C order.
    std::vector<int> axes(header.shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    if (header.fortranOrder) {
        std::reverse(header.shape.begin(), header.shape.end());
        std::reverse(axes.begin(), axes.end());
    }
    return {.content = readValues(file, header.shape, *type, header.order).permuted(axes),
            .storedAsF64 = type == StoredType::F64};
}

void writeNpy(QIODevice& file, const Tensor& tensor) {
    QString sizes;
    for (const int64_t size : tensor.shape()) sizes += toText(size) + ", ";
    sizes.chop(tensor.shape().size() == 1 ? 1 : 2);
    QByteArray header =
        fill("{'descr': '%1f%2', 'fortran_order': False, 'shape': (%3), }",
             QSysInfo::ByteOrder == QSysInfo::LittleEndian ? "<" : ">", sizeOf(tensor.type()), sizes)
            .toLatin1();
    // The values start on a multiple of 64 bytes, so that others can map the file.
    const QByteArray start = QByteArray(npyMagic.data()) + '\1' + '\0';
    header += QByteArray(63 - (start.size() + 2 + header.size()) % 64, ' ') + '\n';

    writeAll(file, start);
    writeLength(file, header.size(), 2);
    writeAll(file, header);
    writeAll(file, {tensor.data(), tensor.bytes()});
}

QByteArray npyBytes(const Tensor& tensor) {
    return writtenBytes([&](QIODevice& file) { writeNpy(file, tensor); });
}

} // namespace convscope::io
