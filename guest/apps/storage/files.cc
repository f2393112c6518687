#include "apps/storage/files.h"

#include "vms/calls/posix.h"
#include "vms/refusal.h"

namespace apps {

Files::Files(vms::AddressSpace& space, u64 resident_limit, Eviction policy)
    : directory(space, disk),
      mappings(directory),
      cache(space, disk, mappings, resident_limit, policy),
      space_(space) {}

Result<u64> Files::open(FileName name, u64 size) {
    const Guard guard(lock_);
    if (Disk::exists()) TRY(cache.start());
    return directory.open(name, size);
}

Result<u64> Files::size_of(u64 descriptor) {
    const Guard guard(lock_);
    return TRY(directory.find(descriptor))->blocks * page_size;
}

Result<> Files::fsync(u64 descriptor) {
    const Guard guard(lock_);
    const File& file = *TRY(directory.find(descriptor));
    return cache.write_back([&](u64 block) { return file.has_block(block); });
}

Result<> Files::msync(VirtAddr address, u64 length, u64 flags) {
    using namespace linux_abi;
    if (vms::has(flags, ~(ms_async | ms_invalidate | ms_sync)) || !address.is_page_aligned() ||
        (vms::has(flags, ms_async) && vms::has(flags, ms_sync))) {
        return fail(Error::einval);
    }
    const Guard guard(lock_);
    const Range range = pages_named(address, length);
    // As on Linux, MS_ASYNC has nothing to do: the dirty bits say already what must be written.
    if (vms::has(flags, ms_sync) && mappings.first_in(range) != nullptr) {
        TRY(cache.write_back([&](u64 block) { return shows_locked(range, block, true); }));
    }
    TRY(vms::mincore(space_, address, length, std::nullopt));  // for its ENOMEM at a hole
    return {};
}

Result<u64> Files::load_from_disk(u64 descriptor, u64 offset) {
    const Guard guard(lock_);
    const File& file = *TRY(directory.find(descriptor));
    if (offset % sizeof(u64) != 0 || offset / page_size >= file.blocks) {
        return vms::refuse(Refusal::bad_offset, offset);
    }
    FrameArray<u64> words;
    TRY(words.allocate(space_, page_size / sizeof(u64)));
    TRY(disk.transfer(Direction::read, file.first_block + offset / page_size,
                      platform::physical(&words[0])));
    return words[offset % page_size / sizeof(u64)];
}

Result<File*> Files::take_over(u64 descriptor, FileUser user) {
    const Guard guard(lock_);
    File& file = *TRY(directory.find(descriptor));
    if (file.user != FileUser::page_cache || mappings.has_any_of(descriptor)) {
        return vms::refuse(Refusal::file_in_use, descriptor);
    }
    TRY(cache.drop([&](u64 block) { return file.has_block(block); }));
    file.user = user;
    return &file;
}

void Files::give_back(File& file) {
    const Guard guard(lock_);
    file.user = FileUser::page_cache;
}

bool Files::shows_locked(Range range, u64 block, bool only_if_shared) const {
    bool found = false;
    mappings.for_each_page_of(block, [&](VirtAddr page, const FileMapping& mapping) {
        found = found || (range.contains(page) && (mapping.shared != 0 || !only_if_shared));
    });
    return found;
}

}  // namespace apps
