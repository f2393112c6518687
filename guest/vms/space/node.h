// A range of addresses in one of a bucket's trees: a VMA (virtual memory area), a free range, or
// one that the application has taken. A VMA that is in no tree is loose.
// All have one shape, so that the node of an unmapped VMA can serve as a free range later.
#pragma once

#include "platform/probe.h"
#include "vms/protection.h"

namespace vms {

enum class NodeKind : u8 { spare, vma, free, taken, loose };
enum class Colour : u8 { black, red };
enum class Side : u8 { left, right };

constexpr Side opposite(Side side) { return side == Side::left ? Side::right : Side::left; }

struct VmaFlags {
    u8 shared : 1 = 0;          // its contents survive MADV_DONTNEED
    u8 locked : 1 = 0;          // it is always populated
    u8 hugetlb : 1 = 0;         // it has 2 MiB pages, and is only ever cut between them
    u8 prefers_huge : 1 = 0;    // it gets 2 MiB pages where they fit and are free
    u8 heap_block : 1 = 0;      // malloc returned its start
    u8 heap_rest : 1 = 0;       // it was split off such a block
    u8 range_returned : 1 = 0;  // the application has freed its range, and is about to erase it
    u8 file : 1 = 0;            // the application fills its pages from the disk

    bool operator==(const VmaFlags&) const = default;
};

// All that describes a mapping apart from its addresses.
struct Attributes {
    Protection prot;
    VmaFlags flags;

    // Whether a fault on an unused page is allowed, and gives it a single frame.
    bool needs_only_a_frame(Access access) const {
        return !flags.hugetlb && !flags.prefers_huge && !flags.file && prot.permits(access);
    }

    // Whether Linux would see one mapping in two neighbours. It knows nothing of the heap.
    bool merges_with(Attributes other) const {
        other.flags.heap_block = flags.heap_block;
        other.flags.heap_rest = flags.heap_rest;
        return prot == other.prot && flags == other.flags;
    }
};

// Guarded by the lock of the tree that it is in.
struct alignas(64) Node {
    Tracked<VirtAddr, Field::node_start> start;
    Tracked<u64, Field::node_size> size;
    Tracked<Node*, Field::node_parent> parent;
    Tracked<Node*, Field::node_left> left;
    Tracked<Node*, Field::node_right> right;
    Tracked<Colour, Field::node_colour> colour;
    Tracked<NodeKind, Field::node_kind> kind;
    Tracked<Protection, Field::node_prot> prot;
    Tracked<VmaFlags, Field::node_flags> flags;
    Tracked<u64, Field::node_largest> largest;  // in its subtree, if the tree keeps that
    Node* next_spare = nullptr;

    VirtAddr end() const { return start.get() + size; }
    Range range() const { return {start, end()}; }
    Attributes attributes() const { return {prot, flags}; }
    Node* child(Side side) const { return side == Side::left ? left.get() : right.get(); }

    void set_range(Range range) {
        start = range.start;
        size = range.size();
    }
    void set_attributes(Attributes attributes) {
        prot = attributes.prot;
        flags = attributes.flags;
    }
};

static_assert(sizeof(Node) == 64, "a node is one cache line");

}  // namespace vms
