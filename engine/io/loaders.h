#pragma once

#include <QIODevice>

#include "engine/io/archive.h"
#include "engine/io/asset.h"

namespace convscope::io {

/// One format. Once `recognises` has said yes, any failure means a broken file and no other loader is tried.
/// The functions take a seekable device at its start.
struct Loader {
    QString format;
    bool (*recognises)(const QByteArray& head) = nullptr;
    Asset (*read)(QIODevice& file) = nullptr;
    /// Only where headers can be read without the values.
    std::vector<ArchiveMember> (*list)(QIODevice& file) = nullptr;
    /// Only for archives, in place of `read`.
    Asset (*readMember)(QIODevice& file, const QString& member) = nullptr;
    bool givesPicture = false;
};

/// Null if no loader recognises the file.
const Loader* findLoader(QIODevice& file);
/// Throws if no loader recognises the file, or if a member is asked of a file that is no archive.
const Loader& loaderFor(QIODevice& file, const QString& member = {});

/// The content of a file, as yet without a name.
Asset load(QIODevice& file, const QString& member = {});

[[noreturn]] void failAsPickle();

} // namespace convscope::io
