#include "ui/view/markdown.h"

#include <QTextBlock>
#include <QTextTable>

#include "ui/view/theme.h"

namespace convscope {
namespace {

void styleTable(QTextTable& table, int gap) {
    QTextTableFormat format = table.format();
    format.setBorderCollapse(true);
    format.setBorder(0);
    format.setCellPadding(gap / 2.0);
    format.setBottomMargin(gap);
    table.setFormat(format);
    for (int cell = 0; cell < table.rows() * table.columns(); ++cell) {
        QTextTableCell each = table.cellAt(cell / table.columns(), cell % table.columns());
        QTextTableCellFormat lined = each.format().toTableCellFormat();
        lined.setBottomBorder(1);
        lined.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
        lined.setBottomBorderBrush(theme().border);
        each.setFormat(lined);
    }
}

} // namespace

void styleMarkdown(QTextDocument& document) {
    const int size = QFontInfo(document.defaultFont()).pixelSize();
    const int gap = 2 * size / 3;
    document.setIndentWidth(1.4 * size);
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        QTextBlockFormat format = block.blockFormat();
        const bool isCode = format.hasProperty(QTextFormat::BlockCodeFence);
        const bool endsCode = isCode && !block.next().blockFormat().hasProperty(QTextFormat::BlockCodeFence);
        const bool isTight = cursor.currentTable() != nullptr || (isCode && !endsCode);
        format.setTopMargin(format.headingLevel() > 0 && block != document.begin() ? size : 0);
        format.setBottomMargin(isTight ? 0 : block.textList() != nullptr ? gap / 2 + 1 : gap);
        format.setLineHeight(size / 5.0, QTextBlockFormat::LineDistanceHeight);
        format.setNonBreakableLines(false);
        if (isCode) format.setBackground(theme().field);
        cursor.setBlockFormat(format);

        for (const QTextLayout::FormatRange& range : block.textFormats()) {
            QTextCharFormat letters = range.format;
            // A link's title would be a tooltip, and those load pictures from anywhere.
            letters.clearProperty(QTextFormat::TextToolTip);
            if (letters.isAnchor()) letters.setForeground(theme().accent);
            if (format.headingLevel() > 0) {
                letters.clearProperty(QTextFormat::FontSizeAdjustment);
                letters.setProperty(QTextFormat::FontPixelSize,
                                    size + std::max(7 - 2 * format.headingLevel(), 1) * size / 12);
                letters.setFontWeight(QFont::DemiBold);
            } else if (letters.fontFixedPitch() || isCode) {
                letters.clearProperty(QTextFormat::FontPointSize);
                letters.setProperty(QTextFormat::FontPixelSize, size - 1);
            }
            cursor.setPosition(block.position() + range.start);
            cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
            cursor.setCharFormat(letters);
        }
    }
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) styleTable(*table, gap);
    }
}

} // namespace convscope
