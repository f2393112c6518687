#include "vms/space/vmas.h"

namespace vms {

std::optional<Attributes> Vmas::peek_at(VirtAddr address) const {
    const u64 version = version_;
    const Node* vma = version % 2 == 0 ? tree_.guess_at(address) : nullptr;
    if (vma == nullptr) return std::nullopt;
    const Attributes attributes{vma->prot.peek(), vma->flags.peek()};
    std::atomic_signal_fence(std::memory_order_acquire);  // the reads above must stay above
    probe(Probe::fault_validate, address);
    return version_ == version ? std::optional(attributes) : std::nullopt;
}

HOT_PATH void Vmas::insert(Range range, Attributes attributes) {
    probe(Probe::vma_insert, range.start, range.size(), attributes.prot);
    link_new(range, attributes);
}

HOT_PATH void Vmas::erase(Node& vma) {
    probe(Probe::vma_erase, vma.start.get(), vma.size.get(), &vma);
    unlink(vma);
    nodes_.give(vma);
}

void Vmas::insert_loose(Node& vma) {
    probe(Probe::vma_insert, vma.start.get(), vma.size.get(), vma.prot.get());
    std::ranges::replace(lately_erased_, &vma, nullptr);
    vma.kind = NodeKind::vma;
    link(vma);
}

void Vmas::erase_to_loose(Node& vma) {
    probe(Probe::vma_erase, vma.start.get(), vma.size.get(), &vma);
    unlink(vma);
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

HOT_PATH Node& Vmas::link_new(Range range, Attributes attributes) {
    Node& vma = nodes_.take(NodeKind::vma, range);
    vma.set_attributes(attributes);
    link(vma);
    return vma;
}

HOT_PATH void Vmas::link(Node& vma) {
    if (tuned(Tuning::lockless_faults)) version_++;
    tree_.insert(vma);
    if (tuned(Tuning::lockless_faults)) version_++;
}

HOT_PATH void Vmas::unlink(Node& vma) {
    if (tuned(Tuning::lockless_faults)) version_++;
    tree_.erase(vma);
    if (tuned(Tuning::lockless_faults)) version_++;
}

}  // namespace vms
