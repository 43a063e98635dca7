#include "ui/model/worker.h"

#include <QTimer>

#include "engine/core/error.h"
#include "engine/run/schedule.h"

namespace convscope {
namespace {

/// Of all the workers together.
struct Activity {
    std::mutex mutex;
    uint64_t turns = 0;
    uint64_t running = 0;

    void turn(uint64_t& ownTurns) {
        const std::scoped_lock lock(mutex);
        ++turns;
        running = ++ownTurns % 2 == 1 ? running + 1 : running - 1;
    }
} activity;

} // namespace

Worker::Worker() : thread_([this] { serve(); }) {}

Worker::~Worker() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
        if (running_) running_->progress.cancelled = true;
    }
    wake_.notify_one();
    thread_.join();
}

void Worker::enqueue(Request request) {
    constexpr qint64 graceMilliseconds = 120;
    const std::scoped_lock lock(mutex_);
    std::erase_if(queue_, [&](const Request& queued) { return queued.key == request.key; });
    if (running_ && running_->urgency != Urgency::Now) {
        const bool replaced = running_->key == request.key;
        if (replaced || request.urgency < running_->urgency) {
            running_->resume = !replaced && (running_->resume || !running_->progress.cancelled);
            running_->progress.cancelled = true;
        }
    } else if (running_ && running_->key == request.key) {
        QTimer::singleShot(std::max<qint64>(graceMilliseconds - running_->clock.elapsed(), 0), this,
                           [running = running_] { running->progress.cancelled = true; });
    }
    queue_.push_back(std::move(request));
    wake_.notify_one();
}

void Worker::cancel(QObject* client, const QString& topic) {
    const Key key{client, topic};
    const std::scoped_lock lock(mutex_);
    std::erase_if(queue_, [&](const Request& queued) { return queued.key == key; });
    if (running_ && running_->key == key) {
        running_->resume = false;
        running_->progress.cancelled = true;
    }
}

std::optional<float> Worker::fractionOf(QObject* client, const QString& topic) const {
    const std::scoped_lock lock(mutex_);
    if (!running_ || running_->key != Key{client, topic}) return std::nullopt;
    return running_->progress.fraction.load();
}

bool Worker::isIdle() const {
    const std::scoped_lock lock(mutex_);
    return queue_.empty() && !running_ && undelivered_.empty();
}

bool Worker::worksFor(const QObject* client) const {
    const std::scoped_lock lock(mutex_);
    return (running_ && running_->key.first == client) || undelivered_.contains(client) ||
           std::ranges::any_of(queue_,
                               [client](const Request& queued) { return queued.key.first == client; });
}

std::optional<uint64_t> Worker::quietMark() const {
    const std::scoped_lock lock(activity.mutex);
    return activity.running > turns_ % 2 ? std::nullopt : std::optional(activity.turns - turns_);
}

void Worker::serve() {
    std::unique_lock lock(mutex_);
    while (true) {
        wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
        if (stopping_) return;
        const auto next =
            std::min_element(queue_.begin(), queue_.end(),
                             [](const Request& a, const Request& b) { return a.urgency < b.urgency; });
        if (const auto from = notBefore_[next->urgency]; std::chrono::steady_clock::now() < from) {
            wake_.wait_until(lock, from);
            continue;
        }
        Request request = std::move(*next);
        queue_.erase(next);
        const auto running = running_ = std::make_shared<Running>();
        running->key = request.key;
        running->urgency = request.urgency;
        running->clock.start();

        lock.unlock();
        activity.turn(turns_);
        std::function<void()> deliver;
        bool stopped = false;
        try {
            const std::optional<QString> failure =
                failureOf([&] { deliver = request.work(running->progress); });
            if (failure && request.failed) deliver = [failed = request.failed, failure] { failed(*failure); };
        } catch (const Cancelled&) {
            stopped = true;
        }
        activity.turn(turns_);
        lock.lock();

        running_ = nullptr;
        // Longer than the gap between two frames of a drag, during which the cores are needed for painting.
        for (const Urgency lesser : {Urgency::Soon, Urgency::Idle}) {
            if (request.urgency < lesser)
                notBefore_[lesser] = std::chrono::steady_clock::now() + std::chrono::milliseconds(60);
        }
        if (stopped && running->resume) {
            queue_.push_front(std::move(request));
        } else if (deliver) {
            const auto waiting = undelivered_.insert(request.key.first);
            QMetaObject::invokeMethod(
                this,
                [this, waiting, client = request.client, deliver = std::move(deliver)] {
                    if (client) deliver();
                    const std::scoped_lock delivered(mutex_);
                    undelivered_.erase(waiting);
                },
                Qt::QueuedConnection);
        }
    }
}

} // namespace convscope
