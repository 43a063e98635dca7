// Times the real window: edits to pixels, panning and zooming, stalls, and each panel and file on small and
// large inputs. Its arguments are a back end and any of: edits, zoom, network, features.

#include <QtWidgets>
#include <cstdio>

#include "tests/support/window_driver.h"
#include "ui/editors/weights_table.h"
#include "ui/network/overview_area.h"
#include "ui/network/prediction_panel.h"

using namespace convscope;
using namespace convscope::test;

namespace {

void report(const QString& what, std::vector<double> seconds) {
    std::ranges::sort(seconds);
    const auto at = [&](double share) {
        return durationText(seconds[static_cast<size_t>(share * static_cast<double>(seconds.size() - 1))]);
    };
    std::puts(fill("| %1 | %2 | %3 |", what, at(0.5), seconds.size() >= 20 ? at(0.95) : QString())
                  .toUtf8()
                  .constData());
    std::fflush(stdout);
}

void reportPeakMemory() {
    QFile status("/proc/self/status"); // Linux only
    if (!status.open(QIODevice::ReadOnly)) return;
    const double kilobytes =
        QRegularExpression(R"(VmHWM:\s*(\d+))").match(status.readAll()).captured(1).toDouble();
    std::puts(fill("| peak memory up to here | %1 | |", bytesText(1024 * kilobytes)).toUtf8().constData());
}

/// Notes the longest that the event loop is kept from a timer that is due every millisecond.
class StallWatch {
public:
    StallWatch() {
        QObject::connect(&timer_, &QTimer::timeout, [this] {
            longest_ = std::max(longest_, static_cast<double>(clock_.nsecsElapsed()) / 1e9);
            clock_.start();
        });
        timer_.setTimerType(Qt::PreciseTimer);
        timer_.start(1);
        clock_.start();
    }
    double longest() const { return longest_; }

private:
    QTimer timer_;
    QElapsedTimer clock_;
    double longest_ = 0;
};

/// From `act` until the canvas has been painted, in full detail, with other maps than before.
double timeToPixels(MapCanvas& canvas, const std::function<void()>& act) {
    const std::weak_ptr<const Maps> before = canvas.look().maps;
    QEventLoop loop;
    QObject::connect(&canvas, &MapCanvas::drawnInFull, &loop, [&] {
        if (canvas.look().maps != before.lock()) loop.quit();
    });
    QTimer::singleShot(0, &loop, act);
    return wallTime([&] { loop.exec(); });
}

/// The time to make and paint each of 120 frames, at 60 a second.
std::vector<double> timeFrames(const std::function<void(int)>& makeFrame) {
    std::vector<double> times;
    for (int frame = 0; frame < 120; ++frame) {
        QEventLoop loop;
        QTimer::singleShot(16, Qt::PreciseTimer, &loop, &QEventLoop::quit);
        times.push_back(wallTime([&] {
            makeFrame(frame);
            QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
        }));
        loop.exec();
    }
    return times;
}

QString photoOfSize(const WindowDriver& ui, int height, int width) {
    QString path = ui.pathOf(fill("%1.jpg", width));
    QImage(":/samples/coffee.png")
        .scaled(width, height, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
        .save(path, nullptr, 92);
    return path;
}

void editWeights(WindowDriver& ui, const QString& backend, int height, int width) {
    ui.load("uniform:shape=1x3x8x8 conv weights=random:filters=16 relu");
    ui.drop({photoOfSize(ui, height, width)});
    ui.showTab("Filters");
    ui.waitForTimings();
    WeightsModel& weights = ui.find<WeightsTable>("Weights").weights();
    const StallWatch watch;
    std::vector<double> times;
    times.reserve(100);
    for (int edit = 0; edit < 100; ++edit) {
        times.push_back(timeToPixels(ui.canvas(backend), [&] {
            weights.setData(weights.index(1, 1), toText(edit / 100.0), Qt::EditRole);
        }));
    }
    report(fill("weight edit to pixels, %1, 16 filters", Shape{height, width}), times);
    report("longest stall meanwhile", {watch.longest()});
}

void panAndZoom(WindowDriver& ui, const QString& backend) {
    ui.load("uniform:shape=1x3x8x8 conv weights=random:filters=512");
    ui.drop({photoOfSize(ui, 270, 480)});
    ui.waitForTimings();
    ViewState& view = ui.bench().view;
    const StallWatch watch;
    for (const bool zooms : {true, false}) {
        const std::vector<double> times = timeFrames([&](int frame) {
            view.look(zooms ? std::pow(1.04, frame) : 6, {zooms ? 0.5 : 0.2 + frame / 200.0, 0.5});
        });
        report(fill("a frame of %1, %2 maps a pane", QString(zooms ? "zooming" : "panning"),
                    ui.canvas(backend).tiles().size()),
               times);
    }
    report("longest stall meanwhile", {watch.longest()});
    view.look(1, {});
}

/// 100 blocks of conv, add and relu, on 56×56 maps.
void browseNetwork(WindowDriver& ui) {
    QString steps = "uniform:shape=1x3x56x56 conv weights=random:filters=32 as=n0";
    for (int block = 1; block <= 100; ++block)
        steps += fill(" conv weights=normal:shape=32x32x3x3,std=0.01,seed=%1 add with=n%2 relu as=n%1", block,
                      block - 1);
    ui.load(steps + " mean axis=2,3 flatten matmul with=normal");
    ui.selectStep(1);
    ui.showTab("Filters");
    ui.waitForTimings();
    const StallWatch watch;
    ui.click("Overview");
    const LayersModel& layers = ui.window().findChild<OverviewArea*>()->layers();
    report("overview of 305 steps, with all times", {wallTime([&] {
               while (!layers.isComplete()) QTest::qWait(1);
           })});
    QScrollBar& bar = *ui.find<QTableView>("Layers").verticalScrollBar();
    report("a frame of scrolling it",
           timeFrames([&](int frame) { bar.setValue(bar.maximum() * frame / 120); }));
    ui.click("Overview");
    WeightsModel& weights = ui.find<WeightsTable>("Weights").weights();
    const auto& prediction = ui.find<PredictionPanel>("Prediction");
    std::vector<double> times(20);
    for (size_t edit = 0; edit < times.size(); ++edit) {
        times[edit] = wallTime([&] {
            weights.setData(weights.index(1, 1), toText(edit + 1), Qt::EditRole);
            while (!prediction.isUpToDate()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        });
    }
    report("edit of its first weight to the prediction", times);
    report("longest stall meanwhile", {watch.longest()});
}

void timeFeatures(WindowDriver& ui, int height, int width) {
    const QString size = toText(Shape{height, width});
    const QString photo = photoOfSize(ui, height, width);
    ui.load("uniform:shape=1x3x8x8 conv weights=random:filters=8,size=5 relu");
    ui.waitForTimings();
    const StallWatch watch;
    const auto time = [&](const QString& what, const std::function<void()>& act) {
        report(what + ", " + size, {wallTime([&] {
                   act();
                   ui.settle();
               })});
        ui.waitForTimings();
    };
    time("drop a JPEG, to 8 maps", [&] { ui.drop({photo}); });
    for (const char* tab : {"Explain", "As matmul", "Histogram", "Spectrum", "Values"})
        time(tab, [&] { ui.showTab(tab); });
    ui.showTab("Timings");
    time("change the colours", [&] { ui.bench().view.setStyle({.scheme = 1}); });
    time("save", [&] { ui.window().file().saveTo(ui.pathOf("e.convscope")); });
    for (const char* name : {"result.npy", "result.png"}) {
        time(fill("export %1", QString(name)), [&] {
            ui.window().exporter().writeResult(ui.pathOf(name));
            while (!ui.notice().contains(name)) QTest::qWait(1);
        });
    }
    report("longest stall meanwhile", {watch.longest()});
}

} // namespace

int main(int argc, char** argv) {
    QElapsedTimer sinceStart;
    sinceStart.start();
    const QApplication application(argc, argv);
    QLoggingCategory::setFilterRules("qt.gui.*=false");
    const QString backend = QApplication::arguments().value(1, "cpu");
    const std::optional<QString> failure = failureOf([&] {
        WindowDriver::isolate();
        std::puts(fill("| window, `%1` | median | 95th percentile |\n| --- | --: | --: |", backend)
                      .toUtf8()
                      .constData());
        {
            MainWindow window;
            timeToPixels(window.findChild<ResultPane*>("cpu")->canvas(), [&] { window.show(); });
            report("start to the first maps", {static_cast<double>(sinceStart.nsecsElapsed()) / 1e9});
        }
        // As the window starts on a PC with and without a GPU.
        WindowDriver ui(backend == "cpu" ? QStringList{"cpu-naive", "cpu"} : QStringList(), {1920, 1080});
        const auto wants = [parts = QApplication::arguments().mid(2)](const char* part) {
            return parts.isEmpty() || parts.contains(part);
        };
        if (wants("edits")) {
            editWeights(ui, backend, 1080, 1920);
            editWeights(ui, backend, 2160, 3840);
            reportPeakMemory();
        }
        ui.bench().backends.show({"cpu", backend == "cpu" ? "auto" : backend});
        if (wants("zoom")) panAndZoom(ui, backend);
        ui.bench().backends.show({backend});
        if (wants("network")) browseNetwork(ui);
        if (wants("features")) {
            timeFeatures(ui, 427, 641);
            timeFeatures(ui, 3000, 4000);
        }
    });
    if (failure) std::puts(failure->toUtf8().constData());
    return failure ? 1 : 0;
}
