#include "apps/heaps/tlsf.h"

namespace apps::heaps::tlsf {
namespace {

constexpr u64 small_limit = columns * least_alignment;
constexpr u64 smallest_block = sizeof(Header) + sizeof(Links);

u64 column_width(u64 size) { return std::bit_floor(std::max(size, small_limit)) >> column_bits; }

// As 32 * row + column.
u64 list_for(u64 size) {
    if (size < small_limit) return size / least_alignment;
    const u64 row = std::bit_width(size / small_limit);
    return row * columns + size / column_width(size) - columns;
}

Header& header_of(VirtAddr payload) { return object_at<Header>(payload - sizeof(Header)); }

}  // namespace

Tlsf::Tlsf(Range region, vms::Arena* showing)
    : region_(region), headers_(region, showing), links_(region, showing) {
    Header& all = headers_.create_at(region.start);
    all.size_and_bit = region.size() - 2 * sizeof(Header);
    headers_.create_at(region.end - sizeof(Header)).below = &all;
    list(all);
    if (showing == nullptr) return;
    shown_bitmaps_.show(std::span<Bitmap>(bitmaps_));
    shown_lists_.show(std::span<List>(lists_));
}

Result<VirtAddr> Tlsf::allocate(u64 size, u64 alignment) {
    size = round_up(std::max<u64>(size, 1), least_alignment);
    Header* block = find(alignment > least_alignment ? size + alignment + smallest_block : size);
    if (block == nullptr) return fail(Error::enomem);
    probe(Probe::tlsf_take, block->payload(), block->size());
    unlist(*block);

    if (!block->payload().is_aligned_to(alignment)) {
        const VirtAddr aligned = (block->payload() + smallest_block).rounded_up(alignment);
        Header& gap =
            *std::exchange(block, &split(*block, aligned - block->payload() - sizeof(Header)));
        list(gap);
    }
    if (block->size() >= size + smallest_block) {
        probe(Probe::tlsf_split, block->payload(), size, block->size() - size - sizeof(Header));
        list(split(*block, size));
    }
    return block->payload();
}

Result<> Tlsf::free(VirtAddr block) {
    Header* freed = &header_of(block);
    verify(region_.contains(address_of(&freed->above())) && freed->above().below == freed,
           "the heap is damaged: a size is wrong in the header of", block.value);
    if (freed->above().is_free()) {
        probe(Probe::tlsf_merge, freed->above().payload(), freed->above().size());
        unlist(freed->above());
        absorb_above(*freed);
    }
    if (Header* below = freed->below; below != nullptr && below->is_free()) {
        probe(Probe::tlsf_merge, below->payload(), below->size());
        unlist(*below);
        absorb_above(*below);
        freed = below;
    }
    probe(Probe::tlsf_list, freed->payload(), freed->size(), list_for(freed->size()) / columns);
    list(*freed);
    return {};
}

Result<u64> Tlsf::usable_size(VirtAddr block) { return header_of(block).size(); }

// Rounding the size up to the next column means that any block of the list found will do.
Header* Tlsf::find(u64 size) {
    const u64 least = list_for(size + column_width(size) - 1);
    u64 row = least / columns;
    probe(Probe::tlsf_find, size, row, least % columns);
    if (row >= rows) return nullptr;

    u64 in_row = bitmaps_[row].bits & ~u64{0} << least % columns;
    if (in_row == 0) {
        const u64 higher_rows = bitmap_of_rows().bits & ~u64{1} << row;
        if (higher_rows == 0) return nullptr;
        row = std::countr_zero(higher_rows);
        in_row = bitmaps_[row].bits;
    }
    return &header_of(address_of(lists_[row * columns + std::countr_zero(in_row)].first));
}

void Tlsf::list(Header& block) {
    const u64 index = list_for(block.size());
    block.size_and_bit = block.size() | Header::free_bit;
    Links& links = links_.create_at(block.payload());
    links.next = lists_[index].first.get();
    if (links.next != nullptr) links.next.get()->previous = &links;
    lists_[index].first = &links;

    Bitmap& row = bitmaps_[index / columns];
    row.bits = row.bits | u64{1} << index % columns;
    bitmap_of_rows().bits = bitmap_of_rows().bits | u64{1} << index / columns;
}

void Tlsf::unlist(Header& block) {
    verify(block.size() < region_.size(), "the heap is damaged: a free block has size",
           block.size());
    const u64 index = list_for(block.size());
    block.size_and_bit = block.size();
    auto& links = object_at<Links>(block.payload());
    if (links.next != nullptr) links.next.get()->previous = links.previous;
    if (links.previous != nullptr) {
        links.previous.get()->next = links.next;
    } else {
        lists_[index].first = links.next.get();
    }
    links_.remove(links);
    if (lists_[index].first != nullptr) return;

    Bitmap& row = bitmaps_[index / columns];
    row.bits = row.bits & ~(u64{1} << index % columns);
    if (row.bits == 0) bitmap_of_rows().bits = bitmap_of_rows().bits & ~(u64{1} << index / columns);
}

// Leaves `block` with `size` bytes, and returns the rest. Neither is in a list.
Header& Tlsf::split(Header& block, u64 size) {
    Header& rest = headers_.create_at(block.payload() + size);
    rest.size_and_bit = block.size() - size - sizeof(Header);
    rest.below = &block;
    rest.above().below = &rest;
    block.size_and_bit = size;
    return rest;
}

void Tlsf::absorb_above(Header& block) {
    Header& above = block.above();
    block.size_and_bit = block.size() + sizeof(Header) + above.size();
    headers_.remove(above);
    block.above().below = &block;
}

u64 Tlsf::for_each_free(FreeVisitor visit) const {
    u64 unlisted = 0;
    const Header* below = nullptr;
    const auto* block = &object_at<Header>(region_.start);
    for (; block->size() != 0; below = std::exchange(block, &block->above())) {
        const bool is_unmerged = block->is_free() && below != nullptr && below->is_free();
        if (block->below != below || is_unmerged || block->size() % least_alignment != 0 ||
            block->size() >= region_.end - block->payload()) {
            return address_of(block).value;
        }
        unlisted += block->is_free() ? 1 : 0;
    }
    if (block->payload() != region_.end) return address_of(block).value;

    const Range payloads{region_.start + sizeof(Header), region_.end};
    for (u64 index = 0; index < lists_.size(); index++) {
        const bool has_bit = (bitmaps_[index / columns].bits >> index % columns & 1) != 0;
        if (has_bit != (lists_[index].first != nullptr)) return region_.start.value;
        const u64 broken = for_each_in_list(lists_[index].first.get(), payloads, [&](auto& links) {
            const Header& header = header_of(address_of(&links));
            visit(Range::of(header.payload(), header.size()));
            unlisted--;
            return header.is_free() && list_for(header.size()) == index;
        });
        if (broken != 0) return broken;
    }
    return unlisted == 0 ? 0 : region_.start.value;
}

}  // namespace apps::heaps::tlsf
