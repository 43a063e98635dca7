#include "engine/io/loaders.h"

#include "engine/core/error.h"
#include "engine/io/bundle.h"
#include "engine/io/file_limits.h"
#include "engine/io/files.h"
#include "engine/io/image/decoders.h"
#include "engine/io/npy.h"
#include "engine/io/npz.h"
#include "engine/io/onnx/model.h"
#include "engine/io/safetensors.h"
#include "engine/io/text/matrix.h"

namespace convscope::io {
namespace {

using namespace std::string_view_literals;

/// Enough for any signature, and to tell text from binary data.
constexpr qint64 headBytes = 512;

bool hasAt(const QByteArray& head, qsizetype offset, std::string_view signature) {
    return head.mid(offset).startsWith(QByteArrayView(signature.data(), std::ssize(signature)));
}

template <Asset (*decode)(const QByteArray&)>
Loader pictureLoader(const char* format, bool (*recognises)(const QByteArray&)) {
    const auto read = [](QIODevice& file) {
        checkByteLimit(QObject::tr("The file"), file.size(), limit::pictureFileBytes);
        const QByteArray bytes = readExactly(file, file.size());
        Asset asset = decode(bytes);
        std::get<Picture>(asset.content).frames.front().file = bytes;
        return asset;
    };
    return {.format = format, .recognises = recognises, .read = read, .givesPicture = true};
}

/// Strong signatures come first, and text, which has none, last.
const std::vector<Loader>& allLoaders() {
    using Head = const QByteArray&;
    static const std::vector<Loader> loaders{
        pictureLoader<decodePng>("PNG", [](Head head) { return hasAt(head, 0, "\x89PNG"); }),
        {.format = "npy",
         .recognises = [](Head head) { return hasAt(head, 0, npyMagic); },
         .read = readNpy,
         .list = [](QIODevice& file) { return std::vector{describeNpy(file)}; }},
        {.format = "ConvScope asset", .recognises = isBundle, .read = readBundle},
        {.format = "npz",
         .recognises = [](Head head) { return hasAt(head, 0, "PK\3\4") || hasAt(head, 0, "PK\5\6"); },
         .list = listNpz,
         .readMember = readNpz},
        pictureLoader<decodeWebp>("WebP",
                                  [](Head head) { return hasAt(head, 0, "RIFF") && hasAt(head, 8, "WEBP"); }),
        pictureLoader<decodeGif>(
            "GIF", [](Head head) { return hasAt(head, 0, "GIF87a") || hasAt(head, 0, "GIF89a"); }),
        {.format = "safetensors",
         .recognises = isSafetensors,
         .list = listSafetensors,
         .readMember = readSafetensors},
        pictureLoader<decodeJpeg>("JPEG", [](Head head) { return hasAt(head, 0, "\xFF\xD8\xFF"); }),
        pictureLoader<decodeTiff>("TIFF",
                                  [](Head head) {
                                      return hasAt(head, 0, "II*\0"sv) || hasAt(head, 0, "MM\0*"sv) ||
                                             hasAt(head, 0, "II+\0"sv) || hasAt(head, 0, "MM\0+"sv);
                                  }),
        // The zeros end the size of its header, and keep out a table that is headed "BMI".
        pictureLoader<decodeBmp>("BMP",
                                 [](Head head) { return hasAt(head, 0, "BM") && hasAt(head, 16, "\0\0"sv); }),
        pictureLoader<decodePnm>("PNM", isPnm),
        {.format = "onnx", .recognises = isOnnxModel, .list = listOnnxWeights, .readMember = readOnnxWeights},
        {.format = "ONNX tensor", .recognises = isOnnxTensor, .read = readOnnxTensor},
        {.format = "text", .recognises = isText, .read = readText},
    };
    return loaders;
}

/// Formats that people bring, and that we know only well enough to say what to do.
[[noreturn]] void failAsUnreadable(const QByteArray& head) {
    if (head.isEmpty()) fail(QObject::tr("It is empty."));
    if (head.size() > 1 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5) failAsPickle();
    if (hasAt(head, 0, "\x89HDF")) fail(QObject::tr("It is an HDF5 file. Save its arrays with numpy.savez."));
    if (hasAt(head, 0, "MATLAB ")) {
        fail(QObject::tr("It is a MAT-file. Save the matrix with writematrix, or paste it."));
    }
    if (hasAt(head, 4, "ftyp")) {
        fail(QObject::tr("It is a HEIC or AVIF picture, or a video. Export it as PNG or JPEG."));
    }
    if (hasAt(head, 0, "\xD0\xCF\x11\xE0")) fail(QObject::tr("It is an Office file. Save the sheet as CSV."));
    fail(
        QObject::tr("Its format is not one that can be read: PNG, JPEG, BMP, GIF, WebP, PNM, TIFF, .npy, "
                    ".npz, .safetensors, .onnx, .pb, or a matrix as text."));
}

} // namespace

const Loader* findLoader(QIODevice& file) {
    const QByteArray head = file.peek(headBytes);
    for (const Loader& loader : allLoaders()) {
        if (loader.recognises(head)) return &loader;
    }
    return nullptr;
}

const Loader& loaderFor(QIODevice& file, const QString& member) {
    const Loader* loader = findLoader(file);
    if (loader == nullptr) failAsUnreadable(file.peek(headBytes));
    if (!member.isEmpty() && loader->readMember == nullptr) {
        fail(QObject::tr("It is %1, not an archive, so it has no member \"%2\"."), loader->format, member);
    }
    return *loader;
}

Asset load(QIODevice& file, const QString& member) {
    const Loader& loader = loaderFor(file, member);
    return loader.readMember != nullptr ? loader.readMember(file, member) : loader.read(file);
}

void failAsPickle() {
    fail(
        QObject::tr("It is a PyTorch or pickle file, and loading one can run any code. Save it with "
                    "safetensors.torch.save_file(model.state_dict(), \"model.safetensors\") or "
                    "numpy.save(\"x.npy\", x.numpy()) instead."));
}

} // namespace convscope::io
