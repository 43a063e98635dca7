#include "ui/lab/solo_runner.h"

namespace convscope {

SoloRunner::SoloRunner(Worker& engine) : engine_(engine) {
    // Long enough for the window to draw the last result before the next measurement begins.
    gate_.setInterval(10);
    connect(&gate_, &QTimer::timeout, this, [this] {
        const std::optional<uint64_t> mark = engine_.quietMark();
        if (!mark) return;
        gate_.stop();
        attempt_(*mark);
    });
}

void SoloRunner::begin(const QString& doing, double fraction, std::function<void(uint64_t)> attempt) {
    stop();
    attempt_ = std::move(attempt);
    doing_ = doing;
    fraction_ = fraction;
    gate_.start();
    emit changed();
}

void SoloRunner::stop() {
    ++ticket_;
    gate_.stop();
    if (!std::exchange(attempt_, nullptr)) return;
    engine_.cancel(this, {});
    emit changed();
}

} // namespace convscope
