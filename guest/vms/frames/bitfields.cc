#include "vms/frames/bitfields.h"

namespace vms {
namespace {

constexpr u64 all_used = ~u64{0};

bool fits_in_a_row(Order order) { return order.frames() <= row_frames; }

u64 run_of_ones(Order order) { return all_used >> (row_frames - order.frames()); }

// The position of the lowest aligned run of zeros, or row_frames if there is none.
u64 lowest_free_run(u64 bits, Order order) {
    // Smear each used bit downwards, so that a run's lowest bit speaks for the whole run.
    for (u64 width = 1; width < order.frames(); width *= 2) bits |= bits >> width;
    const u64 aligned_positions = all_used / run_of_ones(order);
    return std::countr_zero(~bits & aligned_positions);
}

}  // namespace

HOT_PATH std::optional<Frame> Bitfields::take_any(ChildIndex child, RowIndex hint, Order order) {
    const RowIndex first = child * child_rows;
    if (fits_in_a_row(order)) {
        for (u64 i = 0; i < child_rows; i++) {
            if (auto frame = take_in_row(first + (hint + i) % child_rows, order)) return frame;
        }
        return std::nullopt;
    }
    const u64 group = order.frames() / row_frames;
    for (RowIndex row = first; row < first + child_rows; row += group) {
        if (flip_rows(row, group, Bit::used)) return Frame{row * row_frames};
    }
    return std::nullopt;
}

std::optional<Frame> Bitfields::take_in_row(RowIndex row, Order order) {
    u64 position = lowest_free_run(rows_[row].load(), order);
    if (position == row_frames) return std::nullopt;

    probe(Probe::row_set, row, order.frames());
    const auto taken = rows_[row].try_update([&](u64& bits) {
        position = lowest_free_run(bits, order);
        if (position == row_frames) return false;
        bits |= run_of_ones(order) << position;
        return true;
    });
    if (!taken) return std::nullopt;
    return Frame{row * row_frames + position};
}

bool Bitfields::flip(Frame first, Order order, Bit to) {
    if (!fits_in_a_row(order)) return flip_rows(first.row(), order.frames() / row_frames, to);

    const u64 block = run_of_ones(order) << (first.number % row_frames);
    const u64 expected = to == Bit::used ? 0 : block;
    const Probe step = to == Bit::used ? Probe::row_set : Probe::row_clear;
    probe(step, first.row(), order.frames());
    const auto flipped = rows_[first.row()].try_update([&](u64& bits) {
        if ((bits & block) != expected) return false;
        bits ^= block;
        return true;
    });
    return flipped.has_value();
}

// Several rows cannot change in one compare-and-swap, so losing a later row undoes the earlier.
bool Bitfields::flip_rows(RowIndex first, u64 count, Bit to) {
    const u64 expected = to == Bit::used ? 0 : all_used;
    if (!rows_are(first, count, expected)) return false;

    for (RowIndex row = first; row < first + count; row++) {
        const Probe step = to == Bit::used ? Probe::row_set : Probe::row_clear;
        probe(step, row, row_frames);
        if (rows_[row].compare_and_swap(expected, ~expected)) continue;
        while (row-- > first) {
            probe(Probe::row_undo, row);
            rows_[row].store(expected);
        }
        return false;
    }
    return true;
}

void Bitfields::fill(ChildIndex child) {
    for (Row& row : rows_.subspan(child * child_rows, child_rows)) row.store(all_used);
}

bool Bitfields::has_free_block(ChildIndex child, Order order) const {
    const u64 group = std::clamp<u64>(order.frames() / row_frames, 1, child_rows);
    for (RowIndex row = child * child_rows; row < (child + 1) * child_rows; row += group) {
        if (group > 1 ? rows_are(row, group, 0)
                      : lowest_free_run(rows_[row].load(), order) < row_frames) {
            return true;
        }
    }
    return false;
}

bool Bitfields::rows_are(RowIndex first, u64 count, u64 bits) const {
    for (RowIndex row = first; row < first + count; row++) {
        if (rows_[row].load() != bits) return false;
    }
    return true;
}

}  // namespace vms
