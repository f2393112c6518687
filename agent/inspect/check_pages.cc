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

// Counts the frames that something uses, and checks that the allocator has each as used.
class FrameAudit {
public:
    FrameAudit(const vms::PhysicalMemory& memory, Report report)
        : memory_(memory), report_(report) {}

    void count(PhysAddr first, u64 frames, u64 user) {
        frames_ += frames;
        for (u64 i = 0; i < frames; i++) {
            const PhysAddr frame = first + i * page_size;
            if (!is_used(vms::Frame::at(frame))) {
                return report_(Violation::frame_marked_free, frame.value, user);
            }
        }
    }

    void count(PhysRange boot_range) { frames_ += boot_range.size() / page_size; }

    void finish() const {
        const u64 used = memory_.pooled() != nullptr
                             ? check_pooled_frames(*memory_.pooled(), report_)
                             : check_llfree(*memory_.llfree(), report_);
        if (used != frames_) report_(Violation::frames_lost, used, frames_);
    }

private:
    bool is_used(vms::Frame frame) const {
        if (frame.row() >= memory_.used_rows().size()) return false;
        const u64 row = memory_.used_rows()[frame.row()].load();
        const vms::LLFree* llfree = memory_.llfree();
        return (row >> frame.number % vms::row_frames & 1) != 0 ||
               (llfree != nullptr && llfree->lower().child(frame.child()).load().huge);
    }

    const vms::PhysicalMemory& memory_;
    Report report_;
    u64 frames_ = 0;
};

void check_entry(const vms::AddressSpace& space, const EntryInTable& found, Report report) {
    const auto flag = [&](Violation violation) {
        report(violation, found.address.value, found.entry.bits);
    };
    if (found.entry.is_retired()) return flag(Violation::entry_retired);
    if (space.page_table.is_shared_below(found.level) || found.entry.is_by_hand()) return;

    const Range range = Range::of(found.address, vms::entry_span(found.level));
    if (!found.entry.is_page(found.level)) {
        if (vma_overlapping(space, range) == nullptr) {
            report(Violation::table_unused, found.address.value, found.entry.frame().value);
        }
        return;
    }
    if (!found.entry.frame().is_aligned_to(range.size())) return flag(Violation::huge_entry);
    // A huge page may lie under several VMAs.
    for (VirtAddr at = range.start; at < range.end;) {
        const vms::Node* vma = vma_overlapping(space, Range::of(at, 1));
        if (vma == nullptr) return flag(Violation::entry_without_vma);
        if (found.entry != found.entry.with_protection(vma->prot)) {
            return flag(Violation::entry_permissions);
        }
        at = vma->end();
    }
}

}  // namespace

void check_pages(const vms::AddressSpace& space, Report report) {
    FrameAudit audit(space.memory, report);
    const auto count_own = [&](PhysAddr frame) {
        audit.count(frame, 1, platform::layout().linear_base.value + frame.value);
    };
    for_each_boot_range(space, [&](PhysRange range, IsHole) { audit.count(range); });
    for (const vms::Bucket& bucket : space.buckets) {
        for_each_slab(bucket, [&](const vms::Slab& slab) { count_own(platform::physical(&slab)); });
    }
    check_heap(space.heap, report, count_own);
    for_each_lent_frame(space.memory, count_own);

    for_each_entry([&](const EntryInTable& found) {
        // The last entry's range wraps to 0, and then overlaps nothing.
        const u64 span = vms::entry_span(found.level);
        if (!space.manages(Range::of(found.address, span))) return false;
        const bool is_page = found.entry.is_page(found.level);
        // Whatever such an entry names is counted as lent, or belongs to somebody else.
        if (is_page && found.entry.is_by_hand() && !found.entry.is_retired()) return false;
        if (!platform::is_ram(found.entry.frame())) {
            report(Violation::table_outside_ram, found.address.value, found.entry.bits);
            return false;
        }
        check_entry(space, found, report);
        audit.count(found.entry.frame(), is_page ? span / page_size : 1, found.address.value);
        return true;
    });
    audit.finish();
}

}  // namespace agent
