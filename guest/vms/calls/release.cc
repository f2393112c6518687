#include "vms/calls/release.h"

namespace vms {
namespace {

Range whole_superblocks_in(const Superblocks& superblocks, Range range) {
    return {range.start.rounded_up(superblocks.size()), range.end.rounded_down(superblocks.size())};
}

}  // namespace

void note_if_empty_locked(const Superblocks& superblocks, Bucket& bucket, Range free_range) {
    const Range whole = whole_superblocks_in(superblocks, free_range);
    if (bucket.id != outside_bucket && !whole.empty()) {
        bucket.emptied = bucket.emptied.widened_to(whole);
    }
}

RARE_PATH void release_emptied_locked(Superblocks& superblocks, Bucket& bucket) {
    const Range emptied = std::exchange(bucket.emptied, {});
    const WriteGuard guard(bucket.free_ranges.lock());
    for (const Node* node = bucket.free_ranges.tree().first_in(emptied); node != nullptr;) {
        const Range range = node->range();
        const Range whole = whole_superblocks_in(superblocks, range);
        node = RbTree::next_in(emptied, *node);
        // Without a node for the upper rest, the superblocks stay until another call frees here.
        const bool splits = range.start < whole.start && whole.end < range.end;
        if (whole.empty() || (splits && !bucket.nodes.stock(1))) continue;
        bucket.free_ranges.carve(whole);
        superblocks.release(whole);
    }
}

}  // namespace vms
