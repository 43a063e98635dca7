#pragma once

#include <QByteArray>

namespace convscope {

/// The GPU code of one .cu file. Empty if there is none of that name.
QByteArray readFatbin(const QString& module);

} // namespace convscope
