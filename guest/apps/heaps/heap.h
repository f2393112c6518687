// The heap that `machine.heap` puts in the place of the pools: a region that is lent at boot, an
// allocator in it, and the checks that a console needs around that allocator.
#pragma once

#include "apps/heaps/backends.h"
#include "apps/heaps/ledger.h"

namespace apps::heaps {

class Heap {
public:
    struct State {
        static constexpr Fields fields{Field::heap_kind, Field::heap_bytes};
        Tracked<u64, Field::heap_kind> kind;
        Tracked<VirtAddr, Field::heap_start> start;
        Tracked<u64, Field::heap_size> size;
        TrackedAtomic<u64, Field::heap_blocks> blocks;
        TrackedAtomic<u64, Field::heap_bytes> bytes;
    };

    // The region, and what watching it takes.
    static u64 bytes_to_lend(u64 size);

    Heap(HeapKind kind, u64 size, PhysRange lent);

    // For HeapKind::app. Its usable_size() may give 0, if it knows none.
    void use_own(Backend& backend) { backend_ = &backend; }

    Result<VirtAddr> allocate(u64 size, u64 alignment);
    Result<> free(VirtAddr block);
    Result<u64> usable_size(VirtAddr block);

    Range region() const { return Range::of(state_.start, state_.size); }
    const Backend* backend() const { return backend_; }
    const Ledger& ledger() const { return ledger_; }
    Backend* backend() { return backend_; }

private:
    std::optional<vms::UnlessHeld<vms::WriteGuard>> lock_if_needed();

    State state_;
    vms::Arena watching_;
    Ledger ledger_;
    Backends backends_;
    Backend* backend_;
    ShownLock lock_{SystemLock::allocator};
    Shown shown_;
};

}  // namespace apps::heaps
