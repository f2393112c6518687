// What the PVH boot protocol says of the machine, and where things lie in the address space.
#include "platform/bare/layout.h"

#include <array>

#include "platform/x86/description.h"

extern "C" {
extern const u32 pvh_start_info;
extern u64 boot_root_table[], linear_map_table[];
}

namespace {

using platform::MemoryRegion;
using x86::in_image;

struct StartInfo {
    u32 magic, version, flags, module_count;
    u64 modules, command_line, rsdp, memory_map;
    u32 memory_map_entries;
};

struct MemoryMapEntry {
    u64 start, size;
    u32 type, reserved;
};

constexpr PhysRange kernel_memory{PhysAddr(0), PhysAddr(x86::kernel_size)};
constexpr Range superblock_area{VirtAddr(0x2000'0000'0000), x86::linear_base};
constexpr std::array<Range, 2> outside_zones{{
    {x86::mappable.start, superblock_area.start},
    {x86::linear_base + x86::root_entry_span, x86::mappable.end},
}};

alignas(page_size) constinit std::array<std::array<u64, 512>, max_cores> own_roots{};

void add_to_linear_map(PhysRange ram) {
    const u64 gigabyte_page_flags = linear_map_table[0];
    for (u64 index = ram.start.value / gib; index * gib < ram.end.value; index++) {
        linear_map_table[index] = index * gib | gigabyte_page_flags;
    }
}

void add_free_ram(std::span<const MemoryMapEntry> memory_map) {
    constexpr u32 usable = 1;
    for (const MemoryMapEntry& entry : memory_map) {
        const PhysRange ram{
            std::max(PhysAddr(entry.start).rounded_up(page_size), kernel_memory.end),
            PhysAddr(entry.start + entry.size).rounded_down(page_size)};
        if (entry.type != usable || ram.empty()) continue;
        x86::add_ram({ram, MemoryRegion::Use::free});
        add_to_linear_map(ram);
    }
}

}  // namespace

void bare::read_boot_information() {
    const StartInfo& info = *platform::linear<StartInfo>(PhysAddr(pvh_start_info));
    x86::set_command_line(platform::linear<char>(PhysAddr(info.command_line)));
    x86::add_ram({kernel_memory, MemoryRegion::Use::kernel});
    add_free_ram(
        {platform::linear<MemoryMapEntry>(PhysAddr(info.memory_map)), info.memory_map_entries});
    x86::set_address_space(in_image(boot_root_table), superblock_area, outside_zones);
    if (machine::boot_option("own_roots") != 0) x86::set_own_roots(in_image(own_roots.data()));
}

void bare::switch_to_own_root(CoreId core) {
    std::copy_n(boot_root_table, own_roots[core].size(), own_roots[core].begin());
    asm volatile("mov %0, %%cr3" : : "r"(in_image(&own_roots[core]).value) : "memory");
}
