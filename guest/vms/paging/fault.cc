// Demand paging: a page gets its frame when it is first used.
#include "vms/address_space.h"

namespace vms {
namespace {

Result<> serve_in(Bucket& bucket, PageTable& page_table, VirtAddr address, Access access) {
    probe(Probe::fault_find_vma, address, bucket.id);
    const ReadGuard guard(bucket.vmas.lock());

    const Node* vma = bucket.vmas.find(address);
    if (vma == nullptr) {
        probe(Probe::fault_unmapped, address);
        return fail(Error::sigsegv);
    }
    if (!vma->prot.get().permits(access)) {
        probe(Probe::fault_forbid, address, access, vma);
        return fail(Error::sigsegv);
    }
    probe(Probe::fault_allow, address, access, vma);
    return page_table.back(address.rounded_down(page_size), vma->prot);
}

}  // namespace

Result<> AddressSpace::page_fault(VirtAddr address, Access access) {
    probe(Probe::fault_begin, address, access);
    probe(Probe::owner_find, address);
    Bucket* bucket = first_segment(Range::of(address, 1)).bucket;
    if (bucket == nullptr) {
        probe(Probe::fault_unmapped, address);
        return fail(Error::sigsegv);
    }
    TRY(serve_in(*bucket, page_table, address, access));
    probe(Probe::fault_retry, address, access);
    return {};
}

}  // namespace vms
