// A lock for a few instructions. No probe may stand inside it, so a held core never has one.
#pragma once

#include <atomic>
#include <mutex>

#include "platform/platform.h"

namespace vms {

class SpinLock {
public:
    constexpr explicit SpinLock(platform::WaitReason reason) noexcept : reason_(reason) {}

    void lock() {
        while (locked_.exchange(true)) platform::wait_until(reason_, [this] { return !locked_; });
    }

    void unlock() {
        locked_ = false;
        platform::wake_waiters(reason_);
    }

private:
    platform::WaitReason reason_;
    std::atomic<bool> locked_ = false;
};

using SpinGuard = std::lock_guard<SpinLock>;

}  // namespace vms
