#include "apps/heaps/allocator.h"

#include "apps/common/words.h"

namespace apps::heaps {
namespace {

// A block lies in the linear map, or in a mapping whose pages may fault.
constexpr u64 words_at_a_time = 64;

u64 piece_at(VirtAddr address, u64 bytes_left) {
    return std::min(
        {bytes_left, words_at_a_time * sizeof(u64), page_size - address.value % page_size});
}

Result<> copy_between_mappings(VirtAddr to, VirtAddr from, u64 size) {
    std::array<u64, words_at_a_time> buffer{};
    for (u64 done = 0; done < size;) {
        const u64 piece = piece_at(to + done, piece_at(from + done, size - done));
        const std::span words(buffer.data(), piece / sizeof(u64));
        if (platform::ram_behind(from)) {
            __builtin_memcpy(words.data(), &object_at<u8>(from + done), piece);
        } else {
            TRY(read_words(from + done, words));
        }
        if (const std::optional<PhysAddr> ram = platform::ram_behind(to + done)) {
            __builtin_memcpy(platform::linear<void>(*ram), words.data(), piece);
            note_contents(PhysRange::of(*ram, piece));
        } else {
            TRY(write_words(to + done, words));
        }
        done += piece;
    }
    return {};
}

Result<> copy_block(VirtAddr to, VirtAddr from, u64 size) {
    const std::optional<PhysAddr> ram = platform::ram_behind(to);
    if (!ram || !platform::ram_behind(from)) return copy_between_mappings(to, from, size);
    __builtin_memcpy(&object_at<u8>(to), &object_at<u8>(from), size);
    note_contents(PhysRange::of(*ram, size));
    return {};
}

}  // namespace

Result<VirtAddr> Allocator::calloc(u64 count, u64 size) {
    u64 bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes)) return fail(Error::enomem);
    const VirtAddr block = TRY(malloc(bytes));
    // A new mapping is zeros already.
    if (const std::optional<PhysAddr> ram = platform::ram_behind(block)) {
        probe(Probe::block_zero, block, bytes);
        __builtin_memset(&object_at<u8>(block), 0, round_up(bytes, sizeof(u64)));
        note_contents(PhysRange::of(*ram, round_up(bytes, sizeof(u64))));
    }
    return block;
}

Result<VirtAddr> Allocator::realloc(VirtAddr block, u64 size) {
    if (block == VirtAddr()) return malloc(size);
    const u64 room = TRY(usable_size(block));
    if (size <= room && room <= 2 * size + least_alignment) return block;

    const VirtAddr moved = TRY(malloc(size));
    const u64 kept = round_up(std::min(size, room), sizeof(u64));
    probe(Probe::block_move, moved, kept, block);
    const Result<> copied = copy_block(moved, block, kept);
    TRY(free(copied ? block : moved));
    TRY(copied);
    return moved;
}

}  // namespace apps::heaps
