#include "apps/heaps/ledger.h"

namespace apps::heaps {

Ledger::Ledger(Range region, vms::Arena& memory)
    : region_(region), rows_(memory.take<Row>(region.size() / row_bytes)) {
    shown_.show(rows_);
}

bool Ledger::add(Range block) {
    const vms::SpinGuard guard(lock_);
    if (holds_any_of(block)) return false;
    for_each_row(Range::of(block.start, 1),
                 [](Row& row, u64 bit) { row.starts = row.starts | bit; });
    for_each_row(block, [](Row& row, u64 bits) { row.used = row.used | bits; });
    return true;
}

std::optional<u64> Ledger::size_at(VirtAddr start) {
    const vms::SpinGuard guard(lock_);
    return size_at_locked(start);
}

std::optional<u64> Ledger::remove(VirtAddr start) {
    const vms::SpinGuard guard(lock_);
    const std::optional<u64> size = size_at_locked(start);
    if (!size) return std::nullopt;
    for_each_row(Range::of(start, 1), [](Row& row, u64 bit) { row.starts = row.starts & ~bit; });
    for_each_row(Range::of(start, *size), [](Row& row, u64 bits) { row.used = row.used & ~bits; });
    return size;
}

bool Ledger::holds_any_of(Range range) const {
    u64 held = 0;
    for_each_row(range, [&](Row& row, u64 bits) { held |= row.used & bits; });
    return held != 0;
}

void Ledger::for_each_row(Range range, FunctionRef<void(Row&, u64 bits)> visit) const {
    const u64 end = round_up(range.end - region_.start, least_alignment) / least_alignment;
    for (u64 unit = (range.start - region_.start) / least_alignment; unit < end;) {
        const u64 count = std::min(end - unit, 64 - unit % 64);
        visit(rows_[unit / 64], ~u64{0} >> (64 - count) << unit % 64);
        unit += count;
    }
}

// A block ends where the next one starts, or where nothing is used.
std::optional<u64> Ledger::size_at_locked(VirtAddr start) const {
    if (!region_.contains(start) || !start.is_aligned_to(least_alignment)) return std::nullopt;
    const u64 first = (start - region_.start) / least_alignment;
    if ((rows_[first / 64].starts >> first % 64 & 1) == 0) return std::nullopt;

    u64 end = first + 1;
    while (end / 64 < rows_.size()) {
        const Row& row = rows_[end / 64];
        const u64 endings = (row.starts | ~row.used) >> end % 64;
        end += endings != 0 ? std::countr_zero(endings) : 64 - end % 64;
        if (endings != 0) break;
    }
    return (end - first) * least_alignment;
}

}  // namespace apps::heaps
