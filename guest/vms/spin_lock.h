// A lock that the picture does not show. The subsystem passes no probe inside one, so a held core
// never has it. A system above the kernel API that does gives it a reason which says so.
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
