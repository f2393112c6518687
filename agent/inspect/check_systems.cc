#include "agent/inspect/check.h"

namespace agent {
namespace {

bool is_lent(const apps::Systems& systems, PhysAddr frame) {
    return systems.space.memory.lent.contains(vms::Frame::at(frame));
}

void check_page_cache(const apps::Systems& systems, Report report) {
    const apps::Files& files = systems.files;
    u64 resident = 0;
    for (const apps::CachedPage& page : files.cache.pages()) {
        if (page.block == 0) continue;
        resident++;
        const PhysAddr frame = page.frame;
        if (!is_lent(systems, frame)) report(Violation::system_frame, frame.value, page.block);
        files.mappings.for_each_page_of(page.block, [&](VirtAddr at, const auto& mapping) {
            const vms::Entry entry = vms::page_entry(at).entry;
            if (mapping.shared == 0 && entry.frame() == frame && entry.permits(Access::write)) {
                report(Violation::private_page_shared, at.value, page.block);
            }
        });
    }
    const u64 counted = files.cache.state().misses - files.cache.state().evictions;
    if (resident != counted) report(Violation::page_cache_count, resident, counted);
}

void check_exmap(const apps::Systems& systems, const apps::Exmap& exmap, Report report) {
    u64 frames = 0;
    vms::walk_pages(exmap.surface(), [&](vms::EntrySlot& slot, VirtAddr page, vms::Level) {
        const PhysAddr frame = slot.load().frame();
        if (!is_lent(systems, frame)) report(Violation::system_frame, frame.value, page.value);
        frames++;
    });
    for (const auto& interface : exmap.pool().interfaces()) frames += interface.free.load();
    if (frames != exmap.state().pool) report(Violation::exmap_frames, frames, exmap.state().pool);
}

void check_page_word(const apps::VmCache& cache, apps::PageId page, Report report) {
    const apps::PageWord word = cache.pages()[page].word.load();
    const bool is_held = !word.is_free() && word.state != apps::PageWord::evicted;
    if (is_held && cache.holders_of(page) == 0) report(Violation::page_fixed, page, word.state);
    if (word.state == apps::PageWord::evicted && cache.pages()[page].shape.load().dirty) {
        report(Violation::dirty_page_lost, page, 0);
    }
}

void check_node(const apps::VmCache& cache, apps::PageId page, PhysAddr frame, Report report) {
    const auto& node = *platform::linear<apps::BTreeNode>(frame);
    const bool is_sound =
        node.count <= apps::BTreeNode::capacity(node.height) && node.next < cache.pages().size() &&
        std::ranges::is_sorted(std::span(node.body).first(node.count), std::less_equal());
    if (!is_sound) report(Violation::btree_node, page, node.count);
}

void check_database(const apps::Database& database, Report report) {
    const apps::VmCache& cache = database.cache;
    u64 not_evicted = 0;
    for (apps::PageId page = 0; page < cache.pages().size(); page++) {
        check_page_word(cache, page, report);
        not_evicted += cache.pages()[page].word.load().state != apps::PageWord::evicted ? 1 : 0;
    }
    u64 listed = 0;
    u64 frames = 0;
    for (u64 slot = 0; slot < cache.resident().size(); slot++) {
        const std::optional<apps::PageId> page = cache.resident().at(slot);
        if (!page) continue;
        const auto frame =
            *page < cache.pages().size() ? vms::translate(cache.address_of(*page)) : std::nullopt;
        if (!frame) return report(Violation::page_without_frame, *page, slot);
        if (*page < database.tree.state().pages.load()) check_node(cache, *page, *frame, report);
        listed++;
        frames += cache.range_of(*page).size() / page_size;
    }
    if (listed != not_evicted || frames != cache.state().used.load()) {
        report(Violation::resident_set, listed, not_evicted);
    }
}

// A frame is shared only between the same page of the primary and of the snapshots.
void check_region(const apps::Systems& systems, const apps::Region& region, Report report) {
    std::array<VirtAddr, 1 + apps::Region::most_snapshots> views{region.primary().start};
    u64 count = 1;
    for (const auto& snapshot : region.snapshots()) {
        if (snapshot.start.load() != VirtAddr()) views[count++] = snapshot.start.load();
    }
    const std::span live = std::span(views).first(count);
    for (const VirtAddr view : live) {
        const auto check_entry = [&](vms::EntrySlot& slot, VirtAddr page, vms::Level) {
            const vms::Entry entry = slot.load();
            if (!is_lent(systems, entry.frame())) {
                return report(Violation::system_frame, entry.frame().value, page.value);
            }
            const u64 users = std::ranges::count_if(live, [&](VirtAddr other) {
                return apps::slot_of(other + (page - view)).load().frame() == entry.frame();
            });
            if (region.counts().others(entry.frame()) != users - 1) {
                report(Violation::share_count, entry.frame().value, users);
            }
            if (entry.permits(Access::write) && (users > 1 || view != live.front())) {
                report(Violation::shared_frame_writable, page.value, entry.bits);
            }
        };
        vms::walk_pages(Range::of(view, region.primary().size()), check_entry);
    }
}

void check_allocator(const apps::heaps::Heap& heap, Report report) {
    const u64 broken = heap.backend()->for_each_free([&](Range free) {
        if (free.empty()) return;
        if (!heap.region().covers(free) || heap.ledger().holds_any_of(free)) {
            report(Violation::free_block_in_use, free.start.value, free.size());
        }
    });
    if (broken != 0) report(Violation::allocator_list, broken, 0);
}

}  // namespace

void check_systems(const apps::Systems& systems, Report report) {
    check_page_cache(systems, report);
    if (const auto* exmap = systems.exmap.peek()) check_exmap(systems, *exmap, report);
    if (const auto* database = systems.database.peek()) check_database(*database, report);
    if (const auto* region = systems.region.peek()) check_region(systems, *region, report);
    if (const auto* heap = systems.heap()) check_allocator(*heap, report);
}

}  // namespace agent
