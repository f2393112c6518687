// Blocks and their three lists.
#include "apps/heaps/mimalloc.h"

namespace apps::heaps::mimalloc {
namespace {

Page& page_of(VirtAddr block) {
    return object_at<Page>(
        page_record_at(segment_of(block), block.value % segment_size / small_page_size));
}

// An aligned pointer may lie inside its block.
VirtAddr start_of_block(const Page& page, VirtAddr pointer) {
    return pointer - (pointer - page.start) % page.block_size;
}

}  // namespace

Mimalloc::Mimalloc(Range region, vms::Arena* showing)
    : region_{region.start.rounded_up(segment_size), region.end.rounded_down(segment_size)},
      segments_(region, showing),
      pages_(region, showing),
      blocks_(region, showing) {
    region_.end = std::max(region_.start, region_.end);
}

Result<VirtAddr> Mimalloc::allocate(u64 size, u64 alignment) {
    const u64 padded = std::max<u64>(size, 1) + alignment - least_alignment;
    if (padded > largest_small) [[unlikely]]
        return allocate_large(size, alignment);

    CoreHeap& heap = heaps_[platform::current_core()];
    Page* page = heap.pages[class_of(padded)];
    if (page == nullptr || page->free == nullptr) [[unlikely]] {
        page = refill(heap, class_of(padded));
        if (page == nullptr) return fail(Error::enomem);
    }
    Block& block = *page->free;
    probe(Probe::mi_pop, &block, page->block_size.get());
    page->free = block.next.get();
    page->used = page->used + 1;
    blocks_.remove(block);
    return address_of(&block).rounded_up(alignment);
}

Result<> Mimalloc::free(VirtAddr block) {
    Segment& segment = segment_of(block);
    if (segment.large != 0) [[unlikely]] {
        remove_segment(segment);
        return {};
    }
    Page& page = page_of(block);
    block = start_of_block(page, block);
    if (segment.owner != platform::current_core()) [[unlikely]] {
        push_from_afar(page, block);
        return {};
    }
    probe(Probe::mi_push_local, block, page.block_size.get());
    Block& freed = blocks_.create_at(block);
    freed.next = page.local_free.get();
    page.local_free = &freed;
    page.used = page.used - 1;
    // The page that malloc tries first stays, or one block could take and return a page each time.
    CoreHeap& heap = heaps_[segment.owner];
    if (page.used == 0 && heap.pages[class_of(page.block_size)] != &page) [[unlikely]]
        remove_page(heap, page);
    return {};
}

Result<u64> Mimalloc::usable_size(VirtAddr block) {
    const Segment& segment = segment_of(block);
    if (segment.large != 0) return segment.large.get();
    const Page& page = page_of(block);
    return start_of_block(page, block) + page.block_size - block;
}

// The page that it gives has a block in `free`, and is the first of its list.
RARE_PATH Page* Mimalloc::refill(CoreHeap& heap, u64 size_class) {
    probe(Probe::mi_slow_path, size_of_class(size_class));
    Page*& first = heap.pages[size_class];
    for (Page** link = &first; *link != nullptr; link = &(*link)->next) {
        Page* page = *link;
        if (page->free == nullptr && !collect(*page) && !cut_more(*page)) continue;
        *link = page->next;
        page->next = std::exchange(first, page);
        return page;
    }
    Page* page = add_page(heap, size_class);
    return page != nullptr && cut_more(*page) ? page : nullptr;
}

// Moves the blocks of the other two lists to `free`. False if there were none.
bool Mimalloc::collect(Page& page) {
    if (page.local_free == nullptr && page.thread_free.load() == nullptr) return false;
    probe(Probe::mi_collect, page.start.get(), page.block_size.get());
    const auto move_to_free = [&](Block* list) {
        u64 count = 0;
        for (; list != nullptr; count++) {
            Block& block = *std::exchange(list, list->next);
            block.next = page.free.get();
            page.free = &block;
        }
        return count;
    };
    if (page.free == nullptr) {
        page.free = page.local_free.get();
    } else {
        move_to_free(page.local_free);
    }
    page.local_free = nullptr;
    page.used = page.used - move_to_free(page.thread_free.exchange(nullptr));
    return true;
}

// About 4 KiB at a time, so that memory is touched only when it is about to be used.
bool Mimalloc::cut_more(Page& page) {
    const u64 room = page.start.get().rounded_down(small_page_size) + small_page_size - page.start;
    const u64 count =
        std::min(room / page.block_size - page.cut, std::max<u64>(page_size / page.block_size, 1));
    if (count == 0) return false;
    const VirtAddr first = page.start.get() + page.cut * page.block_size;
    probe(Probe::mi_cut, first, count, page.block_size.get());
    Block* list = nullptr;
    for (u64 i = count; i-- > 0;) {
        Block& block = blocks_.create_at(first + i * page.block_size);
        block.next = std::exchange(list, &block);
    }
    page.free = list;
    page.cut = page.cut + count;
    return true;
}

RARE_PATH void Mimalloc::push_from_afar(Page& page, VirtAddr block) {
    probe(Probe::mi_push_remote, block, page.block_size.get(), segment_of(block).owner.get());
    Block& freed = blocks_.create_at(block);
    page.thread_free.update([&](Block*& first) { freed.next = std::exchange(first, &freed); });
}

}  // namespace apps::heaps::mimalloc
