// Addresses that know their kind, so that a virtual one is never used as a physical one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr u64 kib = 1024;
inline constexpr u64 mib = 1024 * kib;
inline constexpr u64 gib = 1024 * mib;
inline constexpr u64 page_size = 4 * kib;
inline constexpr u64 huge_page_size = 2 * mib;

// Alignments are powers of two. Rounding up wraps to 0 at the top, as Linux's PAGE_ALIGN does.
constexpr u64 round_down(u64 value, u64 alignment) { return value & ~(alignment - 1); }
constexpr u64 round_up(u64 value, u64 alignment) {
    return round_down(value + alignment - 1, alignment);
}

template <typename Kind>
struct Address {
    u64 value = 0;

    constexpr Address() = default;
    constexpr explicit Address(u64 raw) : value(raw) {}

    constexpr Address operator+(u64 bytes) const { return Address(value + bytes); }
    constexpr Address operator-(u64 bytes) const { return Address(value - bytes); }
    constexpr u64 operator-(Address other) const { return value - other.value; }
    constexpr bool operator==(Address other) const { return value == other.value; }
    constexpr bool operator<(Address other) const { return value < other.value; }
    constexpr bool operator<=(Address other) const { return value <= other.value; }
    constexpr bool operator>(Address other) const { return value > other.value; }
    constexpr bool operator>=(Address other) const { return value >= other.value; }

    constexpr Address rounded_down(u64 alignment) const {
        return Address(round_down(value, alignment));
    }
    constexpr Address rounded_up(u64 alignment) const {
        return Address(round_up(value, alignment));
    }
    constexpr bool is_aligned_to(u64 alignment) const { return value % alignment == 0; }
    constexpr bool is_page_aligned() const { return is_aligned_to(page_size); }
};

using VirtAddr = Address<struct Virtual>;
using PhysAddr = Address<struct Physical>;

// The bytes from `start` up to, but not including, `end`.
template <typename Addr>
struct BasicRange {
    Addr start;
    Addr end;

    static constexpr BasicRange of(Addr start, u64 size) { return {start, start + size}; }

    constexpr u64 size() const { return end - start; }
    constexpr bool empty() const { return end <= start; }
    constexpr bool contains(Addr address) const { return start <= address && address < end; }
    constexpr bool covers(BasicRange other) const {
        return start <= other.start && other.end <= end;
    }
    constexpr bool overlaps(BasicRange other) const {
        return start < other.end && other.start < end;
    }
    constexpr BasicRange clipped_to(BasicRange other) const {
        return {std::max(start, other.start), std::min(end, other.end)};
    }
    // The least range that covers both.
    constexpr BasicRange widened_to(BasicRange other) const {
        if (empty()) return other;
        return {std::min(start, other.start), std::max(end, other.end)};
    }
};

using Range = BasicRange<VirtAddr>;
using PhysRange = BasicRange<PhysAddr>;
