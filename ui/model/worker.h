#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QPointer>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "kernels/launch.h"

namespace convscope {

/// A thread that does what the window must not wait for. For each key, the latest request wins.
class Worker : public QObject {
    Q_OBJECT

public:
    enum class Urgency {
        /// Once started, it gets a moment to finish before a newer request stops it, so that a drag shows
        /// frames.
        Now,
        /// The user waits for it, but an edit comes first.
        Soon,
        /// Gives way to anything more urgent, and starts again once that has paused.
        Idle,
    };
    using Failed = std::function<void(const QString&)>;

    Worker();
    ~Worker() override;

    /// Calls `work(progress)` on the worker's thread and then, if `client` still exists, `done(result)` or
    /// `failed(message)` on the window's.
    template <class Work, class Done>
    void request(QObject* client, const QString& topic, Urgency urgency, Work work, Done done,
                 Failed failed = {}) {
        enqueue(
            {{client, topic},
             client,
             urgency,
             [work = std::move(work), done = std::move(done)](Progress& progress) -> std::function<void()> {
                 return [done, result = work(progress)] { done(result); };
             },
             std::move(failed)});
    }

    void cancel(QObject* client, const QString& topic);
    /// How far that request has got, if it is running.
    std::optional<float> fractionOf(QObject* client, const QString& topic) const;
    /// Nothing is queued, running or about to be delivered.
    bool isIdle() const;
    /// Whether any of that is for `client`.
    bool worksFor(const QObject* client) const;
    /// Nothing while any other worker is at work. Two equal marks mean that none was between them.
    std::optional<uint64_t> quietMark() const;

private:
    using Key = std::pair<const QObject*, QString>;
    struct Request {
        Key key;
        QPointer<QObject> client;
        Urgency urgency;
        std::function<std::function<void()>(Progress&)> work;
        Failed failed;
    };
    struct Running {
        Key key;
        Urgency urgency;
        Progress progress;
        QElapsedTimer clock;
        bool resume = false;
    };

    void enqueue(Request request);
    void serve();

    mutable std::mutex mutex_;
    std::condition_variable wake_;
    std::list<Request> queue_;
    std::shared_ptr<Running> running_;
    /// For each urgency, when a request may start.
    std::map<Urgency, std::chrono::steady_clock::time_point> notBefore_;
    std::multiset<const QObject*> undelivered_;
    /// Requests begun plus requests ended, so it is odd during one.
    uint64_t turns_ = 0;
    bool stopping_ = false;
    std::thread thread_;
};

} // namespace convscope
