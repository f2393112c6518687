// Which bytes of the heap the program holds, whatever the allocator believes. It lies outside the
// heap, and is how a double free is refused, and an allocator's overlapping block is caught.
#pragma once

#include "apps/heaps/allocator.h"

namespace apps::heaps {

class Ledger {
public:
    static constexpr u64 row_bytes = 64 * least_alignment;

    // A bit for each 16 bytes.
    struct Row {
        static constexpr Fields fields{Field::heap_row_starts, Field::heap_row_used};
        Tracked<u64, Field::heap_row_starts> starts;
        Tracked<u64, Field::heap_row_used> used;
    };

    static u64 bytes_for(u64 heap_size) {
        return vms::Arena::bytes_for<Row>(heap_size / row_bytes);
    }

    Ledger(Range region, vms::Arena& memory);

    // False, with nothing changed, if part of it is held already. It must lie in the region.
    [[nodiscard]] bool add(Range block);

    // Nothing unless a block starts there.
    std::optional<u64> size_at(VirtAddr start);
    std::optional<u64> remove(VirtAddr start);

    // The cores must stand still.
    bool holds_any_of(Range range) const;

private:
    void for_each_row(Range range, FunctionRef<void(Row&, u64 bits)> visit) const;
    std::optional<u64> size_at_locked(VirtAddr start) const;

    Range region_;
    std::span<Row> rows_;
    vms::SpinLock lock_{{platform::WaitKind::table, 4}};
    Shown shown_;
};

}  // namespace apps::heaps
