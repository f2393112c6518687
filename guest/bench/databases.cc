#include "bench/databases.h"

#include "bench/team.h"
#include "platform/scramble.h"

namespace bench {
namespace {

constexpr u64 largest_batch = 512;
constexpr u64 rounds_of_snapshots = 3;
constexpr u64 questions_of_presence = 20'000;

constinit std::atomic<u64> common_memory = 0;

// Core 0 makes it, and all get its address, or 0.
template <typename Make>
u64 made_by_first_core(unsigned core, Make make) {
    if (core == 0) common_memory = make();
    team.meet();
    return team.require(common_memory != 0) ? common_memory.load() : 0;
}

bool store_to_all(std::span<const Range> pages) {
    bool ok = true;
    for (const Range& page : pages) ok = system::store(page.start.value) && ok;
    return ok;
}

bool is_on_exmap() { return static_cast<PageSupply>(plan.variant) >= PageSupply::exmap; }

// A core that frees into a second interface has to steal every frame back.
u64 interface_count() {
    const bool steals = static_cast<PageSupply>(plan.variant) == PageSupply::exmap_by_stealing;
    return steals ? std::min<u64>(2 * plan.cores, 64) : plan.cores;
}

// A buffer manager's victims are scattered, so one range for all is the best that faults can do.
bool cycle(unsigned core, std::span<const Range> pages) {
    if (is_on_exmap()) {
        return system::exmap_alloc(core, pages) && store_to_all(pages) &&
               system::exmap_free((core + plan.cores) % interface_count(), pages);
    }
    bool ok = store_to_all(pages);
    if (static_cast<PageSupply>(plan.variant) == PageSupply::faults_one_range) {
        return system::discard(pages[0].start.value, pages.back().end - pages[0].start) && ok;
    }
    for (const Range& page : pages) ok = system::discard(page.start.value, page_size) && ok;
    return ok;
}

// Each is on a cache line of its own.
struct alignas(64) Writer {
    std::atomic<u64> updates = 0;
};

constinit std::array<Writer, 64> writers{};

bool update_at_random(unsigned core, u64 region) {
    const u64 number = writers[core].updates.load(std::memory_order_relaxed);
    const u64 word = scramble(plan.seed + core, number) % (plan.count * page_size / sizeof(u64));
    const bool ok = system::add_one(region + word * sizeof(u64));
    writers[core].updates.store(number + 1, std::memory_order_release);
    return ok;
}

u64 updates_so_far() {
    u64 sum = 0;
    for (const Writer& writer : writers) sum += writer.updates;
    return sum;
}

// Only core 0's call is timed. The others write for as long as it lasts.
void time_beside_writers(unsigned core, u64 region, Timed what, bool (*call)()) {
    static constinit std::atomic<bool> is_over = false;
    if (core == 0) is_over = false;
    team.time_whole(core, what, core == 0 ? 1 : 0, [=] {
        if (core == 0) {
            team.require(call());
            is_over = true;
        }
        while (!is_over) team.require(update_at_random(core, region));
    });
}

bool is_writer(unsigned core) { return core != 0 || plan.cores == 1; }

// Their number is fixed, so that every kernel has about as many copies to free.
void time_updates(unsigned core, u64 region, Timed what) {
    const u64 updates = std::max<u64>(1, plan.count / 4 / std::max<u64>(1, plan.cores - 1));
    team.time(core, what, is_writer(core) ? updates : 0,
              [=](u64) { return update_at_random(core, region); });
}

void scan_beside_updates(unsigned core, u64 region, u64 least_sum, u64 greatest_sum) {
    if (is_writer(core)) time_updates(core, region, Timed::update);
    if (core != 0) return;
    team.time(core, Timed::scan, 1, [=](u64) {
        const std::optional<u64> sum = system::sum_snapshot();
        return sum && least_sum <= *sum && *sum <= greatest_sum;
    });
}

}  // namespace

// A batch is every second page of a stretch.
void cycle_batches(unsigned core) {
    const u64 batch_size = std::clamp<u64>(plan.size, 1, largest_batch);
    const u64 stretch = 2 * largest_batch * page_size;
    const u64 size = plan.cores * stretch;
    const u64 surface = made_by_first_core(core, [=] {
        return is_on_exmap()
                   ? system::create_exmap(size, 4 * plan.cores * largest_batch, interface_count())
                   : system::map(size);
    });
    if (surface == 0) return;

    std::array<Range, largest_batch> pages;
    for (u64 i = 0; i < pages.size(); i++) {
        pages[i] = Range::of(VirtAddr(surface + core * stretch + 2 * i * page_size), page_size);
    }
    const u64 batches = (plan.count + batch_size - 1) / batch_size;
    team.time_whole(core, Timed::cycle, batches * batch_size, [&] {
        team.repeat(batches, [&](u64 i) {
            const u64 first = i % (largest_batch / batch_size) * batch_size;
            return cycle(core, std::span(pages).subspan(first, batch_size));
        });
    });
    if (core == 0)
        team.require(is_on_exmap() ? system::destroy_exmap() : system::unmap(surface, size));
}

// Each page starts with a 1 and each update adds one, which bounds the snapshot's sum.
void snapshot_beside_writers(unsigned core) {
    const u64 region = made_by_first_core(core, [] {
        for (Writer& writer : writers) writer.updates = 0;
        const u64 start = system::create_region(plan.count * page_size, plan.variant);
        if (start == 0) return start;
        team.repeat(plan.count, [=](u64 i) { return system::add_one(start + i * page_size); });
        return start;
    });
    if (region == 0) return;

    time_updates(core, region, Timed::add);
    for (u64 round = 0; round < rounds_of_snapshots; round++) {
        const u64 least_sum = plan.count + updates_so_far();
        time_beside_writers(core, region, Timed::create, system::create_snapshot);
        const u64 greatest_sum = plan.count + updates_so_far();
        scan_beside_updates(core, region, least_sum, greatest_sum);
        time_beside_writers(core, region, Timed::destroy, system::destroy_snapshot);
    }
    if (core == 0) team.require(system::destroy_region());
}

// The even pages have frames.
void ask_for_presence(unsigned core) {
    const u64 size = plan.count * page_size;
    const u64 start = made_by_first_core(core, [=] {
        const u64 mapped = system::prepare_presence() ? system::map(size) : 0;
        for (u64 at = 0; mapped != 0 && at < size; at += 2 * page_size) {
            team.require(system::store(mapped + at));
        }
        return mapped;
    });
    if (start == 0) return;

    const u64 seed = plan.seed + core;
    const u64 pages = plan.count;
    team.time(core, Timed::present, questions_of_presence, [=](u64 i) {
        const u64 page = scramble(seed, i) % pages;
        return system::is_present(start + page * page_size) == (page % 2 == 0);
    });
    if (core == 0) team.require(system::unmap(start, size));
}

}  // namespace bench
