#include "apps/guard_pages.h"

#include "vms/api/api.h"
#include "vms/calls/posix.h"
#include "vms/calls/unmap.h"

namespace apps {
namespace {

using namespace vms;
using namespace linux_abi;

bool is_plain(u64 length, u64 flags, u64 offset) {
    return (flags & ~(map_noreserve | map_stack)) == (map_private | map_anonymous) && offset == 0 &&
           0 < length && length < platform::layout().mappable.size();
}

Result<> insert_vma(AddressSpace& space, VirtAddr start, u64 size, u64 prot) {
    RwLock& lock = *TRY(api::vma_lock(space, start));
    TRY(api::write_lock(lock));
    const Result<Node*> vma = api::new_vma(space, start, size, prot);
    const Result<> inserted = vma ? api::insert(space, **vma) : fail(vma.error());
    TRY(api::unlock(lock));
    return inserted;
}

// A replacement, built from the kernel API.
Result<VirtAddr> guarded_mmap(AddressSpace& space, VirtAddr address, u64 length, u64 prot,
                              u64 flags, u64 offset) {
    if (!is_plain(length, flags, offset)) {
        probe(Probe::guard_pass_on);
        return mmap(space, address, length, prot, flags, offset);
    }
    const u64 size = round_up(length, page_size);
    probe(Probe::guard_mmap, size);
    const VirtAddr start = TRY(api::reserve_range(space, size + page_size));
    const Result<> mapped = insert_vma(space, start, size, Protection::from_argument(prot).bits);
    if (!mapped) {
        TRY(api::free_range(space, start, size + page_size));
        return fail(mapped.error());
    }
    probe(Probe::guard_leave, start + size);
    return start;
}

// A guard is a taken range of one page. Those after the first page of `unmapped`, up to the page
// that follows it, will have nothing left to guard.
void remove_guards(AddressSpace& space, Range unmapped) {
    Range rest{unmapped.start + page_size, unmapped.end + page_size};
    while (!rest.empty()) {
        const Segment segment = space.first_segment(rest);
        const std::optional<Range> taken =
            segment.bucket != nullptr ? segment.bucket->taken.first_overlapping(segment.range)
                                      : std::nullopt;
        rest.start = taken ? taken->end : segment.range.end;
        if (!taken || taken->size() != page_size) continue;
        probe(Probe::guard_remove, taken->start);
        std::ignore = api::free_range(space, taken->start, page_size);
    }
}

// A wrapper around the original. The guards go first: once the pages are unmapped, another core can
// map them again, and a guard found there would be its.
Result<> guarded_munmap(AddressSpace& space, VirtAddr address, u64 length) {
    if (const Result<Range> range = range_to_unmap(address, length)) remove_guards(space, *range);
    probe(Probe::guard_pass_on);
    return munmap(space, address, length);
}

}  // namespace

void install_guard_pages(AddressSpace& space) {
    space.calls.mmap = guarded_mmap;
    space.calls.munmap = guarded_munmap;
}

}  // namespace apps
