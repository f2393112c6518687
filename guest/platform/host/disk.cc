// A disk in plain memory. Like a device, it writes to a frame whoever may be reading that.
#include "platform/disk.h"

#include <atomic>
#include <mutex>

#include "platform/host/host.h"

namespace {

constexpr u64 words_per_block = page_size / sizeof(u64);

std::mutex one_batch_at_a_time;
std::vector<u64> words_on_disk;

}  // namespace

void host::insert_disk(u64 bytes) { words_on_disk.assign(bytes / sizeof(u64), 0); }

namespace platform::disk {

u64 block_count() { return words_on_disk.size() / words_per_block; }

void transfer(Direction direction, std::span<Transfer> transfers) {
    const std::scoped_lock lock(one_batch_at_a_time);
    for (Transfer& each : transfers) {
        each.has_failed = each.block >= block_count();
        for (u64 i = 0; i < words_per_block && !each.has_failed; i++) {
            const std::atomic_ref in_frame(linear<u64>(each.frame)[i]);
            u64& on_disk = words_on_disk[each.block * words_per_block + i];
            if (direction == Direction::read) {
                in_frame.store(on_disk, std::memory_order_relaxed);
            } else {
                on_disk = in_frame.load(std::memory_order_relaxed);
            }
        }
    }
}

bool flush() { return true; }

}  // namespace platform::disk
