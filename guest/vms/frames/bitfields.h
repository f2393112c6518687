// The bottom of LLFree: one bit for each frame, set while it is used. Serves orders 0 to 8.
#pragma once

#include <span>

#include "platform/probe.h"
#include "vms/frames/geometry.h"

namespace vms {

class Bitfields {
public:
    using Row = TrackedAtomic<u64, Field::frame_row_bits>;

    explicit Bitfields(std::span<Row> rows) : rows_(rows) {}

    // Sets the bits of some free block in `child`, looking from the row `hint` on and wrapping.
    std::optional<Frame> take_any(ChildIndex child, RowIndex hint, Order order);

    // These change exactly one block. They fail, changing nothing, unless all its bits flip.
    bool take(Frame first, Order order) { return flip(first, order, Bit::used); }
    bool release(Frame first, Order order) { return flip(first, order, Bit::free); }

    void fill(ChildIndex child);
    bool has_free_block(ChildIndex child, Order order) const;

    std::span<const Row> rows() const { return rows_; }

private:
    enum class Bit : u8 { free, used };

    std::optional<Frame> take_in_row(RowIndex row, Order order);
    bool flip(Frame first, Order order, Bit to);
    bool flip_rows(RowIndex first, u64 count, Bit to);
    bool rows_are(RowIndex first, u64 count, u64 bits) const;

    std::span<Row> rows_;
};

}  // namespace vms
