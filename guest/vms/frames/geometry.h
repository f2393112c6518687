// How LLFree divides physical memory:
//
//   frame   4 KiB    one bit
//   row     256 KiB  64 frames, one 64-bit word of bits
//   child   2 MiB    8 rows, one cache line of bits, and a counter
//   tree    16 MiB   8 children, and a counter that a core can reserve
#pragma once

#include "platform/address.h"

namespace vms {

using RowIndex = u64;
using ChildIndex = u64;
using TreeIndex = u64;

inline constexpr u64 row_frames = 64;
inline constexpr u64 child_rows = 8;
inline constexpr u64 tree_children = 8;
inline constexpr u64 child_frames = child_rows * row_frames;
inline constexpr u64 tree_rows = tree_children * child_rows;
inline constexpr u64 tree_frames = tree_children * child_frames;
inline constexpr u64 cache_line = 64;

// A block of 2^order frames, aligned to its own size.
struct Order {
    unsigned value;

    constexpr u64 frames() const { return u64{1} << value; }
    constexpr u64 bytes() const { return frames() * page_size; }
    constexpr bool is_huge() const { return frames() >= child_frames; }
};

inline constexpr Order single_frame{0};
inline constexpr Order huge_order{9};
inline constexpr Order max_order{10};

static_assert(max_order.frames() == 2 * child_frames, "the largest block is a pair of children");
static_assert(tree_children % 2 == 0, "a pair of children must lie in one tree");

struct Frame {
    u64 number;

    static constexpr Frame at(PhysAddr address) { return {address.value / page_size}; }

    constexpr PhysAddr address() const { return PhysAddr(number * page_size); }
    constexpr RowIndex row() const { return number / row_frames; }
    constexpr ChildIndex child() const { return number / child_frames; }
    constexpr TreeIndex tree() const { return number / tree_frames; }
};

}  // namespace vms
