#include "agent/inspect/check.h"

namespace agent {

u64 check_pooled_frames(const vms::PooledFrames& frames, Report report) {
    u64 marked_free = 0;
    for (const auto& row : frames.used().rows()) marked_free += std::popcount(~row.load());

    u64 held = 0;
    PhysAddr end_of_previous;
    const auto* broken = for_each_free_block(frames.list(), [&](const vms::FreeList::Block& block) {
        const PhysRange run = block.range();
        if (run.empty() || run.start <= end_of_previous || !platform::is_ram(run.end - 1) ||
            frames.used().contains(vms::Frame::at(run.start))) {
            report(Violation::frame_list, run.start.value, 0);
        }
        end_of_previous = run.end;
        held += run.size() / page_size;
    });
    if (broken != nullptr) report(Violation::frame_list, Word(broken).bits, 0);
    for (const vms::PooledFrames::Pool& pool : frames.pools()) held += pool.count.load();

    if (held != marked_free) report(Violation::frame_list_count, held, marked_free);
    return vms::PhysicalMemory::frame_count() - marked_free;
}

}  // namespace agent
