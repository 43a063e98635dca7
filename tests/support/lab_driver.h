#pragma once

#include <QtWidgets>

#include "tests/support/window_driver.h"
#include "ui/lab/code_edit.h"
#include "ui/lab/lab_area.h"

namespace convscope::test {

/// Works the timing lab of a window.
struct LabDriver {
    WindowDriver& ui;

    Lab& lab() const { return ui.window().lab(); }
    LabArea& area() const { return ui.find<LabArea>({}); }
    CodeEdit& editor() const { return ui.find<CodeEdit>("Your kernel's code"); }
    QString text(const QString& label) const { return ui.find<QLabel>(label).text(); }

    void toggle() const { ui.choose({}, {"Run", "Timing lab"}); }

    void wait() const {
        if (!QTest::qWaitFor([this] { return !lab().runner().isBusy(); }, 240'000))
            fail("The lab did not finish: %1", lab().runner().doing());
        ui.settle();
    }

    void run(const QString& button) const {
        ui.click(button);
        wait();
    }

    /// Replaces the editor's text, as pasting would.
    void paste(const QString& code) const {
        editor().selectAll();
        editor().insertPlainText(code);
        ui.settle();
    }

    /// The text under a heading of the ladder's table. Throws if there is no such row or column.
    QString cell(const QString& rung, const QString& heading) const {
        const auto& table = ui.find<QTableWidget>("Ladder table");
        for (int row = 0; row < table.rowCount(); ++row) {
            for (int column = 0; column < table.columnCount(); ++column) {
                if (table.item(row, 0)->text() == rung &&
                    table.horizontalHeaderItem(column)->text() == heading)
                    return table.item(row, column)->text();
            }
        }
        fail("The ladder has no “%1” for %2.", heading, rung);
    }
};

} // namespace convscope::test
