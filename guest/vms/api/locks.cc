#include "vms/api/api.h"
#include "vms/api/checks.h"

namespace vms::api {

RwLock& pt_high_mutex(AddressSpace& space) { return space.page_table.shared_tables_lock(); }

Result<RwLock*> vma_lock(AddressSpace& space, VirtAddr address) {
    return &TRY(bucket_of(space, Range::of(address, 1)))->vmas.lock();
}

Result<RwLock*> free_ranges_lock(AddressSpace& space, VirtAddr address) {
    return &TRY(bucket_of(space, Range::of(address, 1)))->free_ranges.lock();
}

Result<> read_lock(RwLock& lock) {
    // A mutex has no readers.
    if (lock.key() == lock_keys::shared_tables) return write_lock(lock);
    TRY(require_not_held(lock));
    lock.lock_for_reading();
    lock.set_held_by_hand(true);
    return {};
}

Result<> write_lock(RwLock& lock) {
    TRY(require_not_held(lock));
    lock.lock_for_writing();
    // We cannot know what the application will change.
    if (lock.fault_gate != nullptr) lock.fault_gate->close(platform::layout().mappable);
    lock.set_held_by_hand(true);
    return {};
}

Result<> unlock(RwLock& lock) {
    TRY(require_held(lock));
    if (lock.is_written_by_caller()) {
        if (lock.fault_gate != nullptr) lock.fault_gate->open();
        lock.unlock_after_writing();
    } else {
        lock.unlock_after_reading();
    }
    lock.set_held_by_hand(false);
    return {};
}

}  // namespace vms::api
