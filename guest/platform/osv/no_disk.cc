// Inside OSv, the devices are OSv's.
#include "platform/disk.h"

namespace platform::disk {

u64 block_count() { return 0; }

void transfer(Direction /*direction*/, std::span<Transfer> transfers) {
    for (Transfer& each : transfers) each.has_failed = true;
}

bool flush() { return false; }

}  // namespace platform::disk
