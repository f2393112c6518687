#include "vms/api/api.h"
#include "vms/api/checks.h"

namespace vms::api {
namespace {

Result<Order> checked_order(u64 order) {
    if (order > max_order.value) return refuse(Refusal::bad_order, order);
    return Order{static_cast<unsigned>(order)};
}

Result<> check_entry(VirtAddr page, Entry entry) {
    const u64 reserved = entry.bits & (linux_abi::pte_retired | Entry::by_hand);
    if (reserved != 0) return refuse(Refusal::entry_reserved_bits, reserved);
    if (entry.names_frame() && !platform::is_ram(entry.frame())) {
        return refuse(Refusal::entry_outside_ram, entry.frame());
    }
    if (!entry.is_huge()) return {};
    const Entry there = entry_at(page, huge_level);
    if (!page.is_aligned_to(huge_page_size) || (!there.is_empty() && !there.is_huge()) ||
        (entry.names_frame() && !entry.frame().is_aligned_to(huge_page_size))) {
        return refuse(Refusal::huge_entry_misplaced, page);
    }
    return {};
}

Result<> write_entry(PageTable& page_table, Range page, Entry entry) {
    TRY(check_entry(page.start, entry));
    const Entry huge = entry_at(page.start, huge_level);
    const bool clears_own_huge = entry.is_empty() && huge.is_huge() && huge.is_by_hand() &&
                                 page.start.is_aligned_to(huge_page_size);
    if (entry.is_huge() || clears_own_huge) return page_table.set(page.start, entry, huge_level);
    TRY(page_table.split_at_ends(page));
    return page_table.set(page.start, entry, leaf_level);
}

}  // namespace

Result<VirtAddr> frames_alloc(AddressSpace& space, u64 order) {
    const Order checked = TRY(checked_order(order));
    const PhysAddr first = TRY(space.memory.allocate_zeroed(checked));
    probe(Probe::frames_lend, first, checked.frames());
    space.memory.lent.add(Frame::at(first), checked.frames());
    return platform::layout().linear_base + first.value;
}

Result<> frames_free(AddressSpace& space, VirtAddr address, u64 order) {
    const Order checked = TRY(checked_order(order));
    const std::optional<PhysAddr> first = platform::ram_behind(address);
    if (!first || !first->is_aligned_to(checked.bytes()))
        return refuse(Refusal::not_a_block, address);

    probe(Probe::frames_take_back, *first, checked.frames());
    if (!space.memory.lent.remove(Frame::at(*first), checked.frames())) {
        u64 own = 0;
        while (own + page_size < checked.bytes() &&
               space.memory.lent.contains(Frame::at(*first + own))) {
            own += page_size;
        }
        return refuse(Refusal::not_your_frame, address + own);
    }
    space.memory.free(*first, checked);
    return {};
}

u64 stat_free_phys_mem(const AddressSpace& space) { return space.memory.free_bytes(); }

u64 stat_total_phys_mem() { return PhysicalMemory::total_bytes(); }

void flush_tlb_all(AddressSpace& space) {
    space.shootdowns.flush_everywhere({VirtAddr(0), platform::layout().mappable.end});
}

void flush_tlb_range(AddressSpace& space, Range range) { space.shootdowns.flush_everywhere(range); }

void invlpg(VirtAddr address) {
    const u64 size = page_entry(address).level == huge_level ? huge_page_size : page_size;
    if (is_canonical(address)) Shootdowns::flush_own(Range::of(address.rounded_down(size), size));
}

Result<u64> pte(VirtAddr address, u64 level) {
    if (level < leaf_level || level > root_level) return refuse(Refusal::bad_level, level);
    const Entry entry = level == leaf_level ? page_entry(address).entry : entry_at(address, level);
    return entry.bits & ~Entry::by_hand;
}

Result<> set_pte(AddressSpace& space, VirtAddr address, u64 value) {
    const Entry entry{value};
    const Range page = Range::of(address.rounded_down(page_size), page_size);
    if (!space.manages(page)) return refuse(Refusal::bad_range, address);

    for (;;) {
        Bucket* bucket = space.first_segment(page).bucket;
        if (bucket == nullptr || bucket->vmas.lock().is_held_by_caller()) {
            return write_entry(space.page_table, page, entry);
        }
        const WriteGuard guard(bucket->vmas.lock());
        if (space.first_segment(page).bucket != bucket) continue;  // it was released meanwhile
        bucket->gate.close(Range::of(address.rounded_down(huge_page_size), huge_page_size));
        const Result<> written = write_entry(space.page_table, page, entry);
        bucket->gate.open();
        return written;
    }
}

Result<> add_tables(AddressSpace& space, Range range) {
    const UnlessHeld<WriteGuard> guard(TRY(bucket_of(space, range))->vmas.lock());
    for (VirtAddr page = range.start; page < range.end; page = page + huge_page_size) {
        TRY(space.page_table.slot_by_hand(page, leaf_level));
    }
    return {};
}

Result<> remove_empty_tables(AddressSpace& space, Range range) {
    Bucket& bucket = *TRY(bucket_of(space, range));
    const bool is_held_by_hand = bucket.vmas.lock().is_held_by_caller();
    const UnlessHeld<WriteGuard> guard(bucket.vmas.lock());
    space.discard_empty_tables(range);
    if (!is_held_by_hand) bucket.gate.open();
    return {};
}

}  // namespace vms::api
