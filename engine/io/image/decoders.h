#pragma once

#include "engine/core/error.h"
#include "engine/io/asset.h"

/// Each gives a picture of one upright frame, or throws. None returns part of a picture.
namespace convscope::io {

Asset decodePng(const QByteArray& file);
Asset decodeJpeg(const QByteArray& file);
Asset decodeBmp(const QByteArray& file);
Asset decodeGif(const QByteArray& file);
Asset decodeWebp(const QByteArray& file);
Asset decodeTiff(const QByteArray& file);

bool isPnm(const QByteArray& head);
Asset decodePnm(const QByteArray& file);

/// `pages` counts the pages or animation frames of the file, of which `frame` is the first.
inline Asset pictureAsset(Frame frame, int64_t pages = 1) {
    const QString note = fill(QObject::tr("Only the first of its %1 pages or frames was read."), pages);
    return {.content = Picture{{std::move(frame)}}, .note = pages > 1 ? note : QString()};
}

} // namespace convscope::io
