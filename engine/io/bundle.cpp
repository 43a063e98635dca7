#include "engine/io/bundle.h"

#include "engine/core/error.h"
#include "engine/io/files.h"
#include "engine/io/loaders.h"
#include "engine/io/npy.h"

namespace convscope::io {
namespace {

constexpr QByteArrayView picturesSignature("\211ConvScope pictures\n");
constexpr QByteArrayView valuesSignature("\211ConvScope values\n");

QByteArray readBundlePart(QIODevice& file) {
    const int64_t length = readLength(file, 8);
    checkPromise(length, file.bytesAvailable());
    return readExactly(file, length);
}

} // namespace

bool isBundle(const QByteArray& head) {
    return head.startsWith(picturesSignature) || head.startsWith(valuesSignature);
}

Asset readBundle(QIODevice& file) {
    if (file.readLine() == valuesSignature) return {.content = readNpy(file).content};
    Picture batch;
    for (int64_t left = readLength(file, 8); left > 0; --left) {
        const QString name = QString::fromUtf8(readBundlePart(file));
        const auto part = openBytes(readBundlePart(file));
        const Loader loader = loaderFor(*part);
        if (!loader.givesPicture) fail(QObject::tr("%1 is not a picture."), name);
        batch.frames.push_back(std::get<Picture>(loader.read(*part).content).frames.front());
        batch.frames.back().name = name;
    }
    if (batch.frames.empty()) fail(QObject::tr("It holds no pictures."));
    return {.content = std::move(batch)};
}

QByteArray bundleBytes(const Asset& asset) {
    return writtenBytes([&](QIODevice& file) {
        if (const auto* tensor = std::get_if<Tensor>(&asset.content)) {
            writeAll(file, valuesSignature);
            writeNpy(file, *tensor);
            return;
        }
        const std::vector<Frame>& frames = std::get<Picture>(asset.content).frames;
        writeAll(file, picturesSignature);
        writeLength(file, std::ssize(frames), 8);
        for (const Frame& frame : frames) {
            for (const QByteArray& part : {frame.name.toUtf8(), frame.file}) {
                writeLength(file, part.size(), 8);
                writeAll(file, part);
            }
        }
    });
}

} // namespace convscope::io
