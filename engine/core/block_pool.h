#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

#include "engine/core/device.h"

namespace convscope {

/// Keeps recently freed blocks for the next request of the same size. An edit needs the sizes that the
/// one before it freed, and fresh memory (page faults, or a driver call) costs more than a convolution.
class BlockPool {
public:
    /// `acquire` returns null when the memory has run out.
    BlockPool(std::function<void*(int64_t)> acquire, std::function<void(void*)> release, int64_t budget)
        : acquire_(std::move(acquire)), release_(std::move(release)), budget_(budget) {}

    /// Null when the memory has run out. The pool must outlive the block.
    Memory take(int64_t bytes) {
        void* block = reuse(bytes);
        if (block == nullptr) {
            // Idle blocks make way for a large new one, so that keeping them never raises the peak by much.
            if (bytes >= 16 << 20) shrinkTo(std::max<int64_t>(idleBytes() - bytes, 0));
            block = acquire_(bytes);
        }
        if (block == nullptr) {
            shrinkTo(0);
            block = acquire_(bytes);
        }
        if (block == nullptr) return nullptr;
        return {static_cast<std::byte*>(block), [this, bytes](std::byte* freed) { keep(freed, bytes); }};
    }

    int64_t idleBytes() const {
        const std::scoped_lock lock(mutex_);
        return idleBytes_;
    }

    void shrinkTo(int64_t bytes) {
        constexpr size_t mostBlocks = 64;
        const std::scoped_lock lock(mutex_);
        while (idleBytes_ > bytes || idle_.size() > mostBlocks) {
            release_(idle_.front().address);
            idleBytes_ -= idle_.front().bytes;
            idle_.pop_front();
        }
    }

private:
    struct Block {
        void* address;
        int64_t bytes;
    };

    void* reuse(int64_t bytes) {
        const std::scoped_lock lock(mutex_);
        const auto found = std::find_if(idle_.rbegin(), idle_.rend(),
                                        [&](const Block& block) { return block.bytes == bytes; });
        if (found == idle_.rend()) return nullptr;
        void* address = found->address;
        idle_.erase(std::next(found).base());
        idleBytes_ -= bytes;
        return address;
    }

    void keep(void* address, int64_t bytes) {
        {
            const std::scoped_lock lock(mutex_);
            idle_.push_back({address, bytes});
            idleBytes_ += bytes;
        }
        shrinkTo(budget_);
    }

    std::function<void*(int64_t)> acquire_;
    std::function<void(void*)> release_;
    int64_t budget_;
    mutable std::mutex mutex_;
    std::deque<Block> idle_;
    int64_t idleBytes_ = 0;
};

} // namespace convscope
