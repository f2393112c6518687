// For each frame, how many entries lead to it besides the first. There is no way back to them.
#pragma once

#include "apps/common/exhibits.h"
#include "apps/common/frames.h"

namespace apps {

class ShareCounts {
public:
    struct Count {
        static constexpr Fields fields{Field::shared_frame_others, Field::shared_frame_others, 1};
        TrackedAtomic<u8, Field::shared_frame_others> others;
    };

    Result<> start(vms::AddressSpace& space) {
        const u64 frames = vms::PhysicalMemory::frame_count();
        for (u64 first = 0; first < frames; first += per_part) {
            FrameArray<Count>& part = parts_[first / per_part];
            TRY(part.allocate(space, std::min(per_part, frames - first)));
            shown_[first / per_part].show(part.all(), {first * page_size, page_size});
        }
        return {};
    }

    u8 others(PhysAddr frame) const { return count_of(frame).others.load(); }

    // A frame belongs to one page, so only one core at a time changes its count: the one that has
    // claimed the page's table, or the one whose compare-and-swap has replaced the page's entry.
    void set_others(PhysAddr frame, u8 others) { count_of(frame).others.store_unordered(others); }

private:
    static constexpr u64 per_part = FrameArray<Count>::longest;
    static constexpr u64 most_parts = 5;  // for 64 GiB and the hole among them

    Count& count_of(PhysAddr frame) const {
        const u64 number = vms::Frame::at(frame).number;
        return parts_[number / per_part][number % per_part];
    }

    std::array<FrameArray<Count>, most_parts> parts_;
    std::array<Shown, most_parts> shown_;
};

}  // namespace apps
