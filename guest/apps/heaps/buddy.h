// A binary buddy allocator. A block of order k has 2^k pages and is aligned to its size, so the
// other half of its parent, its buddy, lies at its address XOR its size.
//
// It deals in pages alone. malloc is an adapter on top, and so takes a page at the least.
#pragma once

#include "apps/heaps/allocator.h"

namespace apps::heaps::buddy {

inline constexpr u64 order_count = 52;

// At the start of a free block.
struct FreeBlock {
    static constexpr Fields fields{Field::buddy_free_size, Field::buddy_free_previous};
    Tracked<u64, Field::buddy_free_size> size;
    Tracked<FreeBlock*, Field::buddy_free_next> next;
    Tracked<FreeBlock*, Field::buddy_free_previous> previous;
};

// malloc's note, at the start of its pointer's page, or of the page before an aligned pointer.
struct Record {
    static constexpr Fields fields{Field::buddy_record_base, Field::buddy_record_pages};
    Tracked<VirtAddr, Field::buddy_record_base> base;
    Tracked<u64, Field::buddy_record_pages> pages;
};

class Buddy final : public Backend {
public:
    Buddy(Range region, vms::Arena* showing);

    // `pages` is a power of two.
    Result<VirtAddr> palloc(u64 pages);
    void pfree(VirtAddr block, u64 pages);

    Result<VirtAddr> allocate(u64 size, u64 alignment) override;
    Result<> free(VirtAddr block) override;
    Result<u64> usable_size(VirtAddr block) override;
    u64 for_each_free(FreeVisitor visit) const override;

private:
    struct List {
        static constexpr Fields fields{Field::buddy_list_first, Field::buddy_list_first};
        Tracked<FreeBlock*, Field::buddy_list_first> first;
    };

    // A bit for each of 64 pages, set while it is allocated. The rows begin the region.
    struct Row {
        static constexpr Fields fields{Field::buddy_row_bits, Field::buddy_row_bits};
        Tracked<u64, Field::buddy_row_bits> bits;
    };

    void push(VirtAddr block, u64 size);
    void unlink(FreeBlock& block);
    void flip_bits(VirtAddr block, u64 size);
    bool is_free_block(VirtAddr block, u64 size) const;

    Range region_;
    std::span<Row> rows_;
    std::array<List, order_count> lists_;
    Scattered<FreeBlock, page_size> free_blocks_;
    Scattered<Record, page_size> records_;
    Shown shown_lists_;
    Shown shown_rows_;
};

}  // namespace apps::heaps::buddy
