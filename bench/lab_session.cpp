// Does a GPU student's work in the real window, on a real GPU: lab_session FOLDER [--no-sweeps]
// It leaves the manual's pictures there, and the recorded timings that ConvScope comes with.

#include <cstdio>

#include "tests/lab/helpers.h"
#include "tests/support/lab_driver.h"

using namespace convscope;
using namespace convscope::lab;
using namespace convscope::test;

namespace {

class Session {
public:
    explicit Session(const QString& folder) : folder_(folder) {
        openBackend("cudnn", 0);
        ui_.choose({}, {"File", "Samples", "Coffee"});
        ui_.waitForTimings();
        lab_.toggle();
    }

    void climbLadders() {
        for (const StockWorkload& stock : stockWorkloads()) {
            ui_.pick("Work to time", stock.title);
            timed(stock.title, "Run the ladder");
            if (stock.title != "A layer of a network") continue;
            take("lab-ladder.png");
            ui_.showTab("Roofline");
            ui_.pick("How bytes are modelled", "Bytes: as each");
            inLight([this] { take("lab-roofline.png"); });
            ui_.showTab("Ladder");
        }
    }

    void sweep() {
        ui_.showTab("Sweep");
        ui_.pick("Host memory", "Pinned");
        for (const AxisInfo& axis : axisInfos()) {
            const bool ofNetworks = axis.axis == SweepAxis::Channels || axis.axis == SweepAxis::Batch;
            ui_.pick("Work to time", axis.kinds[0] == Kind::Matmul ? "A matrix"
                                     : ofNetworks                  ? "A layer"
                                                                   : "Filters on");
            ui_.pick("What to sweep over", axis.title);
            timed(axis.title, "Run the sweep");
            say(lab_.text("findings"));
            if (axis.axis == SweepAxis::MatrixSize) take("lab-sweep.png");
        }
        ui_.pick("Host memory", "Pageable");
        lab_.area().writeTimings(folder_.filePath("recorded.json"));
        ui_.settle();
    }

    void writeKernels() {
        ui_.showTab("Your kernel");
        ui_.pick("Work to time", "An activation");
        ui_.type("Time limit", "1");
        tryKernel(slowKernel(3), "time limit");
        ui_.type("Time limit", "5");

        ui_.pick("Work to time", "Step 2");
        const QString starter = starterCode(Kind::Conv);
        tryKernel(edited(starter, "real sum = 0;", "real total = 0;"), "does not compile");
        tryKernel(edited(starter, "sourceRow(top + r * DILATION_Y)", "sourceRow(top) + r"),
                  "read out of bounds");
        tryKernel(edited(starter, "map[row * WIDTH + column]", "map[size_t(row) * WIDTH * 99999 + column]"),
                  "illegal address");
        tryKernel(
            edited(starter, "sourceColumn(left + s * DILATION_X)", "sourceColumn(left + (x < 400 ? s : 0))"),
            "Wrong");
        inLight([this] { take("lab-wrong-kernel.png"); });
        tryKernel(starter, "✓");
        take("lab-kernel.png");
        lab_.toggle();
        ui_.waitForTimings();
        take("lab-column.png");
    }

private:
    static void say(const QString& line) {
        std::puts(line.toUtf8().constData());
        std::fflush(stdout);
    }

    void timed(const QString& what, const QString& button) {
        say(what + ": " + durationText(wallTime([&] { lab_.run(button); })));
    }

    void tryKernel(const QString& code, const QString& expected) {
        lab_.paste(code);
        lab_.editor().goToLine(1);
        timed("Your kernel", "Compile and run");
        say(lab_.text("verdict"));
        if (!lab_.text("verdict").contains(expected)) fail("The verdict should have said “%1”.", expected);
    }

    void inLight(const std::function<void()>& work) {
        ui_.choose({}, {"View", "Dark"});
        work();
        ui_.choose({}, {"View", "Dark"});
    }

    void take(const QString& name) {
        ui_.window().notices().hide();
        ui_.settle();
        if (!ui_.window().grab().save(folder_.filePath(name))) fail("Cannot write %1.", name);
    }

    QDir folder_;
    WindowDriver ui_{{"cpu", "cuda"}};
    LabDriver lab_{ui_};
};

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const std::optional<QString> failure = failureOf([] {
        WindowDriver::isolate();
        Session session(QApplication::arguments().value(1, "."));
        session.climbLadders();
        if (!QApplication::arguments().contains("--no-sweeps")) session.sweep();
        session.writeKernels();
    });
    if (failure) std::puts(failure->toUtf8().constData());
    return failure ? 1 : 0;
}
