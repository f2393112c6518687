#include "apps/vmcache/backing.h"

#include "vms/calls/posix.h"

namespace apps {

Result<> Backing::start_on_plain_calls(u64 descriptor) {
    using namespace linux_abi;
    taken_file_ = TRY(files_.take_over(descriptor, FileUser::vmcache));
    first_block_ = taken_file_->first_block;
    const u64 size = taken_file_->blocks * page_size;
    const VirtAddr start = TRY(vms::mmap(space_, {}, size, prot_read | prot_write,
                                         map_private | map_anonymous | map_noreserve));
    range_ = Range::of(start, size);
    return {};
}

Result<> Backing::start_on_exmap(u64 descriptor, u64 size, u64 pool_frames) {
    const auto start = [&](Exmap& exmap) {
        return exmap.start(size, pool_frames, platform::core_count(), descriptor,
                           FileUser::vmcache);
    };
    TRY(machines_exmap_.create(start, space_, files_));
    const auto& exmap = exmap_.emplace(TRY(machines_exmap_.use()));
    first_block_ = exmap->file()->first_block;
    range_ = exmap->surface();
    return {};
}

Backing::~Backing() {
    if (exmap_) {
        exmap_.reset();
        std::ignore = machines_exmap_.destroy([](Exmap&) { return Result<>(); });
    } else if (!range_.empty()) {
        std::ignore = vms::munmap(space_, range_.start, range_.size());
    }
    if (taken_file_ != nullptr) files_.give_back(*taken_file_);
}

Result<> Backing::map(Range pages, Contents contents) {
    Result<> mapped;
    if (exmap_) {
        const CoreId interface = platform::current_core();
        const Result<u64> count = contents == Contents::from_disk
                                      ? (*exmap_)->read(interface, {&pages, 1})
                                      : (*exmap_)->alloc(interface, {&pages, 1});
        if (!count) mapped = fail(count.error());
    } else {
        mapped = map_by_faults(pages, contents);
    }
    if (!mapped) unmap({&pages, 1});
    return mapped;
}

Result<> Backing::map_by_faults(Range pages, Contents contents) {
    std::array<Transfer, Disk::batch_size> transfers;
    for (VirtAddr page = pages.start; page < pages.end;) {
        u64 count = 0;
        for (; count < transfers.size() && page < pages.end; page = page + page_size) {
            TRY(platform::touch(page));
            note_use(Range::of(page, sizeof(u64)), Access::write);
            transfers[count++] = transfer_of(page);
        }
        if (contents == Contents::any) continue;
        TRY(files_.disk.transfer(Direction::read, std::span(transfers).first(count)));
    }
    return {};
}

void Backing::unmap(std::span<const Range> ranges) {
    if (exmap_) {
        std::ignore = (*exmap_)->free(platform::current_core(), ranges);
        return;
    }
    for (const Range& range : ranges) {
        std::ignore = vms::madvise(space_, range.start, range.size(), linux_abi::madv_dontneed);
    }
}

Transfer Backing::transfer_of(VirtAddr page) const {
    const std::optional<PhysAddr> frame = vms::translate(page);
    if (!frame) platform::panic("vmcache has lost the frame of its page at", page.value);
    return {first_block_ + (page - range_.start) / page_size, *frame};
}

}  // namespace apps
