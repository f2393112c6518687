#include "vms/rw_lock.h"

namespace vms {
namespace {

LockWord written_by_caller() { return {.writer_plus_one = platform::current_thread() + 1}; }

}  // namespace

HOT_PATH void RwLock::lock_for_writing() {
    verify(!is_written_by_caller(), "taking a lock that the caller holds", key_);
    probe(Probe::lock_write, key_);
    while (!try_to_write()) {
        platform::wait_until({platform::WaitKind::lock, key_}, [this] {
            const LockWord word = state();
            return word.readers == 0 && word.writer_plus_one == 0;
        });
    }
}

HOT_PATH void RwLock::unlock_after_writing() {
    verify(is_written_by_caller(), "releasing a lock that the caller does not hold", key_);
    probe(Probe::lock_release, key_);
    end_writing();
}

void RwLock::lock_for_reading() {
    verify(!is_written_by_caller(), "taking a lock that the caller holds", key_);
    probe(Probe::lock_read, key_);
    while (!try_to_read()) {
        platform::wait_until({platform::WaitKind::lock, key_},
                             [this] { return state().writer_plus_one == 0; });
    }
    reader_cores_.update([](CoreSet& cores) { cores |= only(platform::current_core()); });
}

void RwLock::unlock_after_reading() {
    verify(state().readers > 0, "releasing a lock that has no readers", key_);
    probe(Probe::lock_release, key_);
    reader_cores_.update([](CoreSet& cores) { cores &= ~only(platform::current_core()); });
    end_reading();
}

bool RwLock::try_to_write() { return state_.compare_and_swap({}, written_by_caller()); }

void RwLock::end_writing() {
    state_.store({});
    platform::wake_waiters({platform::WaitKind::lock, key_});
}

bool RwLock::try_to_read() {
    const auto join_readers = [](LockWord& word) {
        word.readers++;
        return word.writer_plus_one == 0;
    };
    return state_.try_update(join_readers).has_value();
}

void RwLock::end_reading() {
    state_.update([](LockWord& word) { word.readers--; });
    platform::wake_waiters({platform::WaitKind::lock, key_});
}

bool RwLock::is_written_by_caller() const {
    return state().writer_plus_one == written_by_caller().writer_plus_one;
}

bool RwLock::is_held_by_caller() const {
    const LockWord word = state();
    if (word.readers == 0 && word.writer_plus_one == 0) [[likely]]
        return false;
    return (holders() & only(platform::current_core())) != 0;
}

CoreSet RwLock::holders() const {
    const u32 writer = state().writer_plus_one - 1;
    return reader_cores() | (writer < max_cores ? only(writer) : 0);
}

void RwLock::set_held_by_hand(bool held) {
    const CoreSet self = only(platform::current_core());
    by_hand_.update([&](CoreSet& cores) { cores = held ? cores | self : cores & ~self; });
}

}  // namespace vms
