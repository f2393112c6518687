// vmcache, after Leis et al., "Virtual-Memory Assisted Buffer Management". Page p of a file always
// lies at base + 4096 p, so the MMU does the work of a buffer manager's hash table. Unlike with
// mmap, the application alone decides what is loaded, written and evicted.
#pragma once

#include "apps/vmcache/backing.h"
#include "apps/vmcache/resident_set.h"

namespace apps {

// What an optimistic reader remembers of a page.
struct Seen {
    PageId page;
    u64 version;
};

class VmCache {
public:
    static constexpr u64 largest_batch = 64;

    struct State {
        static constexpr Fields fields{Field::vmcache_start, Field::vmcache_evictions};
        Tracked<VirtAddr, Field::vmcache_start> start;
        Tracked<u64, Field::vmcache_pages> pages;
        Tracked<u64, Field::vmcache_pool> pool;
        Tracked<u64, Field::vmcache_batch> batch;
        Tracked<u64, Field::vmcache_file> file;
        Tracked<u64, Field::vmcache_on_exmap> on_exmap;
        TrackedAtomic<u64, Field::vmcache_used> used;  // frames, also those being loaded
        TrackedAtomic<u64, Field::vmcache_hand> hand;
        TrackedAtomic<u64, Field::vmcache_misses> misses;
        TrackedAtomic<u64, Field::vmcache_evictions> evictions;
    };

    // A fix that a core keeps between its calls.
    struct Hold {
        static constexpr Fields fields{Field::vmcache_hold_page_plus_one,
                                       Field::vmcache_hold_page_plus_one};
        Tracked<u64, Field::vmcache_hold_page_plus_one> page_plus_one;
    };
    static constexpr u64 holds_per_core = 16;

    VmCache(vms::AddressSpace& space, Files& files, Instance<Exmap>& exmap)
        : space_(space), files_(files), backing_(space, files, exmap) {}

    // In vmcache.cc. A batch of 0 is an eighth of the pool, up to 64.
    Result<> start(u64 descriptor, u64 pool_frames, u64 flags, u64 batch);

    // Makes a page that is not resident span `count` identifiers.
    Result<> resize(PageId page, u64 count);

    // In access.cc. A page that is not resident is loaded first.

    Result<> fix_exclusive(PageId page, Contents contents = Contents::from_disk);
    Result<> fix_shared(PageId page);
    void mark_dirty(PageId page);  // while it is fixed exclusively
    void unfix(PageId page);

    // An optimistic read takes no lock. What it has read counts only if is_unchanged() afterwards.
    Result<Seen> begin_read(PageId page);
    [[nodiscard]] bool is_unchanged(Seen seen);

    // These give EAGAIN if the page has changed, and the reader must then begin again.
    Result<u64> read_word(Seen seen, u64 offset);
    Result<> upgrade(Seen seen);  // to an exclusive fix

    // The whole loop, for one word.
    Result<u64> read_optimistically(PageId page, u64 offset);

    // In holds.cc: fixes that outlast their call. An exclusive one makes the page dirty.
    Result<VirtAddr> fix_by_hand(PageId page, Access access);
    Result<> unfix_by_hand(PageId page);
    CoreSet holders_of(PageId page) const;
    bool has_holds() const;

    // In replacement.cc.
    Result<u64> evict_batch();
    Result<u64> write_all_dirty();

    VirtAddr address_of(PageId page) const { return state_.start.get() + page * page_size; }
    Range range_of(PageId page) const {
        return Range::of(address_of(page), (1 + pages_[page].shape.load().more_pages) * page_size);
    }
    Range range() const { return backing_.range(); }
    const State& state() const { return state_; }
    std::span<const PageRecord> pages() const { return pages_.all(); }
    const ResidentSet& resident() const { return resident_; }

private:
    struct Candidate {
        PageId page;
        u64 slot;
        PageWord word;  // as the hand found or left it
    };

    // In access.cc.
    Result<> check(PageId page) const;
    bool change_state(PageId page, PageWord from, u64 to);
    Result<> await_change(PageId page, PageWord from);
    Result<> load_locked(PageId page, Contents contents);

    // In replacement.cc.
    Result<> reserve_frames(u64 count);
    bool try_to_reserve(u64 count);
    u64 collect(std::span<Candidate> batch);
    Result<> write_shared(std::span<const PageId> pages);
    void evict_locked(std::span<const Candidate> victims);

    std::span<Hold> own_holds();

    vms::AddressSpace& space_;
    Files& files_;
    Backing backing_;
    State state_;
    FrameArray<PageRecord> pages_;
    ResidentSet resident_;
    std::atomic<u64> evictors_ = 0;
    std::array<Hold, max_cores * holds_per_core> holds_;
    Shown shown_state_;
    Shown shown_pages_;
    Shown shown_holds_;
};

// Unfixes a page at the end of the scope.
class [[nodiscard]] Fixed {
public:
    Fixed(VmCache& cache, PageId page) : cache_(cache), page_(page) {}
    Fixed(const Fixed&) = delete;
    ~Fixed() { cache_.unfix(page_); }

private:
    VmCache& cache_;
    PageId page_;
};

// Makes an optimistic attempt again and again, until it gives anything but EAGAIN.
template <typename Attempt>
auto until_valid(Attempt attempt) {
    for (;;) {
        const auto result = attempt();
        if (result || result.error() != Error::eagain) return result;
    }
}

}  // namespace apps
