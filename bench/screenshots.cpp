// Takes the manual's pictures of the real window: screenshots FOLDER [resnet18.onnx LABELS]

#include <QtWidgets>
#include <cstdio>

#include "tests/support/window_driver.h"
#include "ui/network/overview_area.h"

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

        ui.bench().restore(exampleExperiment());
        ui.window().file().openCopy(":/lessons/04-edges.convscope");
        ui.settle();
        ui.bench().view.pin({0, {292, 372}});
        take("lesson.png");

        ui.choose({}, {"View", "Dark"});
        ui.bench().restore(exampleExperiment());
        ui.choose({}, {"File", "Samples", "Coffee"});
        ui.selectStep(1);
        ui.showTab("Settings");
        ui.type("sigma", "6");
        ui.type("wavelength", "30");
        Experiment mistaken = withSetting(ui.document().experiment(), 1, "border", "symmetric").experiment;
        mistaken.steps.resize(2);
        ui.click("Compare");
        ui.pick("How to compare", "Difference");
        ui.drop({ui.write("mine.npy", resultOf(mistaken))}, &ui.canvas("A"));
        take("diagnosis.png");

        // A model and its labels, which are too large to keep here.
        const QStringList network = QApplication::arguments().mid(2);
        if (network.isEmpty()) return;
        ui.bench().restore(exampleExperiment());
        ui.drop(network);
        ui.showTab("Filters");
        ui.click("Overview");
        while (!ui.window().findChild<OverviewArea*>()->layers().isComplete()) QTest::qWait(10);
        take("overview.png");
    });
    if (failure) std::puts(failure->toUtf8().constData());
    return failure ? 1 : 0;
}
