#include "vms/space/taken_ranges.h"

namespace vms {

std::optional<Range> TakenRanges::first_overlapping(Range range) {
    if (tree().count() == 0) return std::nullopt;
    const ReadGuard guard(lock());
    const Node* node = tree().first_in(range);
    return node != nullptr ? std::optional(node->range()) : std::nullopt;
}

void TakenRanges::add(Range range) {
    probe(Probe::taken_add, range.start, range.size());
    const WriteGuard guard(lock());
    add_locked(range);
}

void TakenRanges::remove_any_part(Range range) {
    if (tree().count() == 0) return;
    const WriteGuard guard(lock());
    cut_out_locked(range);
}

Result<bool> TakenRanges::remove_whole(Range range) {
    if (tree().count() == 0) return false;
    const WriteGuard guard(lock());
    if (!covers_locked(range)) return false;
    TRY(nodes().stock_for_unmap(1));
    probe(Probe::taken_remove, range.start, range.size());
    cut_out_locked(range);
    return true;
}

}  // namespace vms
