#pragma once

#include <QAbstractItemModelTester>
#include <QtWidgets>

#include "tests/support/window_driver.h"

namespace convscope::test {

/// Gives each test a fresh window, and fails it if Qt warns of anything that we did wrong.
class WindowFixture : public QObject {
    Q_OBJECT

protected:
    std::unique_ptr<WindowDriver> ui;

    static Tensor ones(const Shape& shape) {
        return Tensor::of(shape, std::vector<double>(elementCount(shape), 1));
    }
    QString text(const QString& label) const { return ui->find<QLabel>(label).text(); }

private slots:
    void init() {
        QTest::failOnWarning(
            QRegularExpression("QObject|QLayout|QPainter|QWidget|QString|QUndo|[Ss]tyle ?sheet"));
        WindowDriver::isolate();
        VERIFY_NO_ERROR(ui = std::make_unique<WindowDriver>());
    }
    void cleanup() { ui.reset(); }
};

} // namespace convscope::test
