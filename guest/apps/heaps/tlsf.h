// TLSF, two-level segregated fit. Free blocks are listed by size: a row for each power of two, cut
// into 32 columns. Two scans of a bitmap find a list that is not empty, so nothing ever searches.
#pragma once

#include "apps/heaps/allocator.h"

namespace apps::heaps::tlsf {

inline constexpr u64 column_bits = 5;
inline constexpr u64 columns = u64{1} << column_bits;
inline constexpr u64 rows =
    24;  // row 0 has steps of 16 bytes up to 512, and the last ends at 4 GiB

// Blocks follow each other without gaps, and one of size 0 ends them.
struct Header {
    static constexpr Fields fields{Field::tlsf_block_size, Field::tlsf_block_below};
    static constexpr u64 free_bit = 1;

    Tracked<u64, Field::tlsf_block_size> size_and_bit;  // without the header
    Tracked<Header*, Field::tlsf_block_below> below;

    u64 size() const { return size_and_bit & ~free_bit; }
    bool is_free() const { return (size_and_bit & free_bit) != 0; }
    VirtAddr payload() const { return address_of(this + 1); }
    Header& above() const { return object_at<Header>(payload() + size()); }
};

// In the payload of a free block, which is why none has less than 16 bytes.
struct Links {
    static constexpr Fields fields{Field::tlsf_links_next, Field::tlsf_links_previous};
    Tracked<Links*, Field::tlsf_links_next> next;
    Tracked<Links*, Field::tlsf_links_previous> previous;
};

class Tlsf final : public Backend {
public:
    Tlsf(Range region, vms::Arena* showing);

    Result<VirtAddr> allocate(u64 size, u64 alignment) override;
    Result<> free(VirtAddr block) override;
    Result<u64> usable_size(VirtAddr block) override;
    u64 for_each_free(FreeVisitor visit) const override;

private:
    struct List {
        static constexpr Fields fields{Field::tlsf_list_first, Field::tlsf_list_first};
        Tracked<Links*, Field::tlsf_list_first> first;
    };

    // A bit for each list that has a block. One more bitmap has a bit for each of these.
    struct Bitmap {
        static constexpr Fields fields{Field::tlsf_bitmap_bits, Field::tlsf_bitmap_bits};
        Tracked<u64, Field::tlsf_bitmap_bits> bits;
    };

    Bitmap& bitmap_of_rows() { return bitmaps_[rows]; }
    Header* find(u64 size);
    void list(Header& block);
    void unlist(Header& block);
    Header& split(Header& block, u64 size);
    void absorb_above(Header& block);

    Range region_;
    std::array<Bitmap, rows + 1> bitmaps_;
    std::array<List, rows * columns> lists_;
    Scattered<Header> headers_;
    Scattered<Links> links_;
    Shown shown_bitmaps_;
    Shown shown_lists_;
};

}  // namespace apps::heaps::tlsf
