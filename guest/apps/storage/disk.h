// The disk as the systems use it: each transfer is a step, is counted, and can be made to fail.
#pragma once

#include "apps/common/exhibits.h"
#include "apps/common/frames.h"
#include "platform/disk.h"

namespace apps {

using platform::disk::Direction;
using platform::disk::Transfer;

class Disk {
public:
    static constexpr u64 batch_size = 64;

    struct Totals {
        static constexpr Fields fields{Field::disk_blocks, Field::disk_failing};
        Tracked<u64, Field::disk_blocks> blocks;
        TrackedAtomic<u64, Field::disk_reads> reads;
        TrackedAtomic<u64, Field::disk_writes> writes;
        TrackedAtomic<u64, Field::disk_errors> errors;
        TrackedAtomic<u64, Field::disk_failing> failing;
    };

    Disk();

    static bool exists() { return platform::disk::block_count() != 0; }

    // Before the first transfer, by one core.
    Result<> start(vms::AddressSpace& space);

    // EIO if any has failed. The others have been made all the same.
    Result<> transfer(Direction direction, std::span<Transfer> transfers);
    Result<> transfer(Direction direction, u64 block, PhysAddr frame);
    Result<> flush();

    // From now on these fail: FAIL_READS, FAIL_WRITES, both or neither.
    Result<> set_failing(u64 which);

    const Totals& totals() const { return totals_; }

private:
    struct Block {
        static constexpr Fields fields{Field::disk_block_writes, Field::disk_block_first_word};
        TrackedAtomic<u64, Field::disk_block_writes> writes;
        TrackedAtomic<u64, Field::disk_block_first_word> first_word;
    };

    bool is_failing(Direction direction) const;
    void note_done(Direction direction, const Transfer& transfer);

    Totals totals_;
    FrameArray<Block> blocks_;
    Shown shown_totals_;
    Shown shown_blocks_;
};

}  // namespace apps
