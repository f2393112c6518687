// Copy-on-write snapshots, after Leis and Dietrich, "Cloud-Native Database Systems and Unikernels".
// A snapshot is a second, read-only view of a region. Making one copies page tables and no data.
//
// Locking, in this order:
//   transactions_   read by a transfer; written while the snapshot's instant is fixed
//   a page's latch  held across each access of read(), add() and transfer()
//   tables_         read by a fault; written while a snapshot is made or destroyed
#pragma once

#include "apps/common/window.h"
#include "apps/snapshots/share_counts.h"

namespace apps {

class Region {
public:
    static constexpr u64 largest = 4 * gib;
    static constexpr u64 most_snapshots = 4;

    // What the holder of `tables_` does to each last-level table, with the writers' help.
    enum class Job : u64 { none, create, destroy };

    struct State {
        static constexpr Fields fields{Field::region_start, Field::region_kept};
        Tracked<VirtAddr, Field::region_start> start;
        Tracked<u64, Field::region_size> size;
        Tracked<u64, Field::region_flags> flags;
        TrackedAtomic<Job, Field::region_job> job;
        TrackedAtomic<u64, Field::region_unclaimed> unclaimed;    // tables
        TrackedAtomic<u64, Field::region_unfinished> unfinished;  // tables
        TrackedAtomic<u64, Field::region_helped> helped;          // tables
        TrackedAtomic<u64, Field::region_copies> copies;          // pages
        TrackedAtomic<u64, Field::region_kept> kept;              // frames, with SNAPSHOT_NO_FREE
    };

    struct Snapshot {
        static constexpr Fields fields{Field::snapshot_start, Field::snapshot_start};
        TrackedAtomic<VirtAddr, Field::snapshot_start> start;  // 0 unless it can be read
        std::atomic<bool> is_claimed = false;
    };

    explicit Region(vms::AddressSpace& space) : space_(space), window_(space) {}
    ~Region();

    // In region.cc. Its pages get their frames on first use.
    Result<> start(u64 size, u64 flags);
    Result<VirtAddr> create_snapshot();
    Result<> destroy_snapshot(VirtAddr view);

    // In region_faults.cc.
    Result<> serve_fault(VirtAddr address, Access access);

    // In transactions.cc. A snapshot sees all of a transfer, or none of it.
    Result<u64> read(VirtAddr address);
    Result<> add(VirtAddr address, u64 amount);
    Result<> transfer(VirtAddr from, VirtAddr to, u64 amount);
    Result<u64> sum(VirtAddr view);

    // What must precede an access, once the page's latch is held.
    void invalidate_if_needed(VirtAddr address) const;

    Range primary() const { return Range::of(state_.start, state_.size); }
    Range window() const { return window_.range(); }
    bool has(u64 flag) const { return (state_.flags & flag) != 0; }
    const State& state() const { return state_; }
    std::span<const Snapshot> snapshots() const { return snapshots_; }
    const ShareCounts& counts() const { return counts_; }

private:
    static constexpr platform::WaitReason for_a_latch{platform::WaitKind::snapshot, 0};
    static constexpr platform::WaitReason for_the_instant{platform::WaitKind::snapshot, 1};
    static constexpr platform::WaitReason for_the_helpers{platform::WaitKind::snapshot, 2};
    static constexpr platform::WaitReason for_a_replacement{platform::WaitKind::snapshot, 3};
    static constexpr platform::WaitReason for_a_job_to_start{platform::WaitKind::snapshot, 4};

    struct Latch : vms::SpinLock {
        Latch() : SpinLock(for_a_latch) {}
    };

    // In region.cc. The window has the primary, and then a place for each snapshot.
    u64 stride() const { return round_up(state_.size, huge_page_size); }
    u64 table_count() const { return stride() / huge_page_size; }
    Range tables_of(VirtAddr view) const { return Range::of(view, stride()); }
    Snapshot* snapshot_at(VirtAddr address);
    void lock_tables_for_job();
    void fix_instant();
    void tear_down_locked(VirtAddr view);

    // In table_jobs.cc.
    void run_job_locked(Job job, VirtAddr view);
    bool work_on_a_table();
    void share_table(VirtAddr from, VirtAddr to);
    void empty_table(VirtAddr start);
    void discard(std::span<const u32> frame_numbers);
    void allow_writes_above_locked(bool allowed);

    // In region_faults.cc.
    void help_until_unlocked();
    Result<> back_locked(VirtAddr page, vms::EntrySlot& slot, Access most);
    Result<> copy_locked(VirtAddr page, vms::EntrySlot& slot, vms::Entry shared);
    Result<PhysAddr> frame_for_copy();

    // In transactions.cc.
    Result<> check_word(VirtAddr address) const;
    Latch& latch_of(VirtAddr address) {
        return latches_[address.value / page_size % latches_.size()];
    }

    vms::AddressSpace& space_;
    Window window_;
    State state_;
    ShareCounts counts_;
    FrameArray<u32> kept_;
    std::array<Snapshot, most_snapshots> snapshots_;
    std::atomic<u64> live_snapshots_ = 0;
    std::atomic<u64> wanted_instants_ = 0;  // no transfer begins while a creator waits
    std::atomic<u64> wanted_jobs_ = 0;      // and no fault while a job waits for `tables_`
    VirtAddr view_of_job_;
    ShownLock transactions_{SystemLock::transactions};
    ShownLock tables_{SystemLock::region};
    std::array<Latch, 128> latches_;
    Shown shown_state_;
    Shown shown_snapshots_;
};

}  // namespace apps
