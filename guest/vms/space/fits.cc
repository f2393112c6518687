#include "vms/space/fits.h"

namespace vms {
namespace {

// A mapping is cut from the upper end, so that is the end which must be aligned.
bool holds(const Node& range, const Wanted& wanted) {
    return range.end().rounded_down(wanted.alignment) >= range.start.get() + wanted.size;
}

// Only the outside bucket has ranges below the area.
Node* lowest_in(const RbTree& free_ranges, Range area) {
    Node* node = free_ranges.first();
    while (node != nullptr && !area.overlaps(node->range())) node = RbTree::next(*node);
    return node;
}

// Tries the ranges from `node` up to, but not including, `last`.
Node* try_onwards(Node* node, const Node* last, const Wanted& wanted) {
    for (; node != last; node = RbTree::next_in(wanted.area, *node)) {
        probe(Probe::range_try_next, node, node->size.get(), wanted.size);
        if (holds(*node, wanted)) return node;
    }
    return nullptr;
}

// It goes straight down, unless an alignment or the area rules out a range that is large enough.
Node* lowest_with_room(Node* node, const Wanted& wanted) {
    if (node == nullptr || node->largest < wanted.size) return nullptr;
    probe(Probe::gap_try, node, node->largest.get(), wanted.size);
    if (wanted.area.start < node->start) {
        if (Node* lower = lowest_with_room(node->left, wanted)) return lower;
    }
    if (wanted.area.overlaps(node->range()) && holds(*node, wanted)) return node;
    return node->end() < wanted.area.end ? lowest_with_room(node->right, wanted) : nullptr;
}

}  // namespace

Node* first_fit_by_gaps(const RbTree& free_ranges, const Wanted& wanted) {
    return lowest_with_room(free_ranges.root(), wanted);
}

Node* first_fit(const RbTree& free_ranges, const Wanted& wanted) {
    for (Node* node = lowest_in(free_ranges, wanted.area); node != nullptr;
         node = RbTree::next_in(wanted.area, *node)) {
        probe(Probe::range_try, node, node->size.get(), wanted.size);
        if (holds(*node, wanted)) return node;
    }
    return nullptr;
}

Node* best_fit(const RbTree& free_ranges, const Wanted& wanted) {
    Node* best = nullptr;
    for (Node* node = lowest_in(free_ranges, wanted.area); node != nullptr;
         node = RbTree::next_in(wanted.area, *node)) {
        probe(Probe::range_try_best, node, node->size.get(), wanted.size);
        if (!holds(*node, wanted)) continue;
        if (best == nullptr || node->size < best->size) best = node;
        if (best->size == wanted.size) break;  // nothing can be better
    }
    if (best != nullptr) probe(Probe::range_best, best, best->size.get(), wanted.size);
    return best;
}

Node* next_fit(const RbTree& free_ranges, const Wanted& wanted, VirtAddr rover) {
    const Range onwards{std::max(rover, wanted.area.start), wanted.area.end};
    probe(Probe::fit_resume, onwards.start);
    Node* resumed = free_ranges.first_in(onwards);
    if (Node* found = try_onwards(resumed, nullptr, wanted)) return found;

    Node* lowest = lowest_in(free_ranges, wanted.area);
    if (lowest == resumed) return nullptr;
    probe(Probe::fit_wrap, onwards.start, wanted.size);
    return try_onwards(lowest, resumed, wanted);
}

}  // namespace vms
