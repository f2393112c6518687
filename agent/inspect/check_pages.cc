#include "agent/inspect/check.h"

namespace agent {
namespace {

// A search of our own, so that the check does not rest on the code that it checks.
const vms::Node* vma_overlapping(const vms::AddressSpace& space, Range range) {
    const vms::Superblocks& superblocks = space.superblocks;
    vms::BucketId bucket = vms::outside_bucket;
    if (superblocks.area().contains(range.start)) {
        bucket = superblocks.byte_at(range.start);
        if (bucket >= max_cores) return nullptr;
    }
    const vms::Node* node = space.buckets[bucket].vmas.tree().root();
    while (node != nullptr && !node->range().overlaps(range)) {
        node = range.start < node->start ? node->left.get() : node->right.get();
    }
    return node;
}

bool is_the_subsystems(const vms::AddressSpace& space, Range range) {
    return space.superblocks.area().overlaps(range) ||
           std::ranges::any_of(platform::layout().outside_zones,
                               [&](Range zone) { return zone.overlaps(range); });
}

// Counts the frames that something uses, and checks that LLFree has each as used.
class FrameAudit {
public:
    FrameAudit(const vms::LLFree& llfree, Report report) : llfree_(llfree), report_(report) {}

    void count(PhysAddr address, u64 user) {
        frames_++;
        const vms::Frame frame = vms::Frame::at(address);
        const u64 row = llfree_.lower().bits().rows()[frame.row()].load();
        const bool bit = (row >> frame.number % vms::row_frames & 1) != 0;
        if (!bit && !llfree_.lower().child(frame.child()).load().huge) {
            report_(Violation::frame_marked_free, address.value, user);
        }
    }

    void count(PhysRange boot_range) { frames_ += boot_range.size() / page_size; }

    void finish() const {
        const u64 used = check_llfree(llfree_, report_);
        if (used != frames_) report_(Violation::frames_lost, used, frames_);
    }

private:
    const vms::LLFree& llfree_;
    Report report_;
    u64 frames_ = 0;
};

void check_entry(const vms::AddressSpace& space, const EntryInTable& found, Report report) {
    const auto flag = [&](Violation violation) {
        report(violation, found.address.value, found.entry.bits);
    };
    if (found.entry.is_retired()) return flag(Violation::entry_retired);
    if (space.page_table.is_shared_below(found.level)) return;

    const vms::Node* vma =
        vma_overlapping(space, Range::of(found.address, vms::entry_span(found.level)));
    if (found.level > vms::leaf_level) {
        if (vma == nullptr) {
            report(Violation::table_unused, found.address.value, found.entry.frame().value);
        }
    } else if (vma == nullptr) {
        flag(Violation::entry_without_vma);
    } else if (found.entry != found.entry.with_protection(vma->prot)) {
        flag(Violation::entry_permissions);
    }
}

}  // namespace

void check_pages(const vms::AddressSpace& space, Report report) {
    FrameAudit audit(space.memory.llfree(), report);
    for_each_boot_range(space, [&](PhysRange range, IsHole) { audit.count(range); });
    for (const vms::Bucket& bucket : space.buckets) {
        for_each_slab(bucket, [&](const vms::Slab& slab) {
            audit.count(platform::physical(&slab), Word(&slab).bits);
        });
    }
    for_each_entry([&](const EntryInTable& found) {
        // The last entry's range wraps to 0, and then overlaps nothing.
        if (!is_the_subsystems(space, Range::of(found.address, vms::entry_span(found.level)))) {
            return false;
        }
        if (!is_ram(found.entry.frame())) {
            report(Violation::table_outside_ram, found.address.value, found.entry.bits);
            return false;
        }
        check_entry(space, found, report);
        audit.count(found.entry.frame(), found.address.value);
        return true;
    });
    audit.finish();
}

}  // namespace agent
