// Which page leaves the page cache when it is full.
#include "apps/storage/page_cache.h"
#include "vms/refusal.h"

namespace apps {

Result<CachedPage*> PageCache::empty_slot() {
    if (state_.misses - state_.evictions < pages_.size()) {
        u64 slot = state_.hand;
        while (pages_[slot].block != 0) slot = (slot + 1) % pages_.size();
        return &pages_[slot];
    }
    CachedPage* victim = TRY(choose_victim());
    const Result<> evicted = evict(*victim);
    if (evicted) return victim;

    // The disk takes no writes, but a clean page needs none.
    for (CachedPage& page : pages_.all()) {
        if (page.dirty == 0 && !has_bit(page, linux_abi::pte_dirty) && evict(page)) return &page;
    }
    return fail(evicted.error());
}

Result<CachedPage*> PageCache::choose_victim() {
    switch (static_cast<Eviction>(state_.policy.get())) {
        case Eviction::fifo:
            return &oldest();
        case Eviction::clock:
            return &next_without_second_chance();
        case Eviction::app:
            break;
    }
    return ask_own_policy();
}

CachedPage& PageCache::oldest() const {
    CachedPage* first = &pages_[0];
    for (CachedPage& page : pages_.all()) {
        if (page.arrival < first->arrival) first = &page;
    }
    probe(Probe::victim_oldest, first->block.get(), first->frame.get());
    return *first;
}

// One round at most, since other cores may set the bits again as fast as the hand clears them.
CachedPage& PageCache::next_without_second_chance() {
    Range stale;
    for (u64 passed = 0; passed < pages_.size(); passed++) {
        CachedPage& page = pages_[state_.hand];
        if (!has_bit(page, linux_abi::pte_accessed)) break;
        probe(Probe::victim_spare, page.block.get(), page.frame.get());
        stale = stale.widened_to(clear_bit(page, linux_abi::pte_accessed));
        state_.hand = (state_.hand + 1) % pages_.size();
    }
    shoot_down(stale);
    CachedPage& victim = pages_[state_.hand];
    probe(Probe::victim_unused, victim.block.get(), victim.frame.get());
    return victim;
}

Result<CachedPage*> PageCache::ask_own_policy() {
    for (u64 slot = 0; slot < pages_.size(); slot++) {
        const CachedPage& page = pages_[slot];
        VirtAddr address;
        mappings_.for_each_page_of(page.block, [&](VirtAddr at, auto&) { address = at; });
        for_policy_[slot] = {page.block, page.arrival, address,
                             has_bit(page, linux_abi::pte_accessed),
                             page.dirty != 0 || has_bit(page, linux_abi::pte_dirty)};
    }
    const u64 chosen = own_policy(for_policy_.all());
    if (chosen >= pages_.size()) return vms::refuse(Refusal::bad_victim, chosen);

    Range stale;
    for (u64 slot = 0; slot < pages_.size(); slot++) {
        if (for_policy_[slot].accessed) continue;
        const Range cleared = clear_bit(pages_[slot], linux_abi::pte_accessed);
        if (!cleared.empty()) stale = stale.widened_to(cleared);
    }
    shoot_down(stale);
    probe(Probe::victim_chosen, pages_[chosen].block.get(), pages_[chosen].frame.get());
    return &pages_[chosen];
}

}  // namespace apps
