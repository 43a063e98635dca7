#include "engine/io/reference.h"

#include <QFileInfo>

namespace convscope::io {

Reference splitReference(const QString& reference) {
    if (QFileInfo::exists(reference)) return {reference, {}};
    for (qsizetype at = reference.lastIndexOf(u'#'); at > 0; at = reference.lastIndexOf(u'#', at - 1)) {
        if (QFileInfo(reference.first(at)).isFile()) return {reference.first(at), reference.sliced(at + 1)};
    }
    return {reference, {}};
}

size_t chooseName(const QStringList& names, const QString& wanted) {
    if (names.isEmpty()) fail(QObject::tr("It holds no tensors."));
    if (wanted.isEmpty() && names.size() == 1) return 0;
    if (const qsizetype index = names.indexOf(wanted); index >= 0) return index;

    constexpr qsizetype mostListed = 40;
    QString listed = names.mid(0, mostListed).join(", ");
    if (names.size() > mostListed) listed += fill(QObject::tr(" and %1 more"), names.size() - mostListed);
    if (wanted.isEmpty()) {
        fail(QObject::tr("It holds %1 tensors. Choose one with FILE#NAME: %2."), names.size(), listed);
    }
    fail(QObject::tr("It has no tensor named \"%1\". It holds: %2."), wanted, listed);
}

} // namespace convscope::io
