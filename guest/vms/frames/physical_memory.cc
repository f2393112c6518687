#include "vms/frames/physical_memory.h"

namespace vms {
namespace {

u64 frames_up_to_highest_address() {
    return Frame::at(platform::layout().ram.back().range.end).number;
}

LLFree llfree_in(PhysRange metadata) {
    Arena arena(metadata);
    return {frames_up_to_highest_address(), platform::core_count(), arena};
}

}  // namespace

PhysicalMemory::PhysicalMemory(EarlyAllocator& early)
    : metadata_(early.allocate(
          LLFree::metadata_bytes(frames_up_to_highest_address(), platform::core_count()))),
      llfree_(llfree_in(metadata_)) {}

void PhysicalMemory::finish_boot(const EarlyAllocator& early) {
    Frame used_from{0};
    early.for_each_free([&](PhysRange free) {
        llfree_.mark_used(used_from, Frame::at(free.start));
        used_from = Frame::at(free.end);
    });
    llfree_.mark_used(used_from, {llfree_.frame_count()});
}

Result<PhysAddr> PhysicalMemory::allocate_zeroed_frame() {
    const PhysAddr frame = TRY(llfree_.get(platform::current_core(), single_frame)).address();
    probe(Probe::frame_zero, frame);
    __builtin_memset(platform::linear<void>(frame), 0, page_size);
    return frame;
}

void PhysicalMemory::free_frame(PhysAddr frame) {
    const Result<> freed = llfree_.put(platform::current_core(), Frame::at(frame), single_frame);
    verify(freed.has_value(), "freeing a frame that is not in use", frame.value);
}

u64 PhysicalMemory::total_bytes() {
    u64 bytes = 0;
    for (const platform::MemoryRegion& region : platform::layout().ram) {
        bytes += region.range.size();
    }
    return bytes;
}

}  // namespace vms
