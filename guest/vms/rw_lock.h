// A reader-writer lock. Waiters are not queued: whoever looks first after a release gets it.
#pragma once

#include "platform/platform.h"
#include "platform/probe.h"

namespace vms {

// The keys that name locks in steps and waits. Bucket b has 2b for its VMAs, 2b + 1 for its free
// ranges, and `taken_ranges` + b.
namespace lock_keys {
inline constexpr u64 shared_tables = 130;
inline constexpr u64 heap = 131;
inline constexpr u64 frame_list = 132;
inline constexpr u64 first_of_applications = 133;
inline constexpr u64 taken_ranges = 256;
}  // namespace lock_keys

struct LockWord {
    u32 readers = 0;
    u32 writer_plus_one = 0;  // the writing thread's id + 1, or 0
};

class FaultGate;

class RwLock {
public:
    explicit RwLock(u64 key) : key_(key) {}

    void lock_for_writing();
    void unlock_after_writing();
    void lock_for_reading();
    void unlock_after_reading();

    // For the fast paths. These never wait, pass no probe, and do not note who reads.
    [[nodiscard]] bool try_to_write();
    void end_writing();
    [[nodiscard]] bool try_to_read();
    void end_reading();

    bool is_written_by_caller() const;
    bool is_held_by_caller() const;

    // Notes whether the calling core means to keep the lock beyond its call.
    void set_held_by_hand(bool held);

    u64 key() const { return key_; }
    LockWord state() const { return state_.load(); }
    CoreSet reader_cores() const { return reader_cores_.load(); }
    CoreSet held_by_hand() const { return by_hand_.load(); }
    CoreSet holders() const;

    // Of a VMA lock: what keeps out the faults that do not take it.
    FaultGate* fault_gate = nullptr;

private:
    u64 key_;
    TrackedAtomic<LockWord, Field::lock_state> state_;
    // The lock itself needs just the count. This tells who reads, to show it and to catch misuse.
    TrackedAtomic<CoreSet, Field::lock_reader_cores> reader_cores_;
    TrackedAtomic<CoreSet, Field::lock_by_hand> by_hand_;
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

// For a lock that the application may have taken already, through the kernel API.
template <typename Guard>
class [[nodiscard]] UnlessHeld {
public:
    explicit UnlessHeld(RwLock& lock) {
        if (!lock.is_held_by_caller()) guard_.emplace(lock);
    }

private:
    std::optional<Guard> guard_;
};

}  // namespace vms
