// The pages that are in memory, for the clock's hand to go round. A hit never comes here.
#pragma once

#include "apps/common/frames.h"
#include "apps/vmcache/page_state.h"

namespace apps {

// Open addressing. Only the hand removes a page, and it knows the slot, so nothing is searched for.
class ResidentSet {
public:
    struct Slot {
        static constexpr Fields fields{Field::vmcache_slot_page_plus_one,
                                       Field::vmcache_slot_page_plus_one};
        TrackedAtomic<u64, Field::vmcache_slot_page_plus_one> page_plus_one;
    };

    Result<> start(vms::AddressSpace& space, u64 most_pages) {
        TRY(slots_.allocate(space, most_pages + (most_pages + 1) / 2));
        shown_.show(slots_.all());
        return {};
    }

    void insert(PageId page) {
        u64 slot = page % size();
        while (at(slot) || !slots_[slot].page_plus_one.compare_and_swap(0, page + 1)) {
            slot = (slot + 1) % size();
        }
    }

    void remove_at(u64 slot) { slots_[slot].page_plus_one.store(0); }

    std::optional<PageId> at(u64 slot) const {
        const u64 found = slots_[slot].page_plus_one.load();
        return found != 0 ? std::optional(found - 1) : std::nullopt;
    }

    u64 size() const { return slots_.size(); }

private:
    FrameArray<Slot> slots_;
    Shown shown_;
};

}  // namespace apps
