#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <thread>
#include <vector>

// Work on all cores, which never waits for a core that is not free.
//
// An OpenMP region ends only when all its threads have turned up. While another program held one of two
// cores, that made a network of small layers many times slower. Here, whoever turns up shares the work.

namespace convscope {

class ThreadTeam {
public:
    /// Never destroyed, since its threads may be waiting on it when the program ends.
    static ThreadTeam& get() {
        static auto* const team = new ThreadTeam;
        return *team;
    }

    int size() const { return static_cast<int>(seats_.size()) + 1; }

    /// Calls `work(0)` here, and `work(1)` to `work(threads - 1)` on those helpers that start before it
    /// returns. So each call must go on until no work is left. It must not throw.
    void run(int threads, const std::function<void(int)>& work) {
        if (threads <= 1 || taken_.exchange(true)) return work(0);
        work_ = &work;
        const int helpers = std::min(threads, size()) - 1;
        for (int helper = 0; helper < helpers; ++helper) seats_[helper].change(Idle, Invited);
        work(0);
        for (int helper = 0; helper < helpers; ++helper) {
            if (!seats_[helper].change(Invited, Idle)) seats_[helper].waitWhile(Working);
        }
        taken_ = false;
    }

private:
    enum State : int { Idle, Invited, Working };

    struct alignas(128) Seat {
        std::atomic<int> state = Idle;

        bool change(int from, State to) {
            if (!state.compare_exchange_strong(from, to)) return false;
            state.notify_all();
            return true;
        }
        /// Waking from sleep takes as long as a small layer does, so it stays awake for the usual gap between
        /// two.
        void waitWhile(State unwanted) const {
            const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
            // The count is for MinGW, whose clock can stand still for 16 ms.
            for (int looks = 0; looks < 50'000 && state == unwanted; ++looks) {
                if (std::chrono::steady_clock::now() >= patience) break;
            }
            state.wait(unwanted);
        }
    };

    static int wantedThreads() {
        const char* const named = std::getenv("OMP_NUM_THREADS"); // NOLINT(concurrency-mt-unsafe)
        const long count = named != nullptr ? std::strtol(named, nullptr, 10) : 0;
        return static_cast<int>(
            std::clamp<long>(count > 0 ? count : std::thread::hardware_concurrency(), 1, 256));
    }

    ThreadTeam() : seats_(wantedThreads() - 1) {
        for (int thread = 1; thread < size(); ++thread)
            std::thread([this, thread] { serve(thread); }).detach();
    }

    [[noreturn]] void serve(int thread) {
        for (Seat& seat = seats_[thread - 1];;) {
            seat.waitWhile(Idle);
            if (!seat.change(Invited, Working)) continue;
            (*work_)(thread);
            seat.change(Working, Idle);
        }
    }

    std::vector<Seat> seats_;
    /// A second caller works alone.
    std::atomic<bool> taken_ = false;
    const std::function<void(int)>* work_ = nullptr;
};

/// Calls `work(first, end, thread)` for pieces of 0..count, each at most `piece` long. It must not throw.
template <class Work>
void forPieces(int64_t count, int64_t piece, const Work& work) {
    if (count <= piece) return work(int64_t{0}, count, 0);
    std::atomic<int64_t> next = 0;
    ThreadTeam& team = ThreadTeam::get();
    team.run(static_cast<int>(std::min<int64_t>(team.size(), (count - 1) / piece + 1)), [&](int thread) {
        for (int64_t first = 0; (first = next.fetch_add(piece)) < count;)
            work(first, std::min(first + piece, count), thread);
    });
}

/// Calls `work(index)` for each of 0..count. A thread takes `piece` of them at a time.
template <class Work>
void forEach(int64_t count, int64_t piece, const Work& work) {
    forPieces(count, piece, [&](int64_t first, int64_t end, int /*thread*/) {
        for (int64_t index = first; index < end; ++index) work(index);
    });
}

} // namespace convscope
