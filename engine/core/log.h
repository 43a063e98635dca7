#pragma once

#include <QString>

// A small record of starts, hardware and problems, for whoever looks after the PC. It never leaves the PC.

namespace convscope {

/// Until this is called, nothing is kept. From then on, Qt's warnings are kept too.
void startLog();
/// From any thread. A log that cannot be written is no error.
void writeLog(const QString& line);

QString logPath();
/// Oldest line first.
QString readLog();

} // namespace convscope
