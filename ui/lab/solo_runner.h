#pragma once

#include <QTimer>

#include "ui/model/worker.h"

namespace convscope {

/// Runs one measurement at a time on the engine's thread, and only while no other thread of ours is at work.
/// One that another thread disturbed is thrown away and taken again.
class SoloRunner : public QObject {
    Q_OBJECT

public:
    explicit SoloRunner(Worker& engine);

    /// In place of any other. `doing` is for the user. `done` may start the next.
    template <class Work, class Done>
    void start(const QString& doing, double fraction, Work work, Done done) {
        begin(doing, fraction, [this, work, done](uint64_t mark) {
            engine_.request(
                this, {}, Worker::Urgency::Soon, work,
                [this, done, mark, ticket = ticket_](const auto& result) {
                    if (ticket != ticket_) return;
                    if (engine_.quietMark() != mark) return gate_.start();
                    attempt_ = nullptr;
                    done(result);
                    emit changed();
                },
                [this, ticket = ticket_](const QString& failure) {
                    if (ticket != ticket_) return;
                    stop();
                    emit failed(failure);
                });
        });
    }
    void stop();

    bool isBusy() const { return static_cast<bool>(attempt_); }
    const QString& doing() const { return doing_; }
    double fraction() const { return fraction_; }

signals:
    void changed();
    void failed(const QString& failure);

private:
    void begin(const QString& doing, double fraction, std::function<void(uint64_t)> attempt);

    Worker& engine_;
    std::function<void(uint64_t)> attempt_;
    /// Tells a result that was already on its way when its request was stopped.
    int ticket_ = 0;
    QString doing_;
    double fraction_ = 0;
    QTimer gate_;
};

} // namespace convscope
