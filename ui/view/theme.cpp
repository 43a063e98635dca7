#include "ui/view/theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QStyleFactory>
#include <QToolTip>

namespace convscope {
namespace {

const Theme darkTheme{true,     0x16181d, 0x1e2128, 0x2a2e37, 0x0e0f12, 0x363b46, 0xe8eaee,
                      0x9ba3b2, 0x6aa9ff, 0x5fd39a, 0xff8a80, 0x56b4e9, 0xe69f00, 0x7d8594};
const Theme lightTheme{false,    0xeceef2, 0xffffff, 0xf1f3f6, 0xf7f8fa, 0xd0d5dd, 0x1b1f27,
                       0x5b6473, 0x1a66d0, 0x137a48, 0xc42b1c, 0x0072b2, 0xd58a00, 0x98a0ad};
const Theme* currentTheme = &darkTheme;

constexpr const char* styleRules = R"(
    QToolBar { background: $window; border: none; spacing: 3px; padding: 3px 6px; }
    QToolBar::separator { background: $border; width: 1px; margin: 5px 6px; }
    QMenuBar, QStatusBar, QSplitter::handle { background: $window; }
    QStatusBar::item { border: none; }
    QMenu { background: $field; border: 1px solid $border; padding: 3px; }
    QMenu::item { padding: 4px 18px 4px 12px; border-radius: 4px; }
    QMenu::item:selected { background: $accent; color: $panel; }
    QMenu::item:disabled { color: $grey; }
    QMenu::indicator { left: 5px; }
    QMenu::separator { background: $border; height: 1px; margin: 3px 6px; }
    QToolButton { border: 1px solid transparent; border-radius: 5px; padding: 2px 4px; }
    QPushButton { background: $field; border: 1px solid $border; border-radius: 5px; padding: 3px 9px; }
    QToolButton:hover, QPushButton:hover { background: $border; }
    QToolButton:checked, QPushButton:checked { background: $field; border-color: $accent; color: $accent; }
    QToolButton:focus, QPushButton:focus { border-color: $text; }
    QPushButton[primary="true"]:enabled { background: $accent; border-color: $accent; color: $panel; font-weight: 600; }
    QPushButton[primary="true"]:hover, QPushButton[primary="true"]:focus { border-color: $text; }
    QToolButton::menu-indicator { image: none; }
    QPushButton::menu-indicator { subcontrol-position: right center; right: 4px; }
    QPushButton[field="true"] { text-align: left; }
    QFrame[card="true"], QTabWidget::pane { background: $panel; border: none; border-radius: 7px; }
    QFrame[notice="true"] { background: $panel; border: 1px solid $accent; border-radius: 7px; }
    QFrame[notice="true"][problem="true"] { border-color: $bad; }
    QLabel[muted="true"] { color: $muted; }
    QLabel[heading="true"] { font-weight: 600; }
    QScrollArea, QScrollArea > QWidget > QWidget[plain="true"], QListView, QTableView { background: transparent; border: none; }
    QComboBox QListView { background: $field; }
    QHeaderView, QHeaderView::section, QTableCornerButton::section { background: $panel; color: $muted; border: none; }
    QHeaderView::section { padding: 1px 5px; }
    QTabBar::tab { color: $muted; padding: 4px 11px; border-bottom: 2px solid transparent; }
    QTabBar::tab:hover, QTabBar::tab:selected { color: $text; }
    QTabBar::tab:selected { border-color: $accent; }
    QTabBar::tab:selected:focus { background: $field; }
    QProgressBar { background: transparent; border: none; max-height: 3px; }
    QProgressBar::chunk { background: $accent; }
    QScrollBar { background: transparent; }
    QScrollBar:vertical { width: 10px; }
    QScrollBar:horizontal { height: 10px; }
    QScrollBar::handle { background: $border; border-radius: 3px; margin: 2px; min-width: 24px; min-height: 24px; }
    QScrollBar::handle:horizontal { min-height: 0; }
    QScrollBar::handle:vertical { min-width: 0; }
    QScrollBar::add-line, QScrollBar::sub-line, QScrollBar::add-page, QScrollBar::sub-page { width: 0; height: 0; background: none; }
)";

QPalette paletteOf(const Theme& colors) {
    QPalette palette(colors.field, colors.window);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.grey);
    }
    for (const auto role : {QPalette::Base, QPalette::AlternateBase, QPalette::ToolTipBase})
        palette.setColor(role, colors.field);
    palette.setColor(QPalette::PlaceholderText, colors.grey);
    palette.setColor(QPalette::Highlight, colors.accent);
    palette.setColor(QPalette::Link, colors.accent);
    palette.setColor(QPalette::HighlightedText, colors.dark ? colors.canvas : colors.panel);
    return palette;
}

} // namespace

const Theme& theme() {
    return *currentTheme;
}

void applyTheme(bool dark, bool largeText) {
    if (QApplication::font().family() != "Inter") {
        for (const char* file : {":/fonts/Inter-Regular.otf", ":/fonts/Inter-SemiBold.otf"})
            QFontDatabase::addApplicationFont(file);
        QApplication::setStyle(QStyleFactory::create("Fusion"));
    }
    currentTheme = dark ? &darkTheme : &lightTheme;
    const Theme& colors = theme();
    QString rules = styleRules;
    const std::pair<const char*, QColor> named[] = {
        {"$window", colors.window}, {"$panel", colors.panel}, {"$field", colors.field},
        {"$border", colors.border}, {"$text", colors.text},   {"$muted", colors.muted},
        {"$accent", colors.accent}, {"$bad", colors.bad},     {"$grey", colors.grey}};
    for (const auto& [name, color] : named) rules.replace(name, color.name());

    QFont font("Inter");
    font.setPixelSize(largeText ? 17 : 13);
    font.setHintingPreference(QFont::PreferVerticalHinting);
    QApplication::setFont(font);
    QApplication::setPalette(paletteOf(colors));
    QToolTip::setPalette(paletteOf(colors));
    qApp->setStyleSheet(rules); // last, since it makes every widget take up the rest
    QApplication::setFont(
        font); // again: on Windows, the first style sheet brings back the system's menu font
}

QFont scaledFont(QFont font, double factor, bool bold) {
    font.setPixelSize(std::max(qRound(QFontInfo(font).pixelSize() * factor), 1));
    font.setWeight(bold ? QFont::DemiBold : QFont::Normal);
    return font;
}

} // namespace convscope
