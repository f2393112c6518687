#include "vms/space/vmas.h"

namespace vms {
namespace {

Node* if_overlapping(Node* vma, Range range) {
    return vma != nullptr && vma->range().overlaps(range) ? vma : nullptr;
}

}  // namespace

Node* Vmas::first_in(Range range) const {
    return if_overlapping(tree_.first_ending_after(range.start), range);
}

Node* Vmas::next_in(Range range, const Node& vma) {
    return if_overlapping(RbTree::next(vma), range);
}

void Vmas::insert(Range range, Attributes attributes) {
    probe(Probe::vma_insert, range.start, range.size(), attributes.prot);
    link_new(range, attributes);
}

void Vmas::erase(Node& vma) {
    probe(Probe::vma_erase, vma.start.get(), vma.size.get(), &vma);
    tree_.erase(vma);
    nodes_.give(vma);
}

u64 Vmas::splits_to_fit(const Node& vma, Range range) {
    return u64{vma.start.get() < range.start} + u64{vma.end() > range.end};
}

Node& Vmas::fit(Node& vma, Range range) {
    Node& inside = vma.start.get() < range.start ? split(vma, range.start) : vma;
    if (inside.end() > range.end) split(inside, range.end);
    return inside;
}

// Returns the upper part.
Node& Vmas::split(Node& vma, VirtAddr at) {
    probe(Probe::vma_split, at, &vma);
    const Range upper{at, vma.end()};
    vma.size = at - vma.start;
    return link_new(upper, vma.attributes());
}

Node& Vmas::link_new(Range range, Attributes attributes) {
    Node& vma = nodes_.take(NodeKind::vma, range);
    vma.set_attributes(attributes);
    tree_.insert(vma);
    return vma;
}

}  // namespace vms
