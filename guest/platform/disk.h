// The machine's one disk, in blocks of a page. Any core may use it; they take turns.
#pragma once

#include "platform/platform.h"

namespace platform::disk {

enum class Direction : u8 { read, write };

struct Transfer {
    u64 block = 0;
    PhysAddr frame;
    bool has_failed = false;
};

// 0 if the machine has no disk.
u64 block_count();

// Hands the device all of them at once, and returns when it has answered each.
void transfer(Direction direction, std::span<Transfer> transfers);

// Whether all that was written is now safe from a loss of power.
[[nodiscard]] bool flush();

}  // namespace platform::disk
