// A set of frames, as one bit for each.
#pragma once

#include "platform/probe.h"
#include "vms/frames/early_allocator.h"
#include "vms/frames/geometry.h"

namespace vms {

template <Field field>
class FrameSet {
public:
    using Row = TrackedAtomic<u64, field>;

    static u64 metadata_bytes(u64 frames) { return Arena::bytes_for<Row>(rows_for(frames)); }

    FrameSet(u64 frames, Arena& metadata) : rows_(metadata.take<Row>(rows_for(frames))) {}

    void add(Frame first, u64 count) {
        for (const u64 end = first.number + count; first.number < end; first = next_row(first)) {
            rows_[first.row()].update([&](u64& bits) { bits |= mask(first, end); });
        }
    }

    // Removes all of the frames, or none if one is missing. Of two cores that try, one succeeds.
    [[nodiscard]] bool remove(Frame first, u64 count) {
        if (!contains(first, count)) return false;
        const u64 end = first.number + count;
        for (Frame at = first; at.number < end; at = next_row(at)) {
            const u64 wanted = mask(at, end);
            const auto clear = [&](u64& bits) { return ((bits ^= wanted) & wanted) == 0; };
            if (!rows_[at.row()].try_update(clear)) {
                add(first, at.number - first.number);
                return false;
            }
        }
        return true;
    }

    bool contains(Frame first, u64 count = 1) const {
        for (const u64 end = first.number + count; first.number < end; first = next_row(first)) {
            if (first.row() >= rows_.size()) return false;
            if ((~rows_[first.row()].load() & mask(first, end)) != 0) return false;
        }
        return true;
    }

    std::span<const Row> rows() const { return rows_; }

private:
    static u64 rows_for(u64 frames) { return round_up(frames, tree_frames) / row_frames; }
    static Frame next_row(Frame frame) { return {(frame.row() + 1) * row_frames}; }

    // The bits of `first` and the frames after it, as far as its row goes and up to `end`.
    static u64 mask(Frame first, u64 end) {
        const u64 count = std::min(end, next_row(first).number) - first.number;
        return ~u64{0} >> (row_frames - count) << first.number % row_frames;
    }

    std::span<Row> rows_;
};

}  // namespace vms
