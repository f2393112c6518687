#include "vms/api/api.h"
#include "vms/api/checks.h"

namespace vms::api {

Result<Node*> new_vma(AddressSpace& space, VirtAddr address, u64 size, u64 prot) {
    const Range range = TRY(checked_range(address, size));
    const Protection protection = Protection::from_argument(prot);
    if (protection.bits != prot) return refuse(Refusal::bad_protection, prot);

    // From the pool that the node will go back to, if the range has a bucket yet.
    Bucket* owner = space.first_segment(range).bucket;
    NodePool& nodes = (owner != nullptr ? *owner : space.own_bucket()).nodes;
    TRY(nodes.stock(1));
    probe(Probe::vma_create, range.start, range.size(), protection);
    Node& vma = nodes.take(NodeKind::loose, range);
    vma.prot = protection;
    return &vma;
}

Result<> insert(AddressSpace& space, Node& vma) {
    const Range range = vma.range();
    Bucket& bucket = *TRY(bucket_of(space, range));
    TRY(require_written(bucket.vmas.lock()));
    if (vma.kind != NodeKind::loose) return refuse(Refusal::vma_in_tree, range.start);
    if (bucket.vmas.first_in(range) != nullptr || !TRY(bucket.taken.remove_whole(range))) {
        return refuse(Refusal::not_taken, range.start);
    }
    bucket.vmas.insert_loose(vma);
    return {};
}

Result<> erase(AddressSpace& space, Node& vma) {
    const Range range = vma.range();
    Bucket& bucket = *TRY(bucket_of(space, range));
    TRY(require_written(bucket.vmas.lock()));
    if (vma.kind != NodeKind::vma) return refuse(Refusal::vma_in_no_tree, range.start);
    TRY(bucket.nodes.stock_for_unmap(1));
    bucket.gate.close(range);

    VmaFlags flags = vma.flags;
    if (!flags.range_returned) bucket.taken.add(range);
    flags.range_returned = 0;
    vma.flags = flags;
    bucket.vmas.erase_to_loose(vma);
    // The API has no call that frees a page table, so this is where the emptied ones go.
    space.discard_empty_tables(range);
    space.page_table.hand_over(range);
    return {};
}

Result<Node*> find_intersecting_vma(AddressSpace& space, VirtAddr address) {
    Node* found = nullptr;
    TRY(find_intersecting_vmas(space, address, 1, [&](Node& vma) { found = &vma; }));
    return found;
}

Result<> find_intersecting_vmas(AddressSpace& space, VirtAddr address, u64 size,
                                FunctionRef<void(Node&)> visit) {
    const Range range = Range::of(address, std::min(size, ~address.value));
    if (space.design == Design::superblocks) probe(Probe::owner_find, range.start);
    TRY(space.for_each_owned(
        range, [](Segment segment) { return require_held(segment.bucket->vmas.lock()); }));
    return space.for_each_owned(range, [&](Segment segment) -> Result<> {
        Vmas& vmas = segment.bucket->vmas;
        // Another core may have claimed a superblock since the check.
        if (!vmas.lock().is_held_by_caller()) return {};
        for (Node* vma = vmas.first_in(segment.range); vma != nullptr;
             vma = Vmas::next_in(segment.range, *vma)) {
            probe(Probe::vma_found, vma->start.get(), vma->size.get(), vma);
            visit(*vma);
        }
        return {};
    });
}

}  // namespace vms::api
