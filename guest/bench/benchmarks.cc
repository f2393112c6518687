#include "bench/benchmarks.h"

#include <span>
#include <utility>

#include "bench/databases.h"
#include "bench/team.h"
#include "platform/scramble.h"

namespace bench {
namespace {

constexpr u64 rounds_of_random = 10;
constexpr u64 mappings_among_holes = 1000;

// The addresses of the pages are kept far from the pages, as a program's static data is.
constexpr u64 table_address = 0x100'0000'0000;

std::span<u64> whole_table() {
    return {reinterpret_cast<u64*>(table_address),
            std::max(plan.cores * plan.count, mappings_among_holes)};
}

std::span<u64> pages_of(u64 core) { return whole_table().subspan(core * plan.count, plan.count); }

bool map_into(u64& slot, u64 size = page_size) {
    slot = system::map(size);
    return slot != 0;
}

void time_allocating(unsigned core, std::span<u64> pages) {
    team.time(core, Timed::alloc, pages.size(),
              [=](u64 i) { return map_into(pages[i]) && system::store(pages[i]); });
}

void time_unmapping(unsigned core, Timed what, std::span<u64> pages) {
    team.time(core, what, pages.size(), [=](u64 i) { return system::unmap(pages[i], page_size); });
}

void unmap_all(std::span<u64> mappings, u64 size = page_size) {
    team.repeat(mappings.size(), [=](u64 i) { return system::unmap(mappings[i], size); });
}

void bulk_mmap(unsigned core) {
    const std::span<u64> pages = pages_of(core);
    const auto map = [=](u64 i) { return map_into(pages[i]); };
    team.time(core, Timed::mmap, pages.size(), map);
    time_unmapping(core, Timed::munmap, pages);

    team.repeat(pages.size(), map);
    team.time(core, Timed::fault, pages.size(),
              [=](u64 i) { return pages[i] != 0 && system::store(pages[i]); });
    unmap_all(pages);
}

// Each core frees the pages of the core that is `distance` before it.
void allocate_and_free(unsigned core, u64 distance) {
    time_allocating(core, pages_of(core));
    time_unmapping(core, Timed::free, pages_of((core + plan.cores - distance) % plan.cores));
}

void shuffle(std::span<u64> items, u64 seed) {
    for (u64 i = 1; i < items.size(); i++) std::swap(items[i], items[scramble(seed, i) % (i + 1)]);
}

// After a shuffle, the start of each core's part of the table is a random share of all pages.
void free_and_refill_at_random(unsigned core) {
    const std::span<u64> pages = pages_of(core);
    team.repeat(pages.size(), [=](u64 i) { return map_into(pages[i]) && system::store(pages[i]); });
    for (u64 round = 0; round < rounds_of_random; round++) {
        const u64 seed = scramble(plan.seed, round);
        team.meet();
        if (core == 0) shuffle(whole_table().first(plan.cores * plan.count), seed);
        const std::span<u64> share = pages.first(1 + seed % pages.size());
        time_unmapping(core, Timed::free, share);
        time_allocating(core, share);
    }
    unmap_all(pages);
}

// The mapping with the holes fills its superblocks, and of two it is the one that a search meets
// first. So the search passes every hole before it finds the room that the other one leaves.
void map_among_holes() {
    std::array<u64, 2> two{};
    team.repeat(two.size(), [&](u64 i) { return map_into(two[i], plan.size); });
    if (two[0] == 0 || two[1] == 0) return;
    if ((two[0] > two[1]) != system::searches_downwards()) std::swap(two[0], two[1]);
    u64 region = two[0];
    unmap_all({&two[1], 1}, plan.size);
    team.repeat(plan.count,
                [=](u64 i) { return system::unmap(region + (2 * i + 1) * page_size, page_size); });

    const std::span<u64> mappings = whole_table().first(mappings_among_holes);
    team.time(0, Timed::mmap, mappings.size(),
              [=](u64 i) { return map_into(mappings[i], 2 * page_size); });
    unmap_all(mappings, 2 * page_size);
    unmap_all({&region, 1}, plan.size);
}

void measure_overhead() {
    const std::span<u64> blocks = pages_of(0);
    const u64 free_before = system::free_bytes();
    team.time(0, Timed::malloc, blocks.size(), [=](u64 i) {
        blocks[i] = system::allocate(plan.size);
        bool ok = blocks[i] != 0;
        for (u64 at = 0; ok && at < plan.size; at += page_size) ok = system::store(blocks[i] + at);
        return ok;
    });
    team.note_used_bytes(free_before - system::free_bytes());
    team.repeat(blocks.size(), [=](u64 i) { return system::deallocate(blocks[i], plan.size); });
}

void run_with_table(unsigned core) {
    switch (static_cast<Benchmark>(plan.benchmark)) {
        case Benchmark::bulk_mmap:
            return bulk_mmap(core);
        case Benchmark::bulk_alloc:
            return allocate_and_free(core, 0);
        case Benchmark::pipeline:
            return allocate_and_free(core, 1);
        case Benchmark::random:
            return free_and_refill_at_random(core);
        case Benchmark::holes:
            return core == 0 ? map_among_holes() : void();
        case Benchmark::overhead:
            return core == 0 ? measure_overhead() : void();
        default:  // the server times the boot
            return;
    }
}

void run_of_the_thesis(unsigned core) {
    static constinit std::atomic<bool> has_table = false;
    const u64 table_size = round_up(whole_table().size_bytes(), page_size);
    if (core == 0)
        has_table = team.require(system::map_populated_at(table_address, table_size) != 0);
    team.meet();
    if (has_table) run_with_table(core);
    team.meet();
    if (core == 0) system::unmap(table_address, table_size);
}

}  // namespace

void prepare(const Plan& next) {
    plan = next;
    team.begin(plan.cores);
}

void run(unsigned core) {
    if (core >= plan.cores) return;
    switch (static_cast<Benchmark>(plan.benchmark)) {
        case Benchmark::exmap:
            return cycle_batches(core);
        case Benchmark::snapshot:
            return snapshot_beside_writers(core);
        case Benchmark::page_present:
            return ask_for_presence(core);
        default:
            return run_of_the_thesis(core);
    }
}

Report report() { return team.report(); }

}  // namespace bench
