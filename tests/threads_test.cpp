// The engine under several threads at once, as the window uses it. Run it under ThreadSanitizer too.

#include <thread>

#include "engine/inspect/derivation.h"
#include "engine/inspect/statistics.h"
#include "engine/inspect/summary.h"
#include "engine/run/choose.h"
#include "engine/run/measure.h"
#include "kernels/threads.h"
#include "tests/support/pipelines.h"

using namespace convscope;
using namespace convscope::test;

class ThreadsTest : public QObject {
    Q_OBJECT

    static void onThreads(int count, const std::function<void(int)>& work) {
        std::vector<std::jthread> threads;
        threads.reserve(count);
        for (int thread = 0; thread < count; ++thread) threads.emplace_back(work, thread);
    }

private slots:
    void initTestCase() { qputenv("OMP_NUM_THREADS", "4"); }

    void everyPieceIsDoneOnce() {
        std::atomic<int> wrong = 0;
        onThreads(3, [&](int seed) {
            RandomSteps random(seed);
            for (int round = 0; round < 2000; ++round) {
                std::vector<int> visits(random.between(0, 300));
                forEach(std::ssize(visits), random.between(1, 40), [&](int64_t at) { ++visits[at]; });
                wrong += std::ranges::count(visits, 1) == std::ssize(visits) ? 0 : 1;
            }
        });
        QCOMPARE(wrong, 0);
    }

    void theTeamSharesTheWork() {
        std::atomic<int> arrived = 0;
        const QDeadlineTimer deadline(30'000);
        ThreadTeam::get().run(4, [&](int /*thread*/) {
            for (++arrived; arrived < 4 && !deadline.hasExpired();) std::this_thread::yield();
        });
        QCOMPARE(arrived, 4);
    }

    void runsShareACacheAndCanBeStopped() {
        RandomSteps random(11);
        std::vector<std::shared_ptr<const Plan>> plans;
        std::vector<Tensor> answers;
        for (int round = 0; round < 6; ++round) {
            for (const QString& steps :
                 {random.conv(), random.smallConv(), random.matmul(), random.layer(),
                  fill("normal:shape=1x16x90x%1 conv weights=random relu maxpool", 80 + round)}) {
                plans.push_back(std::make_shared<Plan>(makePlan(experimentOf(steps))));
                answers.push_back(resultOf(experimentOf(steps)));
            }
        }
        Cache cache(0.25, 8 << 20);
        Progress stoppable;
        std::atomic<int> wrong = 0;
        std::atomic<int> finished = 0;
        onThreads(4, [&](int thread) {
            RandomSteps choice(thread);
            const Backend cpu = openBackend("cpu", 0);
            Progress own;
            for (int round = 0; round < 60; ++round) {
                const int job = choice.between(0, static_cast<int>(plans.size()) - 1);
                const Plan& plan = *plans[job];
                if (thread == 0) stoppable.cancelled = false;
                if (thread == 1 && round % 3 == 0) stoppable.cancelled = true;
                if (thread == 2 && round % 10 == 0) cache.clear(hostDevice());
                Progress& progress = thread == 0 ? stoppable : own;
                try {
                    const Tensor result = evaluate(plan, plan.results.back(), cpu, cache, progress).tensor;
                    wrong += compare(result, answers[job], 1e-5).passed() ? 0 : 1;
                    const MapShape shape(result.shape());
                    wrong +=
                        Summary(result, 0, static_cast<int>(shape.maps), shape.bounds(), 2).isNull() ? 1 : 0;
                    wrong += Statistics::of(result).finite == result.count() ? 0 : 1;
                    wrong +=
                        Derivation::of(plans[job], plan.results.back(), cpu, cache, progress).operands.empty()
                            ? 1
                            : 0;
                    if (round % 12 == 0)
                        wrong +=
                            measure(plan, plan.results.back(), cpu, cache, progress, 0.001).verdict.passed()
                                ? 0
                                : 1;
                    ++finished;
                } catch (const Cancelled&) {
                    wrong += thread == 0 ? 0 : 1;
                }
            }
        });
        QCOMPARE(wrong, 0);
        QVERIFY(finished >= 180);
    }
};

QTEST_GUILESS_MAIN(ThreadsTest)
#include "threads_test.moc"
