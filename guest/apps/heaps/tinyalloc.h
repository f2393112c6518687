// tinyalloc: a fixed number of descriptors in three lists, which are searched from the front.
// Blocks have no headers, so it needs the least memory, and gets slower with each block.
#pragma once

#include "apps/heaps/allocator.h"

namespace apps::heaps::tinyalloc {

inline constexpr u64 descriptor_count = 2048;

// They lie at the start of the region.
struct Descriptor {
    static constexpr Fields fields{Field::tiny_block_start, Field::tiny_block_next};
    Tracked<VirtAddr, Field::tiny_block_start> start;
    Tracked<u64, Field::tiny_block_size> size;
    Tracked<Descriptor*, Field::tiny_block_next> next;

    Range range() const { return Range::of(start, size); }
};

class Tiny final : public Backend {
public:
    Tiny(Range region, vms::Arena* showing);

    Result<VirtAddr> allocate(u64 size, u64 alignment) override;
    Result<> free(VirtAddr block) override;
    Result<u64> usable_size(VirtAddr block) override;
    u64 for_each_free(FreeVisitor visit) const override;

private:
    struct State {
        static constexpr Fields fields{Field::tinyalloc_top, Field::tinyalloc_free};
        Tracked<VirtAddr, Field::tinyalloc_top> top;  // nothing above it has been used
        Tracked<Descriptor*, Field::tinyalloc_fresh> fresh;
        Tracked<Descriptor*, Field::tinyalloc_used> used;  // the latest first
        Tracked<Descriptor*, Field::tinyalloc_free> free;  // by address
    };

    // A place in a list.
    struct Found {
        Descriptor* block;
        Descriptor* previous;
    };

    Descriptor* take_free(u64 size);
    Descriptor* take_from_top(u64 size);
    Descriptor& take_fresh(Range range);
    Found find_used(VirtAddr address) const;
    void insert_free(Descriptor& block);
    void merge_with_next(Descriptor& block);

    Range region_;
    State state_;
    Shown shown_state_;
    Shown shown_descriptors_;
};

}  // namespace apps::heaps::tinyalloc
