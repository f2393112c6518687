// What bench/databases.h asks of a kernel, from the systems in guest/apps.
#include "agent/benchmarks.h"
#include "agent/subsystem.h"
#include "apps/common/words.h"
#include "bench/databases.h"

namespace bench::system {
namespace {

// Kept, so that the cores do not count themselves in and out at each call.
constinit apps::Exmap* timed_exmap = nullptr;
constinit apps::Region* timed_region = nullptr;
constinit VirtAddr timed_snapshot;

template <typename T>
bool destroy_instance(apps::Instance<T>& instance) {
    return instance.destroy([](T&) { return Result<>(); }).has_value();
}

}  // namespace

u64 create_exmap(u64 size, u64 pool_frames, u64 interfaces) {
    apps::Systems& systems = agent::systems();
    const auto start = [&](apps::Exmap& exmap) {
        timed_exmap = &exmap;
        return exmap.start(size, pool_frames, interfaces, std::nullopt);
    };
    if (!systems.exmap.create(start, systems.space, systems.files)) return 0;
    return timed_exmap->surface().start.value;
}

bool exmap_alloc(u64 interface, std::span<const Range> pages) {
    agent::between_timed_calls();
    return timed_exmap->alloc(interface, pages) == pages.size();
}

bool exmap_free(u64 interface, std::span<const Range> pages) {
    agent::between_timed_calls();
    return timed_exmap->free(interface, pages) == pages.size();
}

bool destroy_exmap() { return destroy_instance(agent::systems().exmap); }

u64 create_region(u64 size, u64 flags) {
    const auto start = [&](apps::Region& region) {
        timed_region = &region;
        return region.start(size, flags);
    };
    if (!agent::systems().region.create(start, agent::space())) return 0;
    return timed_region->primary().start.value;
}

bool add_one(u64 address) {
    agent::between_timed_calls();
    timed_region->invalidate_if_needed(VirtAddr(address));
    return platform::add(VirtAddr(address), 1).has_value();
}

bool destroy_region() { return destroy_instance(agent::systems().region); }

bool create_snapshot() {
    timed_snapshot = timed_region->create_snapshot().value_or(VirtAddr());
    return timed_snapshot != VirtAddr();
}

// Not by Region::sum, which without probes would answer no shootdown until its end.
std::optional<u64> sum_snapshot() {
    u64 total = 0;
    std::array<u64, page_size / sizeof(u64)> words{};
    for (u64 at = 0; at < timed_region->primary().size(); at += page_size) {
        agent::between_timed_calls();
        if (!apps::read_words(timed_snapshot + at, words)) return std::nullopt;
        for (const u64 word : words) total += word;
    }
    return total;
}

bool destroy_snapshot() { return timed_region->destroy_snapshot(timed_snapshot).has_value(); }

bool prepare_presence() { return true; }

std::optional<bool> is_present(u64 address) {
    agent::between_timed_calls();
    return vms::api::page_present(VirtAddr(address));
}

}  // namespace bench::system
