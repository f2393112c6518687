// An allocator of mimalloc's design (Leijen, Zorn and de Moura). It takes no lock for small blocks.
//
//   segment  4 MiB, aligned to its size, so that masking a pointer finds it. One core owns it.
//   page     64 KiB of a segment, cut into blocks of one size, up to 8 KiB.
//
// A page has three lists of free blocks. malloc pops from `free`. The owner's frees go to
// `local_free`, and other cores' to `thread_free`. So `free` runs empty at regular intervals, and
// all other work waits for that slow path. A larger block has a segment to itself.
#pragma once

#include "apps/heaps/allocator.h"

namespace apps::heaps::mimalloc {

inline constexpr u64 segment_size = 4 * mib;
inline constexpr u64 small_page_size = 64 * kib;
inline constexpr u64 pages_per_segment = segment_size / small_page_size;
inline constexpr u64 largest_small = 8 * kib;
inline constexpr u64 class_count = 32;

struct Block {
    static constexpr Fields fields{Field::mi_block_next, Field::mi_block_next};
    Tracked<Block*, Field::mi_block_next> next;
};

// Only `thread_free` is written by other cores than the owner.
struct alignas(64) Page {
    static constexpr Fields fields{Field::mi_page_start, Field::mi_page_thread_free};
    Tracked<VirtAddr, Field::mi_page_start> start;
    Tracked<u64, Field::mi_page_block_size> block_size;
    Tracked<u64, Field::mi_page_cut> cut;    // blocks so far; the rest is untouched
    Tracked<u64, Field::mi_page_used> used;  // those in `thread_free` included
    Tracked<Block*, Field::mi_page_free> free;
    Tracked<Block*, Field::mi_page_local_free> local_free;
    TrackedAtomic<Block*, Field::mi_page_thread_free> thread_free;
    Page* next = nullptr;  // of the same size and core
};

// The records of its pages follow it.
struct alignas(64) Segment {
    static constexpr Fields fields{Field::mi_segment_size, Field::mi_segment_large};
    Tracked<u64, Field::mi_segment_size> size;
    Tracked<u64, Field::mi_segment_owner> owner;
    Tracked<u64, Field::mi_segment_pages> pages;  // a bit for each that is in use
    Tracked<u64, Field::mi_segment_large> large;  // the size of its one block, or 0
    Segment* next = nullptr;                      // of the same core
};

class Mimalloc final : public Backend {
public:
    Mimalloc(Range region, vms::Arena* showing);

    Result<VirtAddr> allocate(u64 size, u64 alignment) override;
    Result<> free(VirtAddr block) override;
    Result<u64> usable_size(VirtAddr block) override;
    bool needs_lock() const override { return false; }
    u64 for_each_free(FreeVisitor visit) const override;

private:
    struct CoreHeap {
        std::array<Page*, class_count> pages{};  // malloc tries the first of each list
        Segment* segments = nullptr;
    };

    // In mimalloc.cc.
    Page* refill(CoreHeap& heap, u64 size_class);
    bool collect(Page& page);
    bool cut_more(Page& page);
    void push_from_afar(Page& page, VirtAddr block);

    // In mimalloc_segments.cc.
    Page* add_page(CoreHeap& heap, u64 size_class);
    void remove_page(CoreHeap& heap, Page& page);
    void remove_empty_pages(CoreHeap& heap);
    Result<VirtAddr> allocate_large(u64 size, u64 alignment);
    Segment* add_segment(u64 size);
    void remove_segment(Segment& segment);

    Range region_;  // whole segments
    vms::SpinLock slots_lock_{{platform::WaitKind::table, 3}};
    std::array<bool, gib / segment_size> is_slot_used_{};
    std::array<CoreHeap, max_cores> heaps_;
    Scattered<Segment, segment_size> segments_;
    Scattered<Page, sizeof(Page)> pages_;
    Scattered<Block> blocks_;
};

// Steps of 16 bytes up to 128, and then four sizes for each doubling.
constexpr u64 class_of(u64 size) {
    if (size <= 128) return (size - 1) / 16;
    const u64 doublings = std::bit_width(size - 1) - 8;
    return 4 + 4 * doublings + ((size - 1) >> (5 + doublings));
}

constexpr u64 size_of_class(u64 size_class) {
    return size_class < 8 ? 16 * (size_class + 1) : (size_class % 4 + 5) << (size_class / 4 + 3);
}

static_assert(class_of(largest_small) == class_count - 1);
static_assert(size_of_class(class_count - 1) == largest_small &&
              size_of_class(class_of(129)) == 160);

inline Segment& segment_of(VirtAddr block) {
    return object_at<Segment>(block.rounded_down(segment_size));
}

inline VirtAddr page_record_at(const Segment& segment, u64 index) {
    return address_of(&segment + 1) + index * sizeof(Page);
}

}  // namespace apps::heaps::mimalloc
