#include "apps/storage/disk.h"

#include "apps/common/words.h"
#include "vms/refusal.h"

namespace apps {

Disk::Disk() {
    if (!exists()) return;
    totals_.blocks = platform::disk::block_count();
    shown_totals_.show_one(totals_);
}

Result<> Disk::start(vms::AddressSpace& space) {
    if (!exists()) return vms::refuse(Refusal::no_disk, 0);
    if (blocks_.size() != 0) return {};
    TRY(blocks_.allocate(space, totals_.blocks));
    shown_blocks_.show(blocks_.all());
    return {};
}

Result<> Disk::transfer(Direction direction, std::span<Transfer> transfers) {
    if (transfers.empty()) return {};
    const Transfer first = transfers.front();
    if (direction == Direction::read) {
        probe(Probe::disk_read, first.block, transfers.size(), first.frame);
    } else {
        probe(Probe::disk_write, first.block, transfers.size(), first.frame);
    }

    // A request for a block past the end is one that the real device answers with an error.
    const u64 misdirection = is_failing(direction) ? totals_.blocks.get() : 0;
    for (Transfer& each : transfers) each.block += misdirection;
    platform::disk::transfer(direction, transfers);
    for (Transfer& each : transfers) {
        each.block -= misdirection;
        note_done(direction, each);
    }

    const auto failed = std::ranges::find(transfers, true, &Transfer::has_failed);
    if (failed == transfers.end()) return {};
    return vms::refuse(direction == Direction::read ? Refusal::read_failed : Refusal::write_failed,
                       failed->block);
}

Result<> Disk::transfer(Direction direction, u64 block, PhysAddr frame) {
    Transfer one{block, frame};
    return transfer(direction, std::span(&one, 1));
}

Result<> Disk::flush() {
    probe(Probe::disk_flush);
    if (!platform::disk::flush()) return fail(Error::eio);
    return {};
}

Result<> Disk::set_failing(u64 which) {
    if (!exists()) return vms::refuse(Refusal::no_disk, 0);
    if (which > (linux_abi::fail_reads | linux_abi::fail_writes)) {
        return vms::refuse(Refusal::unknown_flags, which);
    }
    totals_.failing.store(which);
    return {};
}

bool Disk::is_failing(Direction direction) const {
    const u64 bit = direction == Direction::read ? linux_abi::fail_reads : linux_abi::fail_writes;
    return (totals_.failing.load() & bit) != 0;
}

void Disk::note_done(Direction direction, const Transfer& transfer) {
    if (transfer.has_failed) {
        increase(totals_.errors);
    } else if (direction == Direction::read) {
        increase(totals_.reads);
        note_contents(PhysRange::of(transfer.frame, page_size));
    } else {
        increase(totals_.writes);
        increase(blocks_[transfer.block].writes);
        blocks_[transfer.block].first_word.store(
            __atomic_load_n(platform::linear<u64>(transfer.frame), __ATOMIC_RELAXED));
    }
}

}  // namespace apps
