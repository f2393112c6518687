#include "platform/x86/description.h"

#include <array>

namespace {

using platform::MemoryRegion;

// A debugger reads the first three, so the optimiser must leave them whole.
[[gnu::used]] constinit std::array<MemoryRegion, 64> regions{};
[[gnu::used]] constinit unsigned cores = 0;
[[gnu::used]] constinit platform::Layout machine_layout{
    .ram = {},
    .superblock_area = {},
    .outside_zones = {},
    .mappable = x86::mappable,
    .linear_base = x86::linear_base,
    .page_table_root = {},
};
constinit const char* command_line = "";

void unhook_tables(PhysAddr root_table, Range range) {
    u64* root = platform::linear<u64>(root_table);
    for (u64 index = range.start.value / x86::root_entry_span;
         index * x86::root_entry_span < range.end.value; index++) {
        root[index] = 0;
    }
}

void clear_root(PhysAddr root) {
    unhook_tables(root, machine_layout.superblock_area);
    for (const Range& zone : machine_layout.outside_zones) unhook_tables(root, zone);
}

}  // namespace

void x86::set_command_line(const char* text) {
    command_line = text;
    cores = machine::boot_option("cores");
    verify(1 <= cores && cores <= max_cores, "the command line needs cores=1 to 64, not", cores);
}

void x86::add_ram(MemoryRegion region) {
    u64 count = 0;
    for (const MemoryRegion& other : machine_layout.ram) {
        if (other.use == region.use &&
            (other.range.end == region.range.start || other.range.start == region.range.end)) {
            region.range = {std::min(region.range.start, other.range.start),
                            std::max(region.range.end, other.range.end)};
        } else {
            regions[count++] =
                other.range.start < region.range.start ? other : std::exchange(region, other);
        }
    }
    verify(count < regions.size(), "the memory map has too many regions:", count);
    regions[count++] = region;
    machine_layout.ram = {regions.data(), count};
}

void x86::set_host(platform::Host host) { machine_layout.host = host; }

void x86::set_address_space(PhysAddr root, Range superblock_area,
                            std::span<const Range> outside_zones) {
    machine_layout.page_table_root = root;
    machine_layout.superblock_area = superblock_area;
    machine_layout.outside_zones = outside_zones;
}

void x86::set_own_roots(PhysAddr first) { machine_layout.own_roots = first; }

u64 machine::boot_option(std::string_view name) {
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

void machine::clear_address_space() {
    clear_root(machine_layout.page_table_root);
    if (const std::optional<PhysAddr> first = machine_layout.own_roots) {
        for (CoreId core = 0; core < cores; core++) clear_root(*first + core * page_size);
    }
}

const platform::Layout& platform::layout() { return machine_layout; }

unsigned platform::core_count() { return cores; }
