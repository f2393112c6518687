#include "apps/heaps/bootalloc.h"

namespace apps::heaps::bootalloc {

Bump::Bump(Range region, vms::Arena* showing) : region_(region), headers_(region, showing) {
    state_.top.store_unordered(region.start);
    if (showing != nullptr) shown_.show_one(state_);
}

Result<VirtAddr> Bump::allocate(u64 size, u64 alignment) {
    size = round_up(std::max<u64>(size, 1), least_alignment);
    probe(Probe::boot_bump, size);
    VirtAddr block;
    const auto bump = [&](VirtAddr& top) {
        block = (top + sizeof(Header)).rounded_up(alignment);
        top = block + size;
        return top <= region_.end;
    };
    if (!state_.top.try_update(bump)) return fail(Error::enomem);
    headers_.create_at(block - sizeof(Header)).size = size;
    return block;
}

Result<> Bump::free(VirtAddr block) {
    probe(Probe::boot_ignore, block);
    return {};
}

Result<u64> Bump::usable_size(VirtAddr block) {
    return object_at<Header>(block - sizeof(Header)).size.get();
}

u64 Bump::for_each_free(FreeVisitor visit) const {
    visit({state_.top.load(), region_.end});
    return 0;
}

}  // namespace apps::heaps::bootalloc
