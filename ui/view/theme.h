#pragma once

#include <QColor>
#include <QFont>
#include <QWidget>

namespace convscope {

struct Theme {
    bool dark;
    QColor window, panel, field, canvas, border, text, muted, accent, good, bad;
    /// For charts. They stay distinct under the common kinds of colour blindness.
    QColor blue, orange, grey;
};

const Theme& theme();

/// Sets the whole application's font, palette and style.
void applyTheme(bool dark, bool largeText);

/// The height of a line of text, by which every size is measured, so that large text enlarges the rest too.
inline int em(const QWidget* widget) {
    return widget->fontMetrics().height();
}

QFont scaledFont(QFont font, double factor, bool bold = false);

} // namespace convscope
