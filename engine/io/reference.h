#pragma once

#include <QStringList>

#include "engine/core/error.h"

namespace convscope::io {

struct Reference {
    QString path;
    /// Empty if the reference names none.
    QString member;
};

/// Both a path and a member may hold '#', so the path is the longest part that exists.
Reference splitReference(const QString& reference);

/// The index of `wanted`, or of the only name if `wanted` is empty. The error lists the names.
size_t chooseName(const QStringList& names, const QString& wanted);

template <class Members>
size_t chooseMember(const Members& members, const QString& wanted) {
    QStringList names;
    for (const auto& member : members) names << member.name;
    return chooseName(names, wanted);
}

} // namespace convscope::io
