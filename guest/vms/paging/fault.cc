// Demand paging: a page gets its frame when it is first used.
#include "vms/address_space.h"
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
    probe(Probe::owner_find, address);
    Bucket* bucket = first_segment(Range::of(address, 1)).bucket;
    if (bucket == nullptr) {
        probe(Probe::fault_unmapped, address);
        return fail(Error::sigsegv);
    }
    return serve_in(*this, *bucket, address, access);
}

Result<> AddressSpace::page_fault(VirtAddr address, Access access) {
    probe(Probe::fault_begin, address, access);
    const auto handled = hooks.fault != nullptr ? hooks.fault(address, access) : std::nullopt;
    TRY(handled ? *handled : serve_fault(address, access));
    probe(Probe::fault_retry, address, access);
    return {};
}

}  // namespace vms
