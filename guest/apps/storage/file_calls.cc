// The calls that may meet a file mapping. The kernel would free or change any frame that it finds,
// so those of the page cache are detached first. A private copy is the mapping's own, and stays.
#include "apps/storage/files.h"
#include "vms/calls/posix.h"
#include "vms/refusal.h"

namespace apps {

using namespace linux_abi;

Result<VirtAddr> Files::mmap(const vms::Calls& next, VirtAddr address, u64 length, u64 prot,
                             u64 flags, u64 descriptor, u64 offset) {
    const Guard guard(lock_);
    const bool replaces = vms::has(flags, map_fixed) && !vms::has(flags, map_fixed_noreplace);
    const Range replaced = replaces ? pages_named(address, length) : Range{};
    if (vms::has(flags, map_anonymous) || offset % page_size != 0) {
        return replace_locked(
            replaced, 0, [&] { return next.mmap(space_, address, length, prot, flags, offset); });
    }

    const File& file = *TRY(directory.find(descriptor));
    if (file.user != FileUser::page_cache) return vms::refuse(Refusal::file_in_use, descriptor);
    const u64 type = (flags & map_type) == map_shared_validate ? map_shared : flags & map_type;
    if (type == map_droppable || vms::has(flags, map_hugetlb | map_locked | map_growsdown) ||
        offset + length < offset) {
        return fail(Error::einval);
    }
    const u64 as_anonymous = (flags & ~(map_type | map_populate)) | type | map_anonymous;
    const VirtAddr start = TRY(replace_locked(
        replaced, 1, [&] { return vms::mmap(space_, address, length, prot, as_anonymous); }));

    const Range range = pages_named(start, length);
    probe(Probe::file_map, start, range.size(), descriptor);
    mappings.add(range, descriptor, offset, type == map_shared);
    TRY(mark_vma_as_file(start));
    if (vms::has(flags, map_populate)) std::ignore = populate_locked(range, Access::read);
    return start;
}

Result<> Files::munmap(const vms::Calls& next, VirtAddr address, u64 length) {
    const Guard guard(lock_);
    TRY(replace_locked(pages_named(address, length), 0, [&]() -> Result<VirtAddr> {
        TRY(next.munmap(space_, address, length));
        return address;
    }));
    return {};
}

Result<> Files::mprotect(const vms::Calls& next, VirtAddr address, u64 length, u64 prot) {
    const Guard guard(lock_);
    cache.detach(pages_named(address, length));
    return next.mprotect(space_, address, length, prot);
}

Result<> Files::madvise(const vms::Calls& next, VirtAddr address, u64 length, u64 advice) {
    const Guard guard(lock_);
    const Range range = pages_named(address, length);
    if (mappings.first_in(range) == nullptr) return next.madvise(space_, address, length, advice);

    switch (static_cast<u32>(advice)) {
        case madv_populate_read:
            return populate_locked(range, Access::read);
        case madv_populate_write:
            return populate_locked(range, Access::write);
        case madv_free:
        case madv_remove:
        case madv_wipeonfork:
            return vms::refuse(Refusal::not_for_files, address);
        case madv_pageout:
            TRY(cache.drop([&](u64 block) { return shows_locked(range, block, false); }));
            break;
        case madv_dontneed:
        case madv_dontneed_locked:
            cache.detach(range);
            break;
        default:
            break;
    }
    return next.madvise(space_, address, length, advice);
}

Result<VirtAddr> Files::mremap(const vms::Calls& next, VirtAddr address, u64 old_length,
                               u64 new_length, u64 flags, VirtAddr new_address) {
    const Guard guard(lock_);
    if (mappings.first_in(pages_named(address, old_length)) != nullptr) {
        return vms::refuse(Refusal::not_for_files, address);
    }
    const Range replaced =
        vms::has(flags, mremap_fixed) ? pages_named(new_address, new_length) : Range{};
    return replace_locked(replaced, 0, [&] {
        return next.mremap(space_, address, old_length, new_length, flags, new_address);
    });
}

// If the call fails, the detached pages simply fault in again.
Result<VirtAddr> Files::replace_locked(Range replaced, u64 added,
                                       FunctionRef<Result<VirtAddr>()> call) {
    TRY(mappings.check_room(replaced, added));
    cache.detach(replaced);
    const VirtAddr result = TRY(call());
    mappings.remove(replaced);
    return result;
}

Result<> Files::mark_vma_as_file(VirtAddr start) {
    vms::RwLock& lock = *TRY(vms::api::vma_lock(space_, start));
    const vms::WriteGuard guard(lock);
    if (vms::Node* vma = TRY(vms::api::find_intersecting_vma(space_, start))) {
        vms::VmaFlags flags = vma->flags;
        flags.file = 1;
        vma->flags = flags;
    }
    return {};
}

Result<> Files::populate_locked(Range range, Access access) {
    TRY(vms::mincore(space_, range.start, range.size(), std::nullopt));
    for (VirtAddr page = range.start; page < range.end; page = page + page_size) {
        const Result<> served = space_.serve_fault(page, access);
        if (served) continue;
        if (served.error() == Error::sigsegv) return fail(Error::einval);
        return fail(served.error() == Error::sigbus ? Error::efault : served.error());
    }
    return {};
}

}  // namespace apps
