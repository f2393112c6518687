#include "agent/system_calls.h"

#include "agent/result_word.h"
#include "apps/common/words.h"
#include "apps/heaps/through_calls.h"

namespace agent {
namespace {

using apps::Exmap;
using apps::Systems;

// The addresses whose mappings or entries a call of the kernel's would change.
std::array<std::pair<VirtAddr, u64>, 2> changed_by(const Call& call) {
    using namespace linux_abi;
    const auto& args = call.args;
    const VirtAddr address(args[0]);
    switch (call.function) {
        case Function::mmap:
            return {{{address, (args[3] & map_fixed) != 0 ? args[1] : 0}}};
        case Function::mremap:
            return {{{address, args[1]},
                     {VirtAddr(args[4]), (args[3] & mremap_fixed) != 0 ? args[2] : 0}}};
        case Function::munmap:
        case Function::mprotect:
        case Function::madvise:
        case Function::free_range:
        case Function::new_vma:
            return {{{address, args[1]}}};
        case Function::set_pte:
            return {{{address, 1}}};
        default:
            return {};
    }
}

Result<u64> on_ranges(Exmap& exmap, Function function, Exmap::Ranges ranges, u64 interface) {
    if (exmap.file() != nullptr && exmap.file()->user == apps::FileUser::vmcache) {
        return vms::refuse(Refusal::owned_by_system, exmap.surface().start);
    }
    interface = unless_left_out<u64>(interface).value_or(platform::current_core() %
                                                         exmap.state().interfaces);
    switch (function) {
        case Function::exmap_alloc:
        case Function::exmap_allocv:
            return exmap.alloc(interface, ranges);
        case Function::exmap_free:
        case Function::exmap_freev:
            return exmap.free(interface, ranges);
        case Function::exmap_read:
        case Function::exmap_readv:
            return exmap.read(interface, ranges);
        default:
            return exmap.write(ranges);
    }
}

Range whole_pages(u64 start, u64 size) {
    return Range::of(VirtAddr(start), round_up(size, page_size));
}

// The vector is an array of `struct iovec`.
Result<u64> on_vector(Exmap& exmap, const Call& call) {
    std::array<Range, 512> ranges;
    const u64 count = call.args[1];
    if (count > ranges.size()) return vms::refuse(Refusal::long_vector, ranges.size());
    for (u64 i = 0; i < count; i++) {
        const VirtAddr element = VirtAddr(call.args[0]) + 2 * i * sizeof(u64);
        const Result<u64> start = platform::load(element);
        const Result<u64> size = platform::load(element + sizeof(u64));
        if (!start || !size) return vms::refuse(Refusal::bad_buffer, element);
        note_use(Range::of(element, 1), Access::read);
        ranges[i] = whole_pages(*start, *size);
    }
    return on_ranges(exmap, call.function, std::span(ranges).first(count), call.args[2]);
}

Result<u64> create_exmap(Systems& systems, const Call& call) {
    const auto& args = call.args;
    VirtAddr surface;
    const auto start = [&](Exmap& exmap) -> Result<> {
        const u64 interfaces = args[2] != 0 ? args[2] : platform::core_count();
        TRY(exmap.start(args[0], args[1], interfaces, unless_left_out<u64>(args[3])));
        surface = exmap.surface().start;
        return {};
    };
    TRY(systems.exmap.create(start, systems.space, systems.files));
    return surface.value;
}

Result<u64> create_vmcache(Systems& systems, const Call& call) {
    const auto& args = call.args;
    VirtAddr base;
    const auto start = [&](apps::Database& database) -> Result<> {
        TRY(database.cache.start(args[0], args[1], args[2], args[3]));
        base = database.cache.range().start;
        return {};
    };
    TRY(systems.database.create(start, systems.space, systems.files, systems.exmap));
    return base.value;
}

Result<> destroy_vmcache(Systems& systems) {
    return systems.database.destroy([](apps::Database& database) -> Result<> {
        if (database.cache.has_holds()) return vms::refuse(Refusal::still_fixed, 0);
        TRY(database.cache.write_all_dirty());
        return {};
    });
}

Result<u64> scan(apps::BTree& tree, u64 first_key, u64 most, VirtAddr out) {
    if (!out.is_aligned_to(sizeof(u64))) return vms::refuse(Refusal::bad_buffer, out);
    return tree.scan(first_key, most, [&](u64 key, u64 value) -> Result<> {
        if (out == VirtAddr()) return {};
        for (const u64 word : {key, value}) {
            if (!apps::write_words(out, {&word, 1})) return vms::refuse(Refusal::bad_buffer, out);
            out = out + sizeof(u64);
        }
        return {};
    });
}

Result<u64> create_region(Systems& systems, u64 size, u64 flags) {
    VirtAddr primary;
    const auto start = [&](apps::Region& region) -> Result<> {
        TRY(region.start(size, flags));
        primary = region.primary().start;
        return {};
    };
    TRY(systems.region.create(start, systems.space));
    return primary.value;
}

}  // namespace

std::optional<Result<u64>> intercept(Systems& systems, const vms::Calls& posix, const Call& call) {
    for (const auto& [start, length] : changed_by(call)) {
        if (length == 0) continue;
        if (const Result<> allowed = systems.check_not_owned(start, length); !allowed) {
            return as_word(allowed);
        }
    }
    if (!apps::Disk::exists()) return std::nullopt;

    const auto& args = call.args;
    const VirtAddr address(args[0]);
    apps::Files& files = systems.files;
    switch (call.function) {
        case Function::mmap:
            return as_word(files.mmap(posix, address, args[1], args[2], args[3], args[4], args[5]));
        case Function::munmap:
            return as_word(files.munmap(posix, address, args[1]));
        case Function::mprotect:
            return as_word(files.mprotect(posix, address, args[1], args[2]));
        case Function::madvise:
            return as_word(files.madvise(posix, address, args[1], args[2]));
        case Function::mremap:
            return as_word(
                files.mremap(posix, address, args[1], args[2], args[3], VirtAddr(args[4])));
        default:
            return std::nullopt;
    }
}

Result<u64> execute_in_systems(Systems& systems, const vms::Calls& posix, const Call& call) {
    const auto& args = call.args;
    const VirtAddr address(args[0]);
    apps::Files& files = systems.files;
    auto& exmap = systems.exmap;
    auto& database = systems.database;
    auto& region = systems.region;
    switch (call.function) {
        case Function::calloc:
            return as_word(
                apps::heaps::ThroughCalls(systems.space, posix).calloc(args[0], args[1]));
        case Function::realloc:
            return as_word(
                apps::heaps::ThroughCalls(systems.space, posix).realloc(address, args[1]));

        case Function::open:
            return files.open({args[0]}, args[1]);
        case Function::msync:
            return as_word(files.msync(address, args[1], args[2]));
        case Function::fsync:
            return as_word(files.fsync(args[0]));
        case Function::disk_load:
            return files.load_from_disk(args[0], args[1]);
        case Function::disk_fail:
            return as_word(files.disk.set_failing(args[0]));

        case Function::vmcache_create:
            return create_vmcache(systems, call);
        case Function::vmcache_destroy:
            return as_word(destroy_vmcache(systems));
        case Function::vmcache_fix:
            return as_word(TRY(database.use())->cache.fix_by_hand(args[0], Access::write));
        case Function::vmcache_fix_shared:
            return as_word(TRY(database.use())->cache.fix_by_hand(args[0], Access::read));
        case Function::vmcache_unfix:
            return as_word(TRY(database.use())->cache.unfix_by_hand(args[0]));
        case Function::vmcache_read:
            return TRY(database.use())->cache.read_optimistically(args[0], args[1]);
        case Function::vmcache_resize:
            return as_word(TRY(database.use())
                               ->cache.resize(args[0], round_up(args[1], page_size) / page_size));
        case Function::vmcache_evict:
            return TRY(database.use())->cache.evict_batch();
        case Function::vmcache_flush:
            return TRY(database.use())->cache.write_all_dirty();
        case Function::btree_open:
            return as_word(TRY(database.use())->tree.open(args[0]));
        case Function::btree_insert:
            return TRY(database.use())->tree.insert(args[0], args[1]);
        case Function::btree_lookup:
            return TRY(database.use())->tree.lookup(args[0]);
        case Function::btree_scan:
            return scan(TRY(database.use())->tree, args[0], args[1], VirtAddr(args[2]));

        case Function::exmap_create:
            return create_exmap(systems, call);
        case Function::exmap_destroy:
            return as_word(exmap.destroy([](Exmap&) { return Result<>(); }));
        case Function::exmap_alloc:
        case Function::exmap_free:
        case Function::exmap_read:
        case Function::exmap_write: {
            const Range range = whole_pages(args[0], args[1]);
            return on_ranges(*TRY(exmap.use()), call.function, {&range, 1}, args[2]);
        }
        case Function::exmap_allocv:
        case Function::exmap_freev:
        case Function::exmap_readv:
            return on_vector(*TRY(exmap.use()), call);

        case Function::region_create:
            return create_region(systems, args[0], args[1]);
        case Function::region_destroy:
            return as_word(region.destroy([](apps::Region&) { return Result<>(); }));
        case Function::region_read:
            return TRY(region.use())->read(address);
        case Function::region_add:
            return as_word(TRY(region.use())->add(address, args[1]));
        case Function::region_transfer:
            return as_word(TRY(region.use())->transfer(address, VirtAddr(args[1]), args[2]));
        case Function::snapshot_create:
            return as_word(TRY(region.use())->create_snapshot());
        case Function::snapshot_sum:
            return TRY(region.use())->sum(address);
        case Function::snapshot_destroy:
            return as_word(TRY(region.use())->destroy_snapshot(address));
        case Function::page_present:
            return vms::api::page_present(address) ? 1 : 0;
        default:
            platform::panic("the server asked for an unknown call", Word(call.function).bits);
    }
}

}  // namespace agent
