// A reader-writer lock. Waiters are not queued: whoever looks first after a release gets it.
#pragma once

#include "platform/platform.h"
#include "platform/probe.h"

namespace vms {

struct LockWord {
    u32 readers = 0;
    u32 writer_plus_one = 0;  // the writing thread's id + 1, or 0
};

class RwLock {
public:
    // `key` names the lock in steps and waits.
    explicit RwLock(u64 key) : key_(key) {}

    void lock_for_writing();
    void unlock_after_writing();
    void lock_for_reading();
    void unlock_after_reading();

    bool is_written_by_caller() const;

    u64 key() const { return key_; }
    LockWord state() const { return state_.load(); }
    CoreSet reader_cores() const { return reader_cores_.load(); }

private:
    u64 key_;
    TrackedAtomic<LockWord, Field::lock_state> state_;
    // Only for showing who reads; the lock itself needs just the count.
    TrackedAtomic<CoreSet, Field::lock_reader_cores> reader_cores_;
};

template <void (RwLock::*acquire)(), void (RwLock::*release)()>
class [[nodiscard]] LockGuard {
public:
    explicit LockGuard(RwLock& lock) : lock_(lock) { (lock_.*acquire)(); }
    ~LockGuard() { (lock_.*release)(); }
    LockGuard(const LockGuard&) = delete;
    LockGuard& operator=(const LockGuard&) = delete;

private:
    RwLock& lock_;
};

using WriteGuard = LockGuard<&RwLock::lock_for_writing, &RwLock::unlock_after_writing>;
using ReadGuard = LockGuard<&RwLock::lock_for_reading, &RwLock::unlock_after_reading>;

}  // namespace vms
