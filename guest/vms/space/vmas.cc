#include "vms/space/vmas.h"

namespace vms {

void Vmas::insert(Range range, Attributes attributes) {
    probe(Probe::vma_insert, range.start, range.size(), attributes.prot);
    link_new(range, attributes);
}

void Vmas::erase(Node& vma) {
    probe(Probe::vma_erase, vma.start.get(), vma.size.get(), &vma);
    tree_.erase(vma);
    nodes_.give(vma);
}

void Vmas::insert_loose(Node& vma) {
    probe(Probe::vma_insert, vma.start.get(), vma.size.get(), vma.prot.get());
    std::ranges::replace(lately_erased_, &vma, nullptr);
    vma.kind = NodeKind::vma;
    tree_.insert(vma);
}

void Vmas::erase_to_loose(Node& vma) {
    probe(Probe::vma_erase, vma.start.get(), vma.size.get(), &vma);
    tree_.erase(vma);
    vma.kind = NodeKind::loose;
    Node* oldest = std::exchange(lately_erased_[erased_count_++ % lately_erased_.size()], &vma);
    if (oldest != nullptr) nodes_.give(*oldest);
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
    Attributes attributes = vma.attributes();
    attributes.flags.heap_rest |= attributes.flags.heap_block;
    attributes.flags.heap_block = 0;
    return link_new(upper, attributes);
}

Node& Vmas::link_new(Range range, Attributes attributes) {
    Node& vma = nodes_.take(NodeKind::vma, range);
    vma.set_attributes(attributes);
    tree_.insert(vma);
    return vma;
}

}  // namespace vms
