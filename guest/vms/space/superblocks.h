// One byte for each superblock says which core owns it, so any address finds its bucket at once.
// Without `release-superblocks`, a core keeps what it has claimed for good.
#pragma once

#include <array>

#include "platform/platform.h"
#include "platform/probe.h"

namespace vms {

using SuperblockIndex = u64;

class Superblocks {
public:
    using Owner = TrackedAtomic<u8, Field::superblock_owner>;

    static constexpr u8 free = 255;
    static constexpr u8 reserved = 254;  // part of a run that a core is still trying to get

    // Below this, a 2 MiB page or a table of small pages would lie in several buckets. Above this,
    // 64 cores could not each have one inside OSv.
    static constexpr u64 smallest = huge_page_size;
    static constexpr u64 largest = 256 * gib;
    static constexpr u64 usual = gib;

    // Divides the start of `area`. Small superblocks do not reach its end, since a scan, a snapshot
    // and a picture all take time for each one.
    Superblocks(Range area, u64 size);

    // The claims need the write lock on the free ranges of the owner's bucket. Whoever reads the
    // new byte then has to wait until the bucket knows of its new addresses.

    // Claims the first aligned run of free superblocks that holds `bytes`. ENOMEM if there is none.
    Result<Range> claim_any(u64 bytes, CoreId owner, u64 alignment = page_size);

    // Claims the free superblocks under `range`. Fails, claiming none, if another core has one.
    bool claim_under(Range range, CoreId owner);

    // Makes whole superblocks free again. It needs both of the owner's locks.
    void release(Range range);

    // The core that owns superblocks under `range`, if one does. ENOMEM if several do.
    Result<std::optional<CoreId>> sole_owner(Range range) const;

    // The addresses from `range.start` on whose superblocks hold `byte`.
    Range run_of(u8 byte, Range range) const;

    u8 byte_at(VirtAddr address) const { return owners_[index_of(address)].load(); }
    Range area() const { return area_; }
    u64 size() const { return size_; }
    std::span<const Owner> owners() const { return {owners_.data(), area_.size() / size_}; }

private:
    static constexpr u64 max_count = 32768;

    // The superblocks from `first` up to, but not including, `end`.
    struct Run {
        SuperblockIndex first;
        SuperblockIndex end;
    };

    SuperblockIndex index_of(VirtAddr address) const { return (address - area_.start) >> shift_; }
    VirtAddr start_of(SuperblockIndex index) const { return area_.start + index * size_; }
    Run under(Range range) const { return {index_of(range.start), index_of(range.end - 1) + 1}; }

    SuperblockIndex home_of(CoreId core) const;
    std::optional<Run> find_free(u64 count, u64 alignment, CoreId owner) const;
    bool try_claim(Run run, CoreId owner);
    bool swap_from_free(SuperblockIndex index, u8 byte);
    void settle(Run run, u8 byte);
    u8 settled_byte(SuperblockIndex index) const;

    Range area_;
    u64 size_;
    unsigned shift_;  // log2 of the size
    std::array<Owner, max_count> owners_;
};

}  // namespace vms
