// What a platform finds out about its machine at boot, once, on one CPU.
#pragma once

#include "platform/machine.h"

namespace x86 {

inline constexpr VirtAddr kernel_base{Mailbox::kernel_base};
inline constexpr u64 kernel_size = 8 * mib;
inline constexpr VirtAddr linear_base{0x4000'0000'0000};
inline constexpr Range mappable{VirtAddr(64 * kib), VirtAddr(0x7fff'ffff'f000)};
inline constexpr u64 root_entry_span = 512 * gib;

// Where one of the kernel's variables lies, counted from the start of the kernel's memory.
inline PhysAddr in_image(const void* object) {
    return PhysAddr(reinterpret_cast<u64>(object) - kernel_base.value);
}

// The text must stay where it is.
void set_command_line(const char* text);

// In any order. Regions of the same use that touch become one.
void add_ram(platform::MemoryRegion region);

void set_host(platform::Host host);

void set_address_space(PhysAddr root, Range superblock_area, std::span<const Range> outside_zones);
void set_own_roots(PhysAddr first);

}  // namespace x86
