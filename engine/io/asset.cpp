#include "engine/io/asset.h"

#include <QDir>
#include <QImage>
#include <atomic>

#include "engine/io/bundle.h"
#include "engine/io/file_limits.h"
#include "engine/io/files.h"
#include "engine/io/image/encoders.h"
#include "engine/io/loaders.h"
#include "engine/io/npy.h"
#include "engine/io/reference.h"
#include "engine/io/text/matrix.h"

namespace convscope {
namespace {

AssetPtr namedAsset(const QString& name, const QString& reference, const std::function<Asset()>& read) {
    auto asset = std::make_shared<Asset>();
    io::namingFailures(reference.isEmpty() ? name : reference, [&] { *asset = read(); });
    asset->name = name;
    if (auto* picture = std::get_if<Picture>(&asset->content); picture && picture->frames.size() == 1) {
        picture->frames.front().name = name;
    }
    // Absolute, so that it outlasts a change of the working directory.
    if (!reference.isEmpty()) asset->reference = QDir::current().absoluteFilePath(reference);
    return asset;
}

void checkBatchSize(int64_t pictures) {
    if (pictures == 0) fail(QObject::tr("It holds no pictures."));
    if (pictures > io::limit::batchPictures) {
        fail(QObject::tr("It holds %1 pictures, which is over the limit of %2."), pictures,
             io::limit::batchPictures);
    }
}

Asset batchOf(const std::vector<AssetPtr>& pictures) {
    Picture batch;
    for (const AssetPtr& asset : pictures) {
        const auto* picture = std::get_if<Picture>(&asset->content);
        if (picture == nullptr) fail(QObject::tr("%1 is not a picture."), asset->name);
        batch.frames.insert(batch.frames.end(), picture->frames.begin(), picture->frames.end());
    }
    checkBatchSize(std::ssize(batch.frames));
    return {.content = std::move(batch)};
}

/// Pads numbers so that frame2 sorts before frame10, which QCollator does in some locales only.
QString naturalOrderKey(const QString& name) {
    constexpr qsizetype mostDigits = 20;
    QString key;
    QString digits;
    for (const QChar character : name.toCaseFolded() + u' ') {
        if (character.isDigit()) {
            digits += character;
            continue;
        }
        if (!digits.isEmpty()) key += std::exchange(digits, {}).rightJustified(mostDigits, u'0');
        key += character;
    }
    return key + name;
}

Asset readFolder(const QDir& folder) {
    QMap<QString, QString> paths;
    qsizetype others = 0;
    for (const QFileInfo& entry : folder.entryInfoList(QDir::Files)) {
        const io::Loader* loader = nullptr;
        io::namingFailures(entry.fileName(),
                           [&] { loader = io::findLoader(*io::openFile(entry.filePath())); });
        if (loader != nullptr && loader->givesPicture) {
            paths.insert(naturalOrderKey(entry.fileName()), entry.filePath());
        } else {
            ++others;
        }
    }
    checkBatchSize(paths.size());
    std::vector<AssetPtr> pictures;
    for (const QString& path : paths) pictures.push_back(readAsset(path));
    Asset batch = batchOf(pictures);
    if (others > 0) batch.note = fill(QObject::tr("Files that are not pictures were left out (%1)."), others);
    return batch;
}

} // namespace

uint64_t Asset::nextId() {
    static std::atomic<uint64_t> last = 0;
    return ++last;
}

AssetPtr readAsset(const QString& reference) {
    const io::Reference parts = io::splitReference(reference);
    const QFileInfo info(QDir::cleanPath(parts.path));
    const QString name = info.fileName() + (parts.member.isEmpty() ? "" : '#' + parts.member);
    return namedAsset(name, reference, [&] {
        return info.isDir() ? readFolder(parts.path) : io::load(*io::openFile(parts.path), parts.member);
    });
}

bool namesFile(const QString& reference) {
    return QFileInfo::exists(io::splitReference(reference).path);
}

AssetPtr assetFromBytes(const QByteArray& bytes, const QString& name) {
    return namedAsset(name, {}, [&] { return io::load(*io::openBytes(bytes)); });
}

AssetPtr assetFromText(const QString& text, const QString& name) {
    return namedAsset(name, {}, [&] { return io::parseMatrix(text); });
}

AssetPtr assetFromImage(const QImage& image, const QString& name) {
    // By way of a file, so that a pasted picture is read and saved exactly as a dropped one is.
    return namedAsset(name, {}, [&] {
        return io::load(*io::openBytes(writtenBytes([&](QIODevice& file) { io::writePng(file, image); })));
    });
}

AssetPtr assetFromTensor(const Tensor& tensor, const QString& name) {
    return namedAsset(name, {}, [&] { return Asset{.content = tensor.onHost()}; });
}

AssetPtr assetFromPictures(const std::vector<AssetPtr>& pictures, const QString& name) {
    return namedAsset(name, {}, [&] { return batchOf(pictures); });
}

QByteArray assetToBytes(const Asset& asset) {
    if (const auto* picture = std::get_if<Picture>(&asset.content)) {
        if (picture->frames.size() == 1) return picture->frames.front().file;
    } else if (const auto& tensor = std::get<Tensor>(asset.content);
               asset.storedAsF64 == (tensor.type() == DType::F64)) {
        return io::npyBytes(tensor);
    }
    return io::bundleBytes(asset);
}

} // namespace convscope
