#include "agent/inspect/check.h"

namespace agent {
namespace {

// Returns the child's free frames, by its bits.
u64 check_child(const vms::Lower& lower, vms::ChildIndex index, Report report) {
    u64 zeros = 0;
    for (const auto& row : lower.bits().rows().subspan(index * vms::child_rows, vms::child_rows)) {
        zeros += std::popcount(~row.load());
    }
    const vms::ChildWord word = lower.child(index).load();
    const bool matches =
        word.huge ? word.free == 0 && zeros == vms::child_frames : word.free == zeros;
    if (!matches || word.splitting) report(Violation::child_counter, index, Word(word).bits);
    return word.huge ? 0 : zeros;
}

void check_tree(const vms::Trees& trees, vms::TreeIndex tree, u64 free_in_children, Report report) {
    const vms::TreeWord word = trees.word(tree);
    u64 counted = word.free;
    u64 holders = 0;
    for (const vms::Trees::Local& local : trees.locals()) {
        for (const vms::Trees::Reservation& each : local.reservations) {
            const vms::ReservationWord reservation = each.load();
            if (!reservation.names(tree)) continue;
            holders++;
            counted += reservation.free;
        }
    }
    if (holders != word.reserved) report(Violation::tree_reservation, tree, holders);
    if (counted != free_in_children) report(Violation::tree_counter, tree, free_in_children);
}

}  // namespace

u64 check_llfree(const vms::LLFree& llfree, Report report) {
    u64 free = 0;
    for (vms::TreeIndex tree = 0; tree < llfree.trees().count(); tree++) {
        u64 in_children = 0;
        for (u64 i = 0; i < vms::tree_children; i++) {
            in_children += check_child(llfree.lower(), tree * vms::tree_children + i, report);
        }
        check_tree(llfree.trees(), tree, in_children, report);
        free += in_children;
    }
    return llfree.frame_count() - free;
}

}  // namespace agent
