// What the PVH boot protocol says of the machine, and where things lie in the address space.
#include <array>

#include "platform/bare/devices.h"

extern "C" {
extern const u32 pvh_start_info;
extern u64 boot_root_table[], linear_map_table[];
}

namespace {

using platform::MemoryRegion;

struct StartInfo {
    u32 magic, version, flags, module_count;
    u64 modules, command_line, rsdp, memory_map;
    u32 memory_map_entries;
};

struct MemoryMapEntry {
    u64 start, size;
    u32 type, reserved;
};

constexpr PhysRange kernel_memory{PhysAddr(0), PhysAddr(8 * mib)};
constexpr Range mappable{VirtAddr(64 * kib), VirtAddr(0x7fff'ffff'f000)};
constexpr Range superblock_area{VirtAddr(0x2000'0000'0000), bare::linear_base};
constexpr Range linear_map = Range::of(bare::linear_base, 512 * gib);
constexpr std::array<Range, 2> outside_zones{{
    {mappable.start, superblock_area.start},
    {linear_map.end, mappable.end},
}};

constinit std::array<MemoryRegion, 16> regions{{{kernel_memory, MemoryRegion::Use::kernel}}};
constinit const char* command_line = "";
constinit unsigned cores = 0;
constinit platform::Layout machine_layout{
    .ram = {},
    .superblock_area = superblock_area,
    .outside_zones = outside_zones,
    .mappable = mappable,
    .linear_base = bare::linear_base,
    .page_table_root = {},
};

void add_to_linear_map(PhysRange ram) {
    const u64 gigabyte_page_flags = linear_map_table[0];
    for (u64 index = ram.start.value / gib; index * gib < ram.end.value; index++) {
        linear_map_table[index] = index * gib | gigabyte_page_flags;
    }
}

std::span<const MemoryRegion> regions_in(std::span<const MemoryMapEntry> memory_map) {
    constexpr u32 usable = 1;
    u64 count = 1;
    for (const MemoryMapEntry& entry : memory_map) {
        const PhysRange ram{
            std::max(PhysAddr(entry.start).rounded_up(page_size), kernel_memory.end),
            PhysAddr(entry.start + entry.size).rounded_down(page_size)};
        if (entry.type != usable || ram.empty()) continue;
        verify(count < regions.size(), "the memory map has too many entries", memory_map.size());
        regions[count++] = {ram, MemoryRegion::Use::free};
        add_to_linear_map(ram);
    }
    std::sort(regions.begin(), regions.begin() + count,
              [](const auto& a, const auto& b) { return a.range.start < b.range.start; });
    return {regions.data(), count};
}

}  // namespace

void bare::read_boot_information() {
    const StartInfo& info = *platform::linear<StartInfo>(PhysAddr(pvh_start_info));
    command_line = platform::linear<char>(PhysAddr(info.command_line));
    cores = boot_option("cores");
    verify(1 <= cores && cores <= max_cores, "the command line needs cores=1 to 64, not", cores);
    machine_layout.ram = regions_in(
        {platform::linear<MemoryMapEntry>(PhysAddr(info.memory_map)), info.memory_map_entries});
    machine_layout.page_table_root =
        PhysAddr(reinterpret_cast<u64>(boot_root_table) - kernel_base.value);
}

u64 bare::boot_option(std::string_view name) {
    for (const char* word = command_line; *word != '\0'; word++) {
        u64 matched = 0;
        while (matched < name.size() && word[matched] == name[matched]) matched++;
        if (matched < name.size() || word[matched] != '=') continue;
        u64 value = 0;
        for (const char* digit = word + matched + 1; '0' <= *digit && *digit <= '9'; digit++) {
            value = value * 10 + (*digit - '0');
        }
        return value;
    }
    return 0;
}

void bare::clear_address_space() {
    constexpr u64 root_entry_span = 512 * gib;
    for (u64 index = 0; index * root_entry_span < mappable.end.value; index++) {
        if (index != linear_base.value / root_entry_span) boot_root_table[index] = 0;
    }
}

const platform::Layout& platform::layout() { return machine_layout; }

unsigned platform::core_count() { return cores; }
