// Takes the manual's pictures of the real window: screenshots FOLDER

#include <QtWidgets>
#include <cstdio>

#include "tests/support/window_driver.h"

using namespace convscope;
using namespace convscope::test;

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const QDir folder(QApplication::arguments().value(1, "."));
    const std::optional<QString> failure = failureOf([&] {
        WindowDriver::isolate();
        WindowDriver ui({}, {1600, 900});
        const auto take = [&](const QString& name) {
            ui.window().notices().hide();
            ui.waitForTimings();
            if (!ui.window().grab().save(folder.filePath(name))) fail("Cannot write %1.", name);
        };
        ui.choose({}, {"File", "Samples", "Coffee"});
        ui.type("sigma", "3");
        ui.type("wavelength", "14");
        ui.type("filters", "8");
        ui.find("Steps").setFocus();
        ui.bench().view.hover({2, {352, 262}});
        take("window.png");

        ui.choose({}, {"View", "Dark"});
        ui.bench().backends.show({"cpu"});
        ui.choose("Filters", {"random"});
        ui.type("filters", "6");
        ui.selectStep(2);
        for (const char* tab : {"Filters", "Explain"}) ui.showTab(tab);
        const std::vector<ValueRange>& ranges = ui.bench().results.leading()->each;
        ui.bench().view.reveal(
            {std::ranges::max_element(ranges, {}, &ValueRange::response) - ranges.begin(), {372, 270}});
        ui.bench().view.zoomBy(0.6);
        take("explain.png");
    });
    if (failure) std::puts(failure->toUtf8().constData());
    return failure ? 1 : 0;
}
