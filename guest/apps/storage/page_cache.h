// The frames that hold blocks of mapped files: at most `machine.resident_limit` of them.
//
// A load or store of such a page tells nobody. All that we learn is what the MMU leaves in its
// entries: the accessed bit, and the dirty bit. It sets them only when it fills a TLB, so clearing
// one takes a shootdown.
#pragma once

#include "apps/storage/file_mappings.h"

namespace apps {

struct CachedPage {
    static constexpr Fields fields{Field::cached_page_block, Field::cached_page_dirty};
    Tracked<u64, Field::cached_page_block> block;  // 0 while this slot is empty
    Tracked<PhysAddr, Field::cached_page_frame> frame;
    Tracked<u64, Field::cached_page_arrival> arrival;
    Tracked<u64, Field::cached_page_dirty> dirty;  // taken from entries that have lost their bit
};

// What the user's own policy is told of each page. It is `struct app_page` in pagewalk.h.
struct PageForPolicy {
    u64 block;
    u64 arrival;
    VirtAddr address;
    bool accessed;
    bool dirty;
};

// All of it needs the lock of the files.
class PageCache {
public:
    struct State {
        static constexpr Fields fields{Field::page_cache_limit, Field::page_cache_evictions};
        Tracked<u64, Field::page_cache_limit> limit;
        Tracked<u64, Field::page_cache_policy> policy;
        Tracked<u64, Field::page_cache_hand> hand;
        Tracked<u64, Field::page_cache_misses> misses;
        Tracked<u64, Field::page_cache_evictions> evictions;
    };

    // Gives the index of a victim. It may clear `accessed` in any page.
    using OwnPolicy = u64 (*)(std::span<PageForPolicy> pages);

    PageCache(vms::AddressSpace& space, Disk& disk, const FileMappings& mappings, u64 limit,
              Eviction policy);

    // Before the first use.
    Result<> start();

    // Reads the block unless it is resident, and evicts another if it must.
    Result<PhysAddr> frame_of(u64 block, VirtAddr for_page);

    // Removes the entries in `range` that lead into the cache. The pages stay resident.
    void detach(Range range);

    using Choice = FunctionRef<bool(u64 block)>;
    Result<> write_back(Choice is_chosen);
    Result<> drop(Choice is_chosen);  // writes them back first

    bool holds(u64 block, PhysAddr frame) const;
    const State& state() const { return state_; }
    std::span<const CachedPage> pages() const { return pages_.all(); }

    OwnPolicy own_policy = nullptr;

private:
    // In page_cache.cc.
    CachedPage* find(u64 block) const;
    void for_each_entry(const CachedPage& page,
                        FunctionRef<void(vms::EntrySlot&, VirtAddr)> visit) const;
    bool has_bit(const CachedPage& page, u64 bit) const;
    Range clear_bit(CachedPage& page, u64 bit);
    Range remove_entries(CachedPage& page, Range within);
    void shoot_down(Range stale);
    Result<> write_if_dirty(CachedPage& page);
    Result<> evict(CachedPage& page);

    // In eviction.cc.
    Result<CachedPage*> empty_slot();
    Result<CachedPage*> choose_victim();
    CachedPage& oldest() const;
    CachedPage& next_without_second_chance();
    Result<CachedPage*> ask_own_policy();

    vms::AddressSpace& space_;
    Disk& disk_;
    const FileMappings& mappings_;
    State state_;
    FrameArray<CachedPage> pages_;
    FrameArray<u32> slot_plus_one_;  // by block
    FrameArray<PageForPolicy> for_policy_;
    Shown shown_state_;
    Shown shown_pages_;
};

}  // namespace apps
