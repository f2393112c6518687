#include "vms/heap/heap_pages.h"

namespace vms {

u64 HeapPage::used_count() const {
    u64 count = 0;
    for (u64 word = 0; word < words; word++) count += std::popcount(used[word]);
    return count;
}

u64 HeapPage::first_free() const {
    u64 word = 0;
    while (word + 1 < words && ~used[word] == 0) word++;
    return 64 * word + std::countr_one(used[word]);
}

Result<HeapPage*> HeapPages::add(u64 chunk_size) {
    if (spares_ == nullptr) add_slab(TRY(memory_.allocate_zeroed()));
    const PhysAddr frame = TRY(memory_.allocate_zeroed());

    probe(Probe::heap_add_page, frame, chunk_size);
    HeapPage* page = std::exchange(spares_, spares_->next_in_chain);
    page->start = platform::layout().linear_base + frame.value;
    page->chunk_size = chunk_size;
    page->next_in_chain = std::exchange(chains_[chain_of(page->start)], page);
    return page;
}

void HeapPages::remove(HeapPage& page) {
    const PhysAddr frame(page.start.get() - platform::layout().linear_base);
    probe(Probe::heap_drop_page, frame);
    HeapPage** link = &chains_[chain_of(page.start)];
    while (*link != &page) link = &(*link)->next_in_chain;
    *link = page.next_in_chain;

    page.start = VirtAddr();
    page.chunk_size = 0;
    page.next_in_chain = std::exchange(spares_, &page);
    memory_.free(frame);
}

HeapPage* HeapPages::find(VirtAddr address) const {
    HeapPage* page = chains_[chain_of(address)];
    while (page != nullptr && page->start.get() != address.rounded_down(page_size)) {
        page = page->next_in_chain;
    }
    return page;
}

void HeapPages::add_slab(PhysAddr zeroed_frame) {
    auto* slab = platform::linear<HeapSlab>(zeroed_frame);
    slab->record_count = HeapSlab::capacity;
    slab->next = std::exchange(slabs_, slab);
    for (u64 i = HeapSlab::capacity; i-- > 0;) {
        slab->records[i].next_in_chain = std::exchange(spares_, &slab->records[i]);
    }
}

}  // namespace vms
