#include "vms/baseline/holes.h"

namespace vms {
namespace {

// Goes upwards through the gaps that hold what is wanted. The last ends where the area does.
class HoleWalk {
public:
    HoleWalk(Bucket& bucket, const Wanted& wanted)
        : taken_(bucket.taken),
          wanted_(wanted),
          start_(wanted.area.start),
          vma_(bucket.vmas.tree().first()) {}

    HoleWalk(Bucket& bucket, const Wanted& wanted, VirtAddr from)
        : taken_(bucket.taken),
          wanted_(wanted),
          start_(from.rounded_up(wanted.alignment)),
          vma_(bucket.vmas.tree().first_ending_after(start_)) {}

    std::optional<Range> next() {
        for (;;) {
            while (vma_ != nullptr && !has_room_below(*vma_)) pass_vma();
            Range hole{start_, wanted_.area.end};
            if (vma_ != nullptr) hole.end = std::min(hole.end, vma_->start.get());
            if (hole.empty() || hole.size() < wanted_.size) return std::nullopt;

            // A range that the application has taken ends a hole as a VMA does.
            if (const std::optional<Range> taken = taken_.first_overlapping(hole)) {
                hole.end = taken->start;
                start_ = taken->end.rounded_up(wanted_.alignment);
            } else if (vma_ != nullptr) {
                pass_vma();
            } else {
                start_ = hole.end;
            }
            if (!hole.empty() && hole.size() >= wanted_.size) return hole;
        }
    }

private:
    bool has_room_below(const Node& vma) const {
        const u64 gap = vma.start.get() > start_ ? vma.start.get() - start_ : 0;
        probe(Probe::hole_try, &vma, gap, wanted_.size);
        return gap >= wanted_.size;
    }

    void pass_vma() {
        start_ = std::max(start_, vma_->end().rounded_up(wanted_.alignment));
        vma_ = RbTree::next(*vma_);
    }

    TakenRanges& taken_;
    Wanted wanted_;
    VirtAddr start_;
    const Node* vma_;  // the lowest that has not been passed
};

std::optional<Range> first_hole(Bucket& bucket, const Wanted& wanted) {
    return HoleWalk(bucket, wanted).next();
}

std::optional<Range> best_hole(Bucket& bucket, const Wanted& wanted) {
    HoleWalk walk(bucket, wanted);
    std::optional<Range> best;
    while (const std::optional<Range> hole = walk.next()) {
        if (!best || hole->size() < best->size()) best = hole;
        if (best->size() == wanted.size) break;  // nothing can be better
    }
    if (best) probe(Probe::hole_best, best->start, best->size(), wanted.size);
    return best;
}

std::optional<Range> next_hole(Bucket& bucket, const Wanted& wanted) {
    const VirtAddr from = std::max(bucket.rover, wanted.area.start);
    probe(Probe::fit_resume, from);
    if (const std::optional<Range> hole = HoleWalk(bucket, wanted, from).next()) return hole;
    probe(Probe::fit_wrap, from, wanted.size);
    return first_hole(bucket, wanted);
}

std::optional<Range> choose_hole(Bucket& bucket, Fit fit, const Wanted& wanted) {
    if (fit == Fit::best) return best_hole(bucket, wanted);
    if (fit == Fit::next) return next_hole(bucket, wanted);
    return first_hole(bucket, wanted);
}

}  // namespace

Result<Range> find_hole_locked(Bucket& bucket, Fit fit, const Wanted& wanted) {
    probe(Probe::hole_search, wanted.size);
    const std::optional<Range> hole = choose_hole(bucket, fit, wanted);
    if (!hole) return fail(Error::enomem);
    bucket.rover = hole->start + wanted.size;
    return Range::of(hole->start, wanted.size);
}

}  // namespace vms
