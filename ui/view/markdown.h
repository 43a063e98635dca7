#pragma once

#include <QTextDocument>

namespace convscope {

/// Gives a document that was read from Markdown the window's spacing and colours.
void styleMarkdown(QTextDocument& document);

} // namespace convscope
