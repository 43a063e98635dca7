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
    /// Differs between any two assets of one process; results are cached by it.
    uint64_t id = nextId();

    bool isPicture() const { return std::holds_alternative<Picture>(content); }
    static uint64_t nextId();
};

using AssetPtr = std::shared_ptr<const Asset>;

/// Reads FILE, or FILE#NAME inside an archive. The format is chosen by content.
AssetPtr readAsset(const QString& reference);
/// Whether `reference` names an existing file, or a member of one.
bool namesFile(const QString& reference);

AssetPtr assetFromBytes(const QByteArray& bytes, const QString& name);
AssetPtr assetFromText(const QString& text, const QString& name);
AssetPtr assetFromImage(const QImage& image, const QString& name);
AssetPtr assetFromTensor(const Tensor& tensor, const QString& name);

} // namespace convscope
