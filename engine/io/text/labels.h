#pragma once

#include <QStringList>

namespace convscope::io {

/// The names of classes as people keep them: one on each line, with or without its number or WordNet id, or
/// as a list or dictionary in JSON or Python.
QStringList parseLabels(const QString& text);
QStringList readLabels(const QString& path);

} // namespace convscope::io
