// Demand paging: a page gets its frame when it is first used.
#include "vms/address_space.h"
#include "vms/calls/fast_path.h"
#include "vms/refusal.h"

namespace vms {
namespace {

Result<> serve_in(AddressSpace& space, Bucket& bucket, VirtAddr address, Access access) {
    probe(Probe::fault_find_vma, address, bucket.id);
    RwLock& lock = bucket.vmas.lock();
    if (lock.is_written_by_caller()) return refuse(Refusal::own_lock, lock.key());
    const UnlessHeld<ReadGuard> guard(lock);

    const Node* vma = bucket.vmas.find(address);
    if (vma == nullptr) {
        probe(Probe::fault_unmapped, address);
        return fail(Error::sigsegv);
    }
    if (!vma->prot.get().permits(access)) {
        probe(Probe::fault_forbid, address, access, vma);
        return fail(Error::sigsegv);
    }
    const Entry entry = page_entry(address).entry;
    if (entry.is_by_hand() && !entry.permits(access)) {
        probe(Probe::fault_by_hand, address, access);
        return fail(Error::sigsegv);
    }
    probe(Probe::fault_allow, address, access, vma);
    return space.back(address.rounded_down(page_size), vma->range(), vma->attributes());
}

// Gives nothing if it leaves the fault to serve_in(), as it does with every refusal.
HOT_PATH std::optional<Result<>> serve_without_lock(PageTable& page_table, Bucket& bucket,
                                                    VirtAddr address, Access access) {
    const VirtAddr page = address.rounded_down(page_size);
    std::optional<Result<>> served;
    probe(Probe::fault_enter, address, bucket.id);
    const auto vma = bucket.gate.enter(page) ? bucket.vmas.peek_at(address) : std::nullopt;
    if (vma && vma->needs_only_a_frame(access)) {
        if (!is_watched() && page_table.try_to_back(page, vma->prot)) {
            served = Result<>();
        } else if (page_entry(page).entry.is_empty()) {
            served = page_table.back(page, vma->prot);
        }
    }
    probe(Probe::fault_leave, address);
    bucket.gate.leave();
    if (!served) probe(Probe::fault_fall_back, address);
    return served;
}

}  // namespace

Result<> AddressSpace::back(VirtAddr page, Range mapping, Attributes attributes) {
    const Range huge = Range::of(page.rounded_down(huge_page_size), huge_page_size);
    if (attributes.flags.hugetlb) {
        TRY(page_table.back_huge(huge.start, attributes.prot));
    } else if (attributes.flags.prefers_huge && mapping.covers(huge) &&
               !page_table.back_huge(huge.start, attributes.prot)) {
        probe(Probe::huge_fall_back, page);
    }
    return page_table.back(page, attributes.prot);
}

Result<> AddressSpace::populate(Range range, Range mapping, Attributes attributes) {
    if (attributes.prot.is_none()) return {};
    probe(Probe::populate, range.start, range.size());
    for (VirtAddr page = range.start; page < range.end; page = page + page_size) {
        TRY(back(page, mapping, attributes));
    }
    return {};
}

Result<> AddressSpace::serve_fault(VirtAddr address, Access access) {
    if (hooks.unusual_fault != nullptr) {
        if (const auto served = hooks.unusual_fault(address, access)) return *served;
    }
    probe(Probe::owner_find, address);
    Bucket* bucket = first_segment(Range::of(address, 1)).bucket;
    if (bucket == nullptr) {
        probe(Probe::fault_unmapped, address);
        return fail(Error::sigsegv);
    }
    if (tuned(Tuning::lockless_faults) && !bucket->vmas.lock().is_held_by_caller()) {
        if (auto served = serve_without_lock(page_table, *bucket, address, access)) return *served;
    }
    return serve_in(*this, *bucket, address, access);
}

HOT_ENTRY Result<> AddressSpace::page_fault(VirtAddr address, Access access) {
    probe(Probe::fault_begin, address, access);
    if (!is_watched() && hooks.fault == nullptr && !tuned(Tuning::lockless_faults)) {
        if (fast::try_to_serve_fault(*this, address, access)) return {};
    }
    const auto handled = hooks.fault != nullptr ? hooks.fault(address, access) : std::nullopt;
    TRY(handled ? *handled : serve_fault(address, access));
    probe(Probe::fault_retry, address, access);
    return {};
}

}  // namespace vms
