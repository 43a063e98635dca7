#pragma once

#include <condition_variable>
#include <thread>

#include "engine/backends/kernel.h"

namespace convscope::lab {

/// Stops a kernel as soon as its progress shows that it will overrun, and passes on a stop from the user.
class Pacer {
public:
    Pacer(Progress& outer, double limit) : outer_(outer), limit_(limit), thread_([this] { watch(); }) {}
    ~Pacer() {
        {
            const std::scoped_lock lock(mutex_);
            ended_ = true;
        }
        wake_.notify_one();
        thread_.join();
    }

    Progress& progress() { return inner_; }
    double overrun() const { return overrun_; }

    Kernel watching(Kernel kernel) {
        kernel.suits = kernel.covers;
        kernel.prepare = [this, prepare = kernel.prepare](const Problem& problem, const Job& job) {
            Launch launch = prepare(problem, job);
            // Only the first run, so that nothing is added to those that are timed.
            launch.run = [this, run = launch.run](const Operands& operands, Progress& progress) {
                if (std::exchange(hasRun_, true)) return run(operands, progress);
                progress.fraction = 0;
                began_ = now();
                run(operands, progress);
                began_ = 0;
            };
            return launch;
        };
        return kernel;
    }

private:
    static double now() {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    void watch() {
        std::unique_lock lock(mutex_);
        while (!wake_.wait_for(lock, std::chrono::milliseconds(25), [this] { return ended_; })) {
            const double began = began_;
            const double elapsed = began > 0 ? now() - began : 0;
            const double fraction = inner_.fraction;
            if (!inner_.cancelled && elapsed > limit_ / 10 && fraction > 0 && elapsed / fraction > limit_)
                overrun_ = elapsed / fraction;
            if (outer_.cancelled || overrun_ > 0) inner_.cancelled = true;
        }
    }

    Progress& outer_;
    Progress inner_;
    double limit_;
    bool hasRun_ = false;
    std::atomic<double> began_ = 0;
    std::atomic<double> overrun_ = 0;
    std::mutex mutex_;
    std::condition_variable wake_;
    bool ended_ = false;
    std::thread thread_;
};

} // namespace convscope::lab
