#include "apps/storage/page_cache.h"

namespace apps {

PageCache::PageCache(vms::AddressSpace& space, Disk& disk, const FileMappings& mappings, u64 limit,
                     Eviction policy)
    : space_(space), disk_(disk), mappings_(mappings) {
    if (!Disk::exists()) return;
    state_.limit = limit;
    state_.policy = static_cast<u64>(policy);
    shown_state_.show_one(state_);
}

Result<> PageCache::start() {
    if (pages_.size() != 0) return {};
    if (slot_plus_one_.size() == 0) TRY(slot_plus_one_.allocate(space_, disk_.totals().blocks));
    if (own_policy != nullptr && for_policy_.size() == 0) {
        TRY(for_policy_.allocate(space_, state_.limit));
    }
    TRY(pages_.allocate(space_, state_.limit));
    shown_pages_.show(pages_.all());
    return {};
}

Result<PhysAddr> PageCache::frame_of(u64 block, VirtAddr for_page) {
    if (const CachedPage* page = find(block)) {
        probe(Probe::cache_hit, for_page, block, page->frame.get());
        return page->frame.get();
    }
    probe(Probe::cache_miss, for_page, block);
    CachedPage& page = *TRY(empty_slot());
    const PhysAddr frame = TRY(take_frame(space_));
    if (const Result<> read = disk_.transfer(Direction::read, block, frame); !read) {
        give_frame(space_, frame);
        return fail(read.error());
    }
    state_.misses = state_.misses + 1;
    page.block = block;
    page.frame = frame;
    page.arrival = state_.misses;

    const u64 slot = &page - &pages_[0];
    slot_plus_one_[block] = slot + 1;
    state_.hand = (slot + 1) % pages_.size();
    return frame;
}

void PageCache::detach(Range range) {
    if (mappings_.first_in(range) == nullptr) return;
    probe(Probe::cache_detach, range.start, range.size());
    Range stale;
    for (CachedPage& page : pages_.all()) {
        const Range removed = page.block != 0 ? remove_entries(page, range) : Range{};
        if (!removed.empty()) stale = stale.widened_to(removed);
    }
    shoot_down(stale);
}

// The bit goes before the write. A store that comes in between sets it again, and is not lost.
Result<> PageCache::write_back(Choice is_chosen) {
    probe(Probe::cache_find_dirty);
    Range stale;
    for (CachedPage& page : pages_.all()) {
        if (page.block == 0 || !is_chosen(page.block)) continue;
        const Range cleared = clear_bit(page, linux_abi::pte_dirty);
        if (!cleared.empty()) stale = stale.widened_to(cleared);
    }
    shoot_down(stale);
    for (CachedPage& page : pages_.all()) {
        if (page.block != 0 && is_chosen(page.block)) TRY(write_if_dirty(page));
    }
    return disk_.flush();
}

Result<> PageCache::drop(Choice is_chosen) {
    for (CachedPage& page : pages_.all()) {
        if (page.block != 0 && is_chosen(page.block)) TRY(evict(page));
    }
    return {};
}

bool PageCache::holds(u64 block, PhysAddr frame) const {
    const CachedPage* page = find(block);
    return page != nullptr && page->frame.get() == frame;
}

CachedPage* PageCache::find(u64 block) const {
    const u64 slot = slot_plus_one_[block];
    return slot != 0 ? &pages_[slot - 1] : nullptr;
}

// No table can go meanwhile, since whoever unmaps a file's page needs the lock of the files.
void PageCache::for_each_entry(const CachedPage& page,
                               FunctionRef<void(vms::EntrySlot&, VirtAddr)> visit) const {
    mappings_.for_each_page_of(page.block, [&](VirtAddr address, const FileMapping&) {
        const vms::FoundEntry found = vms::page_entry(address);
        if (found.entry.names_frame() && found.entry.frame() == page.frame.get()) {
            visit(*found.slot, address);
        }
    });
}

bool PageCache::has_bit(const CachedPage& page, u64 bit) const {
    u64 bits = 0;
    for_each_entry(page, [&](vms::EntrySlot& slot, VirtAddr) { bits |= slot.load().bits; });
    return (bits & bit) != 0;
}

// This and the next give the addresses that now need a shootdown.
Range PageCache::clear_bit(CachedPage& page, u64 bit) {
    Range stale;
    for_each_entry(page, [&](vms::EntrySlot& slot, VirtAddr address) {
        if ((slot.update([&](vms::Entry& entry) { entry.bits &= ~bit; }).bits & bit) == 0) return;
        if (bit == linux_abi::pte_dirty) page.dirty = 1;
        stale = stale.widened_to(Range::of(address, page_size));
    });
    return stale;
}

Range PageCache::remove_entries(CachedPage& page, Range within) {
    Range stale;
    for_each_entry(page, [&](vms::EntrySlot& slot, VirtAddr address) {
        if (!within.contains(address)) return;
        probe(Probe::cache_unmap, address, page.frame.get(), platform::physical(&slot));
        if ((slot.exchange({}).bits & linux_abi::pte_dirty) != 0) page.dirty = 1;
        stale = stale.widened_to(Range::of(address, page_size));
    });
    return stale;
}

void PageCache::shoot_down(Range stale) {
    if (!stale.empty()) vms::api::flush_tlb_range(space_, stale);
}

Result<> PageCache::write_if_dirty(CachedPage& page) {
    if (page.dirty == 0) return {};
    TRY(disk_.transfer(Direction::write, page.block, page.frame));
    page.dirty = 0;
    return {};
}

// With EIO the page stays resident and dirty, and its next fault finds it.
Result<> PageCache::evict(CachedPage& page) {
    shoot_down(remove_entries(page, platform::layout().mappable));
    TRY(write_if_dirty(page));

    const PhysAddr frame = page.frame;
    probe(Probe::cache_evict, page.block.get(), frame);
    slot_plus_one_[page.block] = 0;
    page.block = 0;
    page.frame = PhysAddr();
    page.arrival = 0;
    state_.evictions = state_.evictions + 1;
    give_frame(space_, frame);
    return {};
}

}  // namespace apps
