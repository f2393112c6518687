// Files and their mappings, built around the kernel's anonymous ones.
//
// Locking: one lock guards it all, and comes before any VMA lock. On a machine with a disk, each
// call that changes mappings takes it, since it may meet a file's.
#pragma once

#include "apps/storage/page_cache.h"

namespace apps {

class Files {
public:
    Files(vms::AddressSpace& space, u64 resident_limit, Eviction policy);

    // In files.cc.

    Result<u64> open(FileName name, u64 size);
    Result<u64> size_of(u64 descriptor);
    Result<> fsync(u64 descriptor);
    Result<> msync(VirtAddr address, u64 length, u64 flags);

    // What the disk itself holds, whatever any cache does.
    Result<u64> load_from_disk(u64 descriptor, u64 offset);

    // For a system that reads and writes the blocks itself. The file must not be mapped.
    Result<File*> take_over(u64 descriptor, FileUser user);
    void give_back(File& file);

    // In file_calls.cc. Each makes the call in `next`, and does what files need around it.

    Result<VirtAddr> mmap(const vms::Calls& next, VirtAddr address, u64 length, u64 prot, u64 flags,
                          u64 descriptor, u64 offset);
    Result<> munmap(const vms::Calls& next, VirtAddr address, u64 length);
    Result<> mprotect(const vms::Calls& next, VirtAddr address, u64 length, u64 prot);
    Result<> madvise(const vms::Calls& next, VirtAddr address, u64 length, u64 advice);
    Result<VirtAddr> mremap(const vms::Calls& next, VirtAddr address, u64 old_length,
                            u64 new_length, u64 flags, VirtAddr new_address);

    // In file_faults.cc. Nothing if no file is mapped there.
    std::optional<Result<>> serve_fault(VirtAddr address, Access access);

    Disk disk;
    Directory directory;
    FileMappings mappings;
    PageCache cache;

private:
    // A hook of the user's application may call again from within a call.
    using Guard = vms::UnlessHeld<vms::WriteGuard>;

    bool shows_locked(Range range, u64 block, bool only_if_shared) const;
    Result<VirtAddr> replace_locked(Range replaced, u64 added,
                                    FunctionRef<Result<VirtAddr>()> call);
    Result<> mark_vma_as_file(VirtAddr start);
    Result<> populate_locked(Range range, Access access);
    Result<std::optional<vms::Protection>> protection_at(VirtAddr address);
    Result<> map_page_locked(const FileMapping& mapping, VirtAddr page, vms::Protection prot,
                             Access access);
    Result<> map_copy_locked(VirtAddr page, PhysAddr original, vms::Protection prot);

    vms::AddressSpace& space_;
    ShownLock lock_{SystemLock::files};
};

// The pages that a call names. What is no range is empty, and left for the kernel to refuse.
inline Range pages_named(VirtAddr address, u64 length) {
    const Range range = Range::of(address, round_up(length, page_size));
    return address.is_page_aligned() && !range.empty() ? range : Range{};
}

}  // namespace apps
