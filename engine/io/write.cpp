#include "engine/io/write.h"

#include <QFileInfo>

#include "engine/core/error.h"
#include "engine/io/files.h"
#include "engine/io/image/encoders.h"
#include "engine/io/npy.h"
#include "engine/io/npz.h"
#include "engine/io/text/csv_writer.h"

namespace convscope {
namespace {

using TensorList = const std::vector<NamedTensor>&;

struct OutputFormat {
    QStringList extensions;
    /// Returns a note for the user, or nothing.
    QString (*write)(QIODevice& file, TensorList tensors);
    /// Null if any shape fits.
    void (*checkFits)(const Shape& shape) = nullptr;
    bool holdsSeveral = false;
};

const std::vector<OutputFormat>& outputFormats() {
    static const std::vector<OutputFormat> formats{
        {.extensions = {"npy"},
         .write =
             [](QIODevice& file, TensorList tensors) {
                 io::writeNpy(file, tensors.back().tensor);
                 return QString();
             }},
        {.extensions = {"npz"},
         .write =
             [](QIODevice& file, TensorList tensors) {
                 io::writeNpz(file, tensors);
                 return QString();
             },
         .holdsSeveral = true},
        {{"csv"},
         [](QIODevice& file, TensorList tensors) { return io::writeCsv(file, tensors.back().tensor, ','); }},
        {{"tsv", "txt"},
         [](QIODevice& file, TensorList tensors) { return io::writeCsv(file, tensors.back().tensor, '\t'); }},
        {{"png"},
         [](QIODevice& file, TensorList tensors) { return io::writePng(file, tensors.back().tensor); },
         io::checkFitsPng},
        {{"tif", "tiff"},
         [](QIODevice& file, TensorList tensors) { return io::writeTiff(file, tensors.back().tensor); },
         io::checkFitsTiff},
    };
    return formats;
}

const OutputFormat* findOutputFormat(const QString& path) {
    const QString extension = QFileInfo(path).suffix().toLower();
    for (const OutputFormat& format : outputFormats()) {
        if (format.extensions.contains(extension)) return &format;
    }
    return nullptr;
}

} // namespace

QStringList writableExtensions() {
    QStringList extensions;
    for (const OutputFormat& format : outputFormats()) extensions << format.extensions;
    return extensions;
}

void checkWritable(const QString& path, const Shape& shape) {
    const auto failure = failureOf([&] {
        const OutputFormat* format = findOutputFormat(path);
        const QFileInfo info(path);
        if (format == nullptr) {
            fail(QObject::tr("The extension picks the format, and must be one of .%1."),
                 writableExtensions().join(", ."));
        }
        if (info.isDir()) fail(QObject::tr("It is a folder."));
        if (!QFileInfo(info.path()).isDir()) fail(QObject::tr("There is no folder %1."), info.path());
        if (elementCount(shape) == 0 && !format->extensions[0].startsWith("np"))
            fail(QObject::tr("A %1 tensor holds no values."), shape);
        if (format->checkFits != nullptr) format->checkFits(shape);
    });
    if (failure) fail(QObject::tr("Cannot write %1. %2"), path, *failure);
}

bool holdsSeveral(const QString& path) {
    const OutputFormat* format = findOutputFormat(path);
    return format != nullptr && format->holdsSeveral;
}

QString writeTensors(const QString& path, const std::vector<NamedTensor>& tensors) {
    if (tensors.empty()) fail(QObject::tr("There is nothing to write to %1."), path);
    checkWritable(path, tensors.back().tensor.shape());
    QString note;
    writeAtomically(path, [&](QIODevice& file) { note = findOutputFormat(path)->write(file, tensors); });
    return note;
}

} // namespace convscope
