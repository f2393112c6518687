#include "apps/heaps/buddy.h"

namespace apps::heaps::buddy {
namespace {

u64 order_of(u64 size) { return std::countr_zero(size / page_size); }

Record& record_of(VirtAddr pointer) {
    return object_at<Record>((pointer - 1).rounded_down(page_size));
}

}  // namespace

Buddy::Buddy(Range region, vms::Arena* showing)
    : region_(region),
      rows_(&object_at<Row>(region.start), round_up(region.size() / page_size, 64) / 64),
      free_blocks_(region, showing),
      records_(region, showing) {
    for (Row& row : rows_) std::construct_at(&row)->bits = ~u64{0};
    for (VirtAddr at = (region.start + rows_.size_bytes()).rounded_up(page_size);
         at < region.end;) {
        const u64 size =
            std::min(u64{1} << std::countr_zero(at.value), std::bit_floor(region.end - at));
        flip_bits(at, size);
        push(at, size);
        at = at + size;
    }
    if (showing == nullptr) return;
    shown_lists_.show(std::span<List>(lists_));
    shown_rows_.show(rows_);
}

Result<VirtAddr> Buddy::palloc(u64 pages) {
    const u64 wanted = pages * page_size;
    probe(Probe::buddy_search, wanted);
    u64 order = order_of(wanted);
    while (order < order_count && lists_[order].first == nullptr) order++;
    if (order == order_count) return fail(Error::enomem);

    const VirtAddr block = address_of(lists_[order].first);
    probe(Probe::buddy_take, block, page_size << order);
    unlink(object_at<FreeBlock>(block));
    for (u64 half = (page_size << order) / 2; half >= wanted; half /= 2) {
        probe(Probe::buddy_split, block, 2 * half, half);
        push(block + half, half);
    }
    probe(Probe::buddy_mark, block, wanted);
    flip_bits(block, wanted);
    return block;
}

void Buddy::pfree(VirtAddr block, u64 pages) {
    u64 size = pages * page_size;
    flip_bits(block, size);
    for (VirtAddr other(block.value ^ size); is_free_block(other, size);
         other = VirtAddr(block.value ^ size)) {
        probe(Probe::buddy_merge, other, size);
        unlink(object_at<FreeBlock>(other));
        block = std::min(block, other);
        size *= 2;
    }
    probe(Probe::buddy_list, block, size);
    push(block, size);
}

Result<VirtAddr> Buddy::allocate(u64 size, u64 alignment) {
    const u64 bytes = round_up(std::max<u64>(size, 1) + alignment, page_size);
    const u64 pages = std::bit_ceil(bytes / page_size);
    const VirtAddr base = TRY(palloc(pages));
    const VirtAddr pointer = (base + sizeof(Record)).rounded_up(alignment);
    Record& record = records_.create_at(address_of(&record_of(pointer)));
    record.base = base;
    record.pages = pages;
    return pointer;
}

Result<> Buddy::free(VirtAddr block) {
    Record& record = record_of(block);
    const VirtAddr base = record.base;
    const u64 pages = record.pages;
    verify(
        region_.contains(base) && std::has_single_bit(pages) && pages < region_.size() / page_size,
        "the heap is damaged: it has no record for", block.value);
    probe(Probe::buddy_clear, base, pages * page_size);
    records_.remove(record);
    pfree(base, pages);
    return {};
}

Result<u64> Buddy::usable_size(VirtAddr block) {
    const Record& record = record_of(block);
    return record.base.get() + record.pages * page_size - block;
}

void Buddy::push(VirtAddr block, u64 size) {
    List& list = lists_[order_of(size)];
    FreeBlock& head = free_blocks_.create_at(block);
    head.size = size;
    head.next = list.first.get();
    if (list.first != nullptr) list.first.get()->previous = &head;
    list.first = &head;
}

void Buddy::unlink(FreeBlock& block) {
    if (block.previous != nullptr) {
        block.previous.get()->next = block.next;
    } else {
        lists_[order_of(block.size) % order_count].first = block.next.get();
    }
    if (block.next != nullptr) block.next.get()->previous = block.previous;
    free_blocks_.remove(block);
}

void Buddy::flip_bits(VirtAddr block, u64 size) {
    const u64 first = (block - region_.start) / page_size;
    for (u64 page = first, end = first + size / page_size; page < end;) {
        const u64 count = std::min(end - page, 64 - page % 64);
        Row& row = rows_[page / 64];
        row.bits = row.bits ^ (~u64{0} >> (64 - count) << page % 64);
        page += count;
    }
}

// If a buddy's first page is free, a free block begins there, though perhaps a smaller one.
bool Buddy::is_free_block(VirtAddr block, u64 size) const {
    const u64 page = (block - region_.start) / page_size;
    return region_.contains(block) && (rows_[page / 64].bits >> page % 64 & 1) == 0 &&
           object_at<FreeBlock>(block).size == size;
}

u64 Buddy::for_each_free(FreeVisitor visit) const {
    u64 listed = 0;
    for (u64 order = 0; order < order_count; order++) {
        const u64 size = page_size << order;
        const u64 broken = for_each_in_list(lists_[order].first.get(), region_, [&](auto& block) {
            const VirtAddr at = address_of(&block);
            visit(Range::of(at, size));
            listed += size / page_size;
            return at.is_aligned_to(size) && is_free_block(at, size) &&
                   !is_free_block(VirtAddr(at.value ^ size), size);
        });
        if (broken != 0) return broken;
    }
    for (const Row& row : rows_) listed -= std::popcount(~row.bits);
    return listed == 0 ? 0 : region_.start.value;
}

}  // namespace apps::heaps::buddy
