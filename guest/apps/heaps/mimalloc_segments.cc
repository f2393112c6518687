// Pages and segments: where blocks come from, and where emptied memory goes back to.
#include "apps/heaps/mimalloc.h"

namespace apps::heaps::mimalloc {
namespace {

// The first page's blocks begin after the records.
constexpr u64 records_size = sizeof(Segment) + pages_per_segment * sizeof(Page);

}  // namespace

Page* Mimalloc::add_page(CoreHeap& heap, u64 size_class) {
    const auto with_room = [&] {
        Segment* segment = heap.segments;
        while (segment != nullptr && ~segment->pages == 0) segment = segment->next;
        return segment;
    };
    if (with_room() == nullptr) remove_empty_pages(heap);
    Segment* segment = with_room();
    if (segment == nullptr) {
        segment = add_segment(segment_size);
        if (segment == nullptr) return nullptr;
        segment->next = std::exchange(heap.segments, segment);
    }
    const u64 index = std::countr_one(segment->pages.get());
    const VirtAddr start = address_of(segment) + std::max(index * small_page_size, records_size);
    probe(Probe::mi_add_page, start, size_of_class(size_class));
    segment->pages = segment->pages | u64{1} << index;
    Page& page = pages_.create_at(page_record_at(*segment, index));
    page.start = start;
    page.block_size = size_of_class(size_class);
    page.next = std::exchange(heap.pages[size_class], &page);
    return &page;
}

void Mimalloc::remove_page(CoreHeap& heap, Page& page) {
    probe(Probe::mi_remove_page, page.start.get());
    Page** link = &heap.pages[class_of(page.block_size)];
    while (*link != &page) link = &(*link)->next;
    *link = page.next;
    for (u64 i = 0; blocks_.is_shown() && i < page.cut; i++) {
        blocks_.remove(object_at<Block>(page.start.get() + i * page.block_size));
    }

    Segment& segment = segment_of(page.start);
    const u64 index = (page.start.get() - address_of(&segment)) / small_page_size;
    segment.pages = segment.pages & ~(u64{1} << index);
    pages_.remove(page);
    if (segment.pages != 0) return;
    Segment** to_segment = &heap.segments;
    while (*to_segment != &segment) to_segment = &(*to_segment)->next;
    *to_segment = segment.next;
    remove_segment(segment);
}

// Those that were kept for their size, and those that other cores have emptied.
void Mimalloc::remove_empty_pages(CoreHeap& heap) {
    for (Page* page : heap.pages) {
        while (page != nullptr) {
            Page& each = *std::exchange(page, page->next);
            if (each.thread_free.load() != nullptr) collect(each);
            if (each.used == 0) remove_page(heap, each);
        }
    }
}

RARE_PATH Result<VirtAddr> Mimalloc::allocate_large(u64 size, u64 alignment) {
    if (alignment >= segment_size) return fail(Error::enomem);  // masking would miss its segment
    const u64 offset = std::max<u64>(sizeof(Segment), alignment);
    size = round_up(std::max<u64>(size, 1), least_alignment);
    Segment* segment = add_segment(round_up(offset + size, segment_size));
    if (segment == nullptr) {
        remove_empty_pages(heaps_[platform::current_core()]);
        segment = add_segment(round_up(offset + size, segment_size));
    }
    if (segment == nullptr) return fail(Error::enomem);
    segment->large = size;
    return address_of(segment) + offset;
}

Segment* Mimalloc::add_segment(u64 size) {
    probe(Probe::mi_add_segment, size);
    const vms::SpinGuard guard(slots_lock_);
    const std::span slots(is_slot_used_.data(), region_.size() / segment_size);
    const auto run = std::ranges::search_n(slots, static_cast<long>(size / segment_size), false);
    if (run.empty()) return nullptr;
    std::ranges::fill(run, true);
    Segment& segment =
        segments_.create_at(region_.start + (run.begin() - slots.begin()) * segment_size);
    segment.size = size;
    segment.owner = platform::current_core();
    return &segment;
}

void Mimalloc::remove_segment(Segment& segment) {
    probe(Probe::mi_remove_segment, &segment, segment.size.get());
    const VirtAddr start = address_of(&segment);
    verify(segment.size <= region_.end - start, "the heap is damaged: its segment at", start.value);
    const vms::SpinGuard guard(slots_lock_);
    std::fill_n(&is_slot_used_[(start - region_.start) / segment_size], segment.size / segment_size,
                false);
    segments_.remove(segment);
}

u64 Mimalloc::for_each_free(FreeVisitor visit) const {
    const auto is_sound = [&](const Page& page) {
        const Range blocks = Range::of(page.start, page.cut * page.block_size);
        u64 listed = 0;
        const auto count = [&](const Block& block) {
            visit(Range::of(address_of(&block), page.block_size));
            listed++;
            return true;
        };
        return region_.covers(blocks) && for_each_in_list(page.free.get(), blocks, count) == 0 &&
               for_each_in_list(page.local_free.get(), blocks, count) == 0 &&
               listed + page.used == page.cut &&
               for_each_in_list(page.thread_free.load(), blocks, count) == 0;
    };
    for (const CoreHeap& heap : heaps_) {
        for (const Page* first : heap.pages) {
            if (const u64 broken = for_each_in_list(first, region_, is_sound)) return broken;
        }
    }
    for (u64 slot = 0; slot < region_.size() / segment_size; slot++) {
        if (!is_slot_used_[slot])
            visit(Range::of(region_.start + slot * segment_size, segment_size));
    }
    return 0;
}

}  // namespace apps::heaps::mimalloc
