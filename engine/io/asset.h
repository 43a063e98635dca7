#pragma once

#include <QByteArray>
#include <QString>
#include <memory>
#include <variant>

#include "engine/core/tensor.h"
#include "engine/io/picture.h"

class QImage;

namespace convscope {

/// What one file, archive member or paste holds, before any read option is applied.
struct Asset {
    /// For labels and messages: "cat.png", "model.safetensors#conv1.weight".
    QString name;
    /// What `readAsset` would take to read it again. Empty if it came from no file.
    QString reference;
    std::variant<Picture, Tensor> content;
    /// True only for a binary tensor file of f64, which makes f64 the default precision.
    bool storedAsF64 = false;
    /// For the user, if reading took a decision that they may not expect: "Line 1 was taken as a header."
    QString note;
    /// Differs between any two assets of one process; results are cached by it.
    uint64_t id = nextId();

    bool isPicture() const { return std::holds_alternative<Picture>(content); }
    static uint64_t nextId();
};

using AssetPtr = std::shared_ptr<const Asset>;

/// Reads FILE, FILE#NAME inside an archive, or a folder of pictures as a batch. The format is chosen by
/// content.
AssetPtr readAsset(const QString& reference);
/// Whether `reference` names an existing file or folder, or a member of a file.
bool namesFile(const QString& reference);

AssetPtr assetFromBytes(const QByteArray& bytes, const QString& name);
AssetPtr assetFromText(const QString& text, const QString& name);
AssetPtr assetFromImage(const QImage& image, const QString& name);
AssetPtr assetFromTensor(const Tensor& tensor, const QString& name);
/// Several pictures as one N×C×H×W batch. If their sizes differ, reading it needs a resize.
AssetPtr assetFromPictures(const std::vector<AssetPtr>& pictures, const QString& name);

/// Bytes from which `assetFromBytes` gives back the same content and `storedAsF64`.
QByteArray assetToBytes(const Asset& asset);

} // namespace convscope
