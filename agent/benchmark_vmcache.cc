// The benchmark `vmcache`: a B+tree of about `count` pages on an empty disk, in a pool of `size`.
#include "agent/benchmarks.h"
#include "agent/subsystem.h"
#include "bench/team.h"
#include "platform/scramble.h"

namespace agent {
namespace {

using bench::plan;
using bench::team;

constexpr u64 keys_per_leaf = 15;  // ascending keys leave it half full
constexpr u64 lookups_per_core = 4'000;
constexpr u64 hits_per_core = 50'000;

constinit apps::Database* timed_database = nullptr;

Result<> open_database() {
    constexpr apps::FileName name{1};  // "a"
    const u64 descriptor = TRY(systems().files.open(name, 2 * plan.count * page_size));
    const auto start = [&](apps::Database& database) -> Result<> {
        TRY(database.cache.start(descriptor, plan.size / page_size, plan.variant, 0));
        TRY(database.tree.open(0));
        timed_database = &database;
        return {};
    };
    return systems().database.create(start, space(), systems().files, systems().exmap);
}

template <typename Call>
void time_at_random(CoreId core, Timed what, u64 calls, u64 limit, Call call) {
    team.time(core, what, calls, [&](u64 i) {
        between_timed_calls();
        return call(scramble(plan.seed + core, i) % limit);
    });
}

// The paper's "random page hit". Each reads a word that moves along, as records do.
void time_hits(CoreId core, apps::VmCache& cache, u64 pages) {
    const auto offset_in = [](apps::PageId page) { return page * 64 % page_size; };
    const auto load = [&](apps::PageId page) {
        return platform::load(cache.address_of(page) + offset_in(page)).has_value();
    };
    time_at_random(core, Timed::load, hits_per_core, pages, load);
    time_at_random(core, Timed::optimistic_read, hits_per_core, pages, [&](apps::PageId page) {
        return cache.read_optimistically(page, offset_in(page)).has_value();
    });
    time_at_random(core, Timed::fix, hits_per_core, pages, [&](apps::PageId page) {
        if (!cache.fix_shared(page)) return false;
        const apps::Fixed fixed(cache, page);
        return load(page);
    });
}

}  // namespace

void benchmark_vmcache(CoreId core) {
    if (core >= plan.cores) return;
    if (core == 0 && !team.require(open_database().has_value())) timed_database = nullptr;
    team.meet();
    if (timed_database == nullptr) return;

    apps::BTree& tree = timed_database->tree;
    const u64 own_keys = plan.count * keys_per_leaf / plan.cores;
    team.time(core, Timed::insert, own_keys, [&](u64 i) {
        between_timed_calls();
        return tree.insert(core * own_keys + i, ~(core * own_keys + i)) == 1;
    });
    time_at_random(core, Timed::lookup, lookups_per_core, own_keys * plan.cores,
                   [&](u64 key) { return tree.lookup(key) == ~key; });
    if (timed_database->cache.state().evictions.load() == 0) {
        time_hits(core, timed_database->cache, tree.state().pages.load());
    }
    if (core != 0) return;
    team.require(
        systems().database.destroy([](apps::Database&) { return Result<>(); }).has_value());
}

}  // namespace agent
