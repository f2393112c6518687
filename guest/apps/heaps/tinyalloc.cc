#include "apps/heaps/tinyalloc.h"

namespace apps::heaps::tinyalloc {

Tiny::Tiny(Range region, vms::Arena* showing) : region_(region) {
    const std::span descriptors(&object_at<Descriptor>(region.start), descriptor_count);
    for (u64 i = descriptor_count; i-- > 0;) {
        std::construct_at(&descriptors[i])->next = state_.fresh.get();
        state_.fresh = &descriptors[i];
    }
    state_.top = region.start + descriptors.size_bytes();
    if (showing == nullptr) return;
    shown_state_.show_one(state_);
    shown_descriptors_.show(descriptors, {region.start.value, sizeof(Descriptor)});
}

// For a larger alignment it takes more. free() finds the block by any address in it.
Result<VirtAddr> Tiny::allocate(u64 size, u64 alignment) {
    size = round_up(std::max<u64>(size, 1), least_alignment) + alignment - least_alignment;
    Descriptor* block = take_free(size);
    if (block == nullptr) block = take_from_top(size);
    if (block == nullptr) return fail(Error::enomem);
    probe(Probe::tiny_use, block->start.get(), block->size.get());
    block->next = state_.used.get();
    state_.used = block;
    return block->start.get().rounded_up(alignment);
}

Descriptor* Tiny::take_free(u64 size) {
    Descriptor* previous = nullptr;
    for (Descriptor* block = state_.free; block != nullptr;
         previous = std::exchange(block, block->next)) {
        probe(Probe::tiny_try, block->start.get(), block->size.get(), size);
        const Range range = block->range();
        const bool can_grow = range.end == state_.top && size <= region_.end - range.start;
        if (range.size() < size && !can_grow) continue;

        if (previous != nullptr) {
            previous->next = block->next;
        } else {
            state_.free = block->next.get();
        }
        if (can_grow) {
            block->size = size;
            state_.top = range.start + size;
        } else if (range.size() > size && state_.fresh != nullptr) {
            block->size = size;
            insert_free(take_fresh({range.start + size, range.end}));
        }
        return block;
    }
    return nullptr;
}

Descriptor* Tiny::take_from_top(u64 size) {
    probe(Probe::tiny_top, state_.top.get(), size);
    if (state_.fresh == nullptr || size > region_.end - state_.top) return nullptr;
    state_.top = state_.top.get() + size;
    return &take_fresh({state_.top.get() - size, state_.top});
}

Descriptor& Tiny::take_fresh(Range range) {
    Descriptor& block = *state_.fresh;
    state_.fresh = block.next.get();
    block.start = range.start;
    block.size = range.size();
    return block;
}

Result<> Tiny::free(VirtAddr block) {
    probe(Probe::tiny_find, block);
    const auto [found, previous] = find_used(block);
    probe(Probe::tiny_give, found->start.get(), found->size.get());
    if (previous != nullptr) {
        previous->next = found->next;
    } else {
        state_.used = found->next.get();
    }
    insert_free(*found);
    return {};
}

Result<u64> Tiny::usable_size(VirtAddr block) {
    return find_used(block).block->range().end - block;
}

Tiny::Found Tiny::find_used(VirtAddr address) const {
    Found found{state_.used, nullptr};
    while (found.block != nullptr && !found.block->range().contains(address)) {
        found = {found.block->next, found.block};
    }
    if (found.block == nullptr) platform::panic("the heap is damaged: it has lost", address.value);
    return found;
}

void Tiny::insert_free(Descriptor& block) {
    Descriptor* previous = nullptr;
    Descriptor* next = state_.free;
    while (next != nullptr && next->start.get() < block.start)
        previous = std::exchange(next, next->next);
    block.next = next;
    if (previous != nullptr) {
        previous->next = &block;
    } else {
        state_.free = &block;
    }
    merge_with_next(block);
    if (previous != nullptr) merge_with_next(*previous);
}

void Tiny::merge_with_next(Descriptor& block) {
    Descriptor* next = block.next;
    if (next == nullptr || block.range().end != next->start) return;
    block.size = block.size + next->size;
    block.next = next->next;
    next->start = VirtAddr();
    next->size = 0;
    next->next = state_.fresh.get();
    state_.fresh = next;
}

u64 Tiny::for_each_free(FreeVisitor visit) const {
    u64 descriptors = 0;
    u64 bytes = descriptor_count * sizeof(Descriptor);
    for (const Descriptor* first : {state_.fresh.get(), state_.used.get(), state_.free.get()}) {
        const u64 broken = for_each_in_list(first, region_, [&](const Descriptor& block) {
            descriptors++;
            bytes += block.size;
            if (first == state_.free) visit(block.range());
            return true;
        });
        if (broken != 0) return broken;
    }
    visit({state_.top, region_.end});
    const bool adds_up = descriptors == descriptor_count && region_.start + bytes == state_.top;
    return adds_up ? 0 : region_.start.value;
}

}  // namespace apps::heaps::tinyalloc
