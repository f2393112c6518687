// The machine's RAM as the rest of the subsystem sees it: from the memory map to single frames.
#pragma once

#include "vms/frames/llfree.h"

namespace vms {

class PhysicalMemory {
public:
    // Takes LLFree's metadata from `early`. No frame may be allocated before finish_boot().
    explicit PhysicalMemory(EarlyAllocator& early);

    // Marks as used all that `early` does not have left: holes, the kernel and what it gave out.
    void finish_boot(const EarlyAllocator& early);

    Result<PhysAddr> allocate_zeroed_frame();
    void free_frame(PhysAddr frame);

    u64 free_bytes() const { return llfree_.free_frames() * page_size; }
    static u64 total_bytes();

    PhysRange metadata() const { return metadata_; }
    const LLFree& llfree() const { return llfree_; }

private:
    PhysRange metadata_;
    LLFree llfree_;
};

}  // namespace vms
