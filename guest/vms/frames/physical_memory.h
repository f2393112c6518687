// The machine's RAM as the rest of the subsystem sees it: from the memory map to blocks of frames.
#pragma once

#include "vms/baseline/pooled_frames.h"
#include "vms/frames/llfree.h"
#include "wire/options.h"

namespace vms {

class PhysicalMemory {
    // First, because the other members are cut from it.
    PhysRange metadata_;
    Arena arena_;

public:
    // Takes its metadata from `early`. No frame may be allocated before finish_boot().
    PhysicalMemory(EarlyAllocator& early, Design design);

    // Frees what `early` has left. Holes, the kernel and what it gave out stay used.
    void finish_boot(const EarlyAllocator& early);

    Result<PhysAddr> allocate_zeroed(Order order = single_frame);
    static void zero(PhysAddr first, Order order = single_frame);

    // The block may be part of a larger one, or made of smaller ones.
    void free(PhysAddr first, Order order = single_frame);

    // The used frames that the application must free, since it holds them through the kernel API.
    FrameSet<Field::lent_row_bits> lent;

    u64 free_bytes() const;
    static u64 total_bytes();
    static u64 frame_count();  // up to the highest address, holes included

    PhysRange metadata() const { return metadata_; }

    // A bit for each used frame, except that LLFree marks a huge block in its child instead.
    std::span<const Bitfields::Row> used_rows() const {
        return pooled() != nullptr ? pooled()->used().rows() : llfree()->lower().bits().rows();
    }

    // The design has one of these two; the other is null.
    const LLFree* llfree() const { return llfree_ ? &*llfree_ : nullptr; }
    const PooledFrames* pooled() const { return pooled_ ? &*pooled_ : nullptr; }

private:
    Result<Frame> get(Order order);
    Result<> put(Frame first, Order order);

    std::optional<LLFree> llfree_;
    std::optional<PooledFrames> pooled_;
};

}  // namespace vms
