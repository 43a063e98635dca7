#include "engine/gpu/fatbins.h"

#include <QFile>

namespace convscope {

QByteArray readFatbin(const QString& module) {
    QFile file(":/cuda/" + module + ".fatbin");
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace convscope
