// What the heap knows of each page that it has cut into chunks. The records lie outside the pages,
// so a page is all chunks, and a program that overruns a chunk cannot damage the heap itself.
#pragma once

#include "vms/frames/physical_memory.h"

namespace vms {

struct HeapPage {
    static constexpr u64 words = 4;  // a bit for each of the smallest chunks

    Tracked<VirtAddr, Field::heap_page_start> start;
    Tracked<u64, Field::heap_page_chunk_size> chunk_size;
    TrackedWords<Field::heap_page_used_0, words> used;

    HeapPage* next_in_chain = nullptr;  // or among the spares
    HeapPage* next_with_room = nullptr;
    HeapPage* previous_with_room = nullptr;

    u64 capacity() const { return page_size / chunk_size; }
    u64 used_count() const;
    u64 first_free() const;
    bool is_used(u64 chunk) const { return (used[chunk / 64] >> chunk % 64 & 1) != 0; }
    void flip(u64 chunk) { used.set(chunk / 64, used[chunk / 64] ^ u64{1} << chunk % 64); }
};

struct HeapSlab {
    static constexpr u64 capacity = (page_size - 16) / sizeof(HeapPage);

    HeapSlab* next = nullptr;
    Tracked<u64, Field::slab_nodes> record_count;
    std::array<HeapPage, capacity> records;
};

static_assert(sizeof(HeapSlab) <= page_size);

// A hash table from a page's address to its record. Its owner locks it.
class HeapPages {
public:
    explicit HeapPages(PhysicalMemory& memory) : memory_(memory) {}

    // Takes a frame. With ENOMEM there is no new page.
    Result<HeapPage*> add(u64 chunk_size);

    // Frees the frame. Slabs of records are never given back.
    void remove(HeapPage& page);

    HeapPage* find(VirtAddr address) const;

    const HeapSlab* first_slab() const { return slabs_; }

private:
    static constexpr u64 chain_count = 1024;

    static u64 chain_of(VirtAddr address) { return address.value / page_size % chain_count; }
    void add_slab(PhysAddr zeroed_frame);

    PhysicalMemory& memory_;
    std::array<HeapPage*, chain_count> chains_{};
    HeapPage* spares_ = nullptr;
    HeapSlab* slabs_ = nullptr;
};

}  // namespace vms
