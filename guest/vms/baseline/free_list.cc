#include "vms/baseline/free_list.h"

#include <memory>

namespace vms {

std::optional<Frame> FreeList::take(Order order) {
    for (Block** link = &first_; *link != nullptr; link = &(*link)->next) {
        Block& block = **link;
        const PhysRange run = block.range();
        const PhysAddr end = run.end.rounded_down(order.bytes());
        if (end < run.start + order.bytes()) continue;

        const PhysAddr start = end - order.bytes();
        if (end < run.end) block.next = make_block({end, run.end}, block.next);
        block.size = start - run.start;
        if (block.size == 0) *link = block.next;
        frames_ -= order.frames();
        return Frame::at(start);
    }
    return std::nullopt;
}

FreeList::Block* FreeList::give(PhysRange run, Block* below) {
    frames_ += run.size() / page_size;
    Block* above = below != nullptr ? below->next : first_;
    while (above != nullptr && above->range().start < run.start) {
        below = std::exchange(above, above->next);
    }
    if (above != nullptr && above->range().start == run.end) {
        run.end = above->range().end;
        above->size = 0;
        above = above->next;
    }
    if (below != nullptr && below->range().end == run.start) {
        below->size = below->size + run.size();
        below->next = above;
        return below;
    }
    Block*& link = below != nullptr ? below->next : first_;
    link = make_block(run, above);
    return link;
}

FreeList::Block* FreeList::make_block(PhysRange run, Block* next) {
    Block* block = std::construct_at(platform::linear<Block>(run.start));
    block->size = run.size();
    block->next = next;
    return block;
}

}  // namespace vms
